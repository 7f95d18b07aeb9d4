import { basename, dirname, resolve } from "node:path";
import type { ShellCommand } from "./commands.ts";
import type { ShellState } from "./state.ts";
import { isUnresolved } from "./words.ts";

/** Applies a command's effects on its own shell. Gives the command's output, if that is known without running it. */
export function applyCommand({ program, argv, input }: ShellCommand, state: ShellState): string | undefined {
  const words = argv.slice(1);
  const operands = words.filter((word) => word === "-" || !word.startsWith("-"));
  const [first] = operands;
  const path = first === undefined || isUnresolved(first) ? undefined : first;
  const line = (text: string | undefined): string | undefined => text && `${text}\n`;

  switch (program) {
    case "cd":
      state.changeFolder(first === "-" ? (state.get("OLDPWD") ?? "$OLDPWD") : (first ?? state.get("HOME") ?? "$HOME"));
      return "";
    case "pushd":
      state.pushFolder(first ?? ".");
      return "";
    case "popd":
      state.popFolder();
      return "";
    case "export":
    case "declare":
    case "local":
    case "typeset": {
      const exports = program === "export" ? !words.includes("-n") : words.some((word) => /^-\w*x/.test(word));
      for (const word of exports ? operands : []) state.export(word.split("=", 1)[0] ?? "");
      return "";
    }
    case "set":
      for (const [, sign] of words.join(" ").matchAll(/(?:^| )([-+])(?:[a-z]*a|[a-z]*o allexport)/g))
        state.exportsAll = sign === "-";
      return undefined;
    case "read":
    case "unset":
      for (const name of operands) state.set(name, program === "unset" ? "" : undefined);
      return "";
    case "echo":
      return `${echoed(words)}\n`;
    case "printf":
      return formatted(words[0] === "--" ? words.slice(1) : words, state);
    case "cat":
      return operands.every((word) => word === "-") ? input : undefined;
    case "tee":
      return input;
    // Scripts use the remaining commands to find themselves and their tools, as in $(cd "$(dirname "$0")" && pwd).
    case "pwd":
      return line(state.cwd);
    case "dirname":
      return line(path && dirname(path));
    case "basename":
      return line(path && basename(path, operands[1]));
    case "realpath":
    case "readlink":
      return line(path && resolve(state.cwd, path));
    case "which":
    case "command":
      return program === "which" || words[0] === "-v" ? line(path) : undefined;
    case "git":
      return words.includes("--show-toplevel") ? line(state.line.root) : undefined;
    default:
      return undefined;
  }
}

function echoed(words: readonly string[]): string {
  const start = words.findIndex((word) => !/^-[neE]+$/.test(word));
  const text = start < 0 ? "" : words.slice(start).join(" ");
  return words.slice(0, start).some((option) => option.includes("e")) ? withLineBreaks(text) : text;
}

/** Like printf, this uses the format again until the values run out. */
function formatted([format = "", ...values]: readonly string[], state: ShellState): string {
  let output = "";
  let next = 0;
  do {
    output += withLineBreaks(state.spend(format)).replace(/%[sbdq]/g, () => values[next++] ?? "");
  } while (next > 0 && next < values.length);
  return output;
}

function withLineBreaks(text: string): string {
  return text.replaceAll("\\n", "\n");
}
