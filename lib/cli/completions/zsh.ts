import { quote } from "../../base/shell/quote.ts";
import type { CommandOutline, OutlinedOption, Values } from "./outline.ts";

function action(values: Values): string {
  if (typeof values === "string") return values === "file" ? "_files" : "_files -/";
  return values.length > 0 ? `(${values.join(" ")})` : " ";
}

function specify({ name, summary, values }: OutlinedOption): string {
  const description = `[${summary.replace(/[[\]:\\]/g, "\\$&")}]`;
  return values ? `--${name}=${description}:${name}:${action(values)}` : `--${name}${description}`;
}

function branch({ name, options, operands }: CommandOutline): string {
  const specifications = [...options.map(specify), ...(operands.length > 0 ? [`*:argument:${action(operands)}`] : [])];
  return `${name}) _arguments ${specifications.map(quote).join(" \\\n      ")} ;;`;
}

export function zshCompletions(commands: readonly CommandOutline[]): string {
  return `#compdef hookcage
_hookcage() {
  if ((CURRENT == 2)); then
    local -a subcommands=(
      ${commands.map(({ name, summary }) => quote(`${name}:${summary}`)).join("\n      ")}
    )
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
    ${commands.map(branch).join("\n    ")}
  esac
}
# Loaded from $fpath, this file is the function's first call. Sourced, it has to register the function.
if [[ $funcstack[1] == _hookcage ]]; then _hookcage "$@"; else compdef _hookcage hookcage; fi
`;
}
