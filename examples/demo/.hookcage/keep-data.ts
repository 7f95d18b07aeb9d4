import { block, defineHook } from "hookcage";

export default defineHook("PreToolUse", (event) => {
  if (event.tool_name === "Bash" && /\bdropdb\b/.test(event.tool_input.command)) {
    return block("Databases are dropped by people, not by agents.");
  }
});
