import type { ShellCommand } from "./commands.ts";

const INTERPRETER = /^(python[\d.]*|node|bun|deno|ruby|perl|php)$/;
const CHANGING_CALL =
  /write|append|put_contents|unlink|remove|rename|replace|truncate|copy|move|link|inplace|\b(rm|cp|mv)/i;
const WRITING_MODE = /["'](\+?>|[rb]*[wax+][bt+]*["'])|O_(WRONLY|RDWR)/;
export const STARTS_PROCESS = /system|exec|spawn|popen|subprocess|\$`/i;

/** The program text that a command hands to an interpreter, as with `python -c` or a here-document. */
export function inlineCode({ program, argv, input }: ShellCommand): string {
  if (!INTERPRETER.test(program)) return "";
  const given = argv.filter((_, index) => /^(-[a-z]*[cepr]|(--)?eval|--print)$/.test(argv[index - 1] ?? ""));
  return [...given, input ?? ""].join("\n");
}

/** Whether a piece of program text has any of the words with which programs change files. */
export function mayChangeFiles(code: string): boolean {
  return [CHANGING_CALL, WRITING_MODE, STARTS_PROCESS].some((sign) => sign.test(code));
}
