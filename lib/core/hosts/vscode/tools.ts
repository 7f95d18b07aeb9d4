import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import { quote } from "../../../base/shell/quote.ts";
import type { AgentEvent } from "../../event/event.ts";
import type { Call } from "../protocol/host.ts";
import { patchCall } from "../protocol/patch-call.ts";
import type { Tool } from "../protocol/translate.ts";
import { callOf, callOfInputs } from "../protocol/translate.ts";

const FILE = { filePath: "file_path" };
const EDIT: Tool = { name: "Edit", fields: { ...FILE, oldString: "old_string", newString: "new_string" } };

export const VSCODE_TOOLS: Readonly<Record<string, Tool>> = {
  run_in_terminal: { name: "Bash", fields: { explanation: "description", isBackground: "run_in_background" } },
  send_to_terminal: { name: "Bash" },
  create_and_run_task: { name: "Bash" },
  read_file: { name: "Read", fields: FILE },
  view_image: { name: "Read", fields: FILE },
  create_file: { name: "Write", fields: FILE },
  replace_string_in_file: EDIT,
  multi_replace_string_in_file: EDIT,
  insert_edit_into_file: { name: "Edit", fields: { ...FILE, code: "new_string" } },
  editFiles: EDIT,
  apply_patch: EDIT,
  edit_notebook_file: { name: "NotebookEdit", fields: { filePath: "notebook_path", newCode: "new_source" } },
  grep_search: { name: "Grep", fields: { query: "pattern", includePattern: "glob" } },
  file_search: { name: "Glob", fields: { query: "pattern" } },
  list_dir: { name: "LS" },
  fetch_webpage: { name: "WebFetch", fields: { query: "prompt" } },
  runSubagent: { name: "Agent", aliases: ["Task"], fields: { agentName: "subagent_type" } },
};

/** Shows a call once for each file or address that it reaches. */
export function callOfTool(event: AgentEvent): Call {
  const tool = entryOf(VSCODE_TOOLS, event.tool_name);
  const input = isRecord(event.tool_input) ? event.tool_input : {};
  const listed = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const each = (inputs: readonly unknown[]): Call => ({ ...callOfInputs(event, tool, inputs), fixedInput: true });
  switch (event.tool_name) {
    case "apply_patch":
      return patchCall(event, input.input, { trimsNames: true });
    case "multi_replace_string_in_file":
      return each(listed(input.replacements));
    case "editFiles":
      return each(listed(input.files).map((filePath) => ({ filePath })));
    case "fetch_webpage":
      return each(listed(input.urls).map((url) => ({ ...input, url })));
    case "create_and_run_task": {
      const { command = "", args } = isRecord(input.task) ? input.task : {};
      return each([{ ...input, command: [command, ...listed(args).map((word) => quote(String(word)))].join(" ") }]);
    }
    default:
      return callOf(event, tool);
  }
}
