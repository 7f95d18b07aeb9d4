import { quote } from "../../base/shell/quote.ts";
import type { CommandOutline, Values } from "./outline.ts";

function offer(values: Values): string {
  if (typeof values === "string") return `compopt -o ${values === "file" ? "default" : "dirnames"}`;
  return `words=${quote(values.join(" "))}`;
}

function cases({ name, options, operands }: CommandOutline): string[] {
  return [
    ...options.flatMap((option) => (option.values ? `"${name} --${option.name} "*) ${offer(option.values)} ;;` : [])),
    `"${name} "*" -") ${offer(options.map((option) => `--${option.name}`))} ;;`,
    `"${name} "*) ${offer(operands)} ;;`,
  ];
}

export function bashCompletions(commands: readonly CommandOutline[]): string {
  return `_hookcage() {
  local current=$2 previous=$3 command=\${COMP_WORDS[1]} words=
  # Bash splits --option=value into three words.
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD-2]}
  ((COMP_CWORD == 1)) && command=
  case "$command $previous \${current:0:1}" in
    " "*) ${offer([...commands.map(({ name }) => name), "--help", "--version"])} ;;
    ${commands.flatMap(cases).join("\n    ")}
  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -F _hookcage hookcage
`;
}
