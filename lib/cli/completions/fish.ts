import type { CommandOutline, Values } from "./outline.ts";

/** Unlike other shells, fish has escapes between single quotes. */
function quote(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

function offer(values: Values): string {
  if (values === "file") return "--force-files";
  return `-f -a ${quote(values === "folder" ? "(__fish_complete_directories)" : values.join(" "))}`;
}

function rules({ name, summary, options, operands }: CommandOutline): string[] {
  const within = `-n '__hookcage_in ${name}'`;
  return [
    `-n __fish_use_subcommand -a ${name} -d ${quote(summary)}`,
    ...options.map(
      ({ name, summary, values }) => `${within} -l ${name}${values ? ` -r ${offer(values)}` : ""} -d ${quote(summary)}`,
    ),
    ...(operands.length > 0 ? [`${within} ${offer(operands)}`] : []),
  ];
}

export function fishCompletions(commands: readonly CommandOutline[]): string {
  const lines = ["-f", ...commands.flatMap(rules)].map((rule) => `complete -c hookcage ${rule}\n`);
  return `function __hookcage_in
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
${lines.join("")}`;
}
