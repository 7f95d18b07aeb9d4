import { UnknownWordError } from "../arguments.ts";
import { type Command, EXIT } from "../command.ts";
import { bashCompletions } from "../completions/bash.ts";
import { fishCompletions } from "../completions/fish.ts";
import { outlineCommands } from "../completions/outline.ts";
import { zshCompletions } from "../completions/zsh.ts";
import { print } from "../streams.ts";

const SHELLS = new Map([
  ["bash", bashCompletions],
  ["zsh", zshCompletions],
  ["fish", fishCompletions],
]);

export const command: Command = {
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
    print(script(await outlineCommands()));
    return EXIT.ok;
  },
};
