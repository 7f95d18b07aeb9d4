import { resolve } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { lstat } from "../../../base/system/files.ts";
import { expandPath } from "../../../base/system/paths.ts";
import { connectedHost } from "../connector/host.ts";
import type { Host } from "../protocol/host.ts";
import { callOf } from "../protocol/translate.ts";

const fields = { path: "file_path" };

export const pi: Host = connectedHost({
  name: "pi",
  tools: {
    bash: { name: "Bash" },
    read: { name: "Read", fields },
    write: { name: "Write", fields },
    edit: { name: "Edit", fields },
    grep: { name: "Grep" },
    find: { name: "Glob" },
    ls: { name: "LS" },
  },
  obeys: { ask: ["PreToolUse"], endTurn: ["PreToolUse"] },

  callFor(event, tool, input) {
    if (!tool || typeof input.path !== "string") return callOf(event, tool);
    const path = pathMeantByPi(input.path, event.cwd ?? ".", tool.name !== "Write");
    if (tool.name !== "Edit") return callOf({ ...event, tool_input: { ...input, path } }, tool);
    // Hooks see all the edits of a call as one, as they do the hunks of a patch.
    const edits = [input.edits].flat().filter(isRecord);
    const joined = (name: string): string => edits.map((edit) => edit[name]).join("\n");
    const tool_input = { ...input, path, old_string: joined("oldText"), new_string: joined("newText") };
    return { ...callOf({ ...event, tool_input }, tool), fixedInput: true };
  },
});

/** After hooks have run, Pi expands `~` and file URLs. For a missing file, it then tries the spellings that macOS uses. */
function pathMeantByPi(given: string, cwd: string, mustExist: boolean): string {
  const path = given.startsWith("file://") ? Bun.fileURLToPath(given) : given;
  const placed = (name: string): string => expandPath(name, resolve(cwd), process.env.HOME ?? "/");
  if (!mustExist) return placed(path);
  const spellings = [path, path.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ")].flatMap((name) => {
    const [decomposed, curly] = [name.normalize("NFD"), name.replaceAll("'", "\u2019")];
    return [name, name.replace(/ (AM|PM)\./gi, "\u202F$1."), decomposed, curly, curly.normalize("NFD")];
  });
  return spellings.map(placed).find((each) => lstat(each)) ?? placed(path);
}
