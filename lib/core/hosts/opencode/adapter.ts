import { resolve } from "node:path";
import { connectedHost } from "../connector/host.ts";
import type { Host } from "../protocol/host.ts";
import { patchCall } from "../protocol/patch-call.ts";
import { callOf } from "../protocol/translate.ts";

const filePath = "file_path";

export const opencode: Host = connectedHost({
  name: "opencode",
  tools: {
    bash: { name: "Bash" },
    read: { name: "Read", fields: { filePath } },
    write: { name: "Write", fields: { filePath } },
    edit: {
      name: "Edit",
      fields: { filePath, oldString: "old_string", newString: "new_string", replaceAll: "replace_all" },
    },
    grep: { name: "Grep", fields: { include: "glob" } },
    glob: { name: "Glob" },
    webfetch: { name: "WebFetch" },
    websearch: { name: "WebSearch" },
    task: { name: "Agent", aliases: ["Task"] },
    skill: { name: "Skill", fields: { name: "skill" } },
    todowrite: { name: "TodoWrite" },
  },

  callFor(event, tool, { patchText, workdir }) {
    if (event.tool_name === "apply_patch") return patchCall(event, patchText, { trimsNames: true });
    const isMoved = tool?.name === "Bash" && typeof workdir === "string";
    return callOf(isMoved ? { ...event, cwd: resolve(event.cwd ?? ".", workdir) } : event, tool);
  },
});
