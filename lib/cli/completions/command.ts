import { print } from "../../base/system/streams.ts";
import { UnknownWordError } from "../common/arguments.ts";
import { type Command, EXIT } from "../common/command.ts";
import { bashCompletions } from "./bash.ts";
import { fishCompletions } from "./fish.ts";
import { outlineCommands } from "./outline.ts";
import { zshCompletions } from "./zsh.ts";

const SHELLS = new Map([
  ["bash", bashCompletions],
  ["zsh", zshCompletions],
  ["fish", fishCompletions],
]);

/** Takes `loadCommands` as an argument, because importing the table of commands would be a cycle. */
export const completionsFor = (loadCommands: () => Promise<[string, Command][]>): Command => ({
  summary: "Print the completion script for bash, zsh or fish",
  description: "Put the line for your shell in ~/.bashrc, in ~/.zshrc after compinit, or in config.fish.",
  examples: [
    "source <(hookcage completions bash)",
    "source <(hookcage completions zsh)",
    "hookcage completions fish | source",
  ],
  operands: ["SHELL"],
  operandHints: [...SHELLS.keys()],
  options: {},
  async run({ operands: [shell = ""] }) {
    const script = SHELLS.get(shell);
    if (!script)
      throw new UnknownWordError(`Unknown shell "${shell}"`, shell, [...SHELLS.keys()], "Choose bash, zsh or fish.");
    print(script(outlineCommands(await loadCommands())));
    return EXIT.ok;
  },
});
