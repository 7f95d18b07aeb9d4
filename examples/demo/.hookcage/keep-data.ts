import { block, defineHook, shellCommands } from "hookcage";

export default defineHook("PreToolUse", (event) => {
  for (const { program } of shellCommands(event)) {
    if (program === "dropdb") return block("Databases are dropped by people, not by agents.");
  }
});
