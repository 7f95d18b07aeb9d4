import type { ShellCommand } from "./commands.ts";
import { interpreterOf } from "./languages.ts";

/** These programs take code only from files: their `-e`, `-p` and `-r` mean other things. */
const TAKES_NO_TEXT = ["uv", "go"];
const CHANGING_CALL =
  /write|append|put_contents|unlink|remove|rename|replace|truncate|copy|move|link|inplace|\b(rm|cp|mv)/i;
const WRITING_MODE = /["'](\+?>|[rb]*[wax+][bt+]*["'])|O_(WRONLY|RDWR)/;
export const STARTS_PROCESS = /system|exec|spawn|popen|subprocess|\$`/i;

/** The program text that a command hands to an interpreter, as with `python -c` or a here-document. */
export function inlineCode({ argv, input }: ShellCommand): string {
  const { name = "", language = "shell", words = [] } = interpreterOf(argv) ?? {};
  if (language === "shell" || TAKES_NO_TEXT.includes(name)) return "";
  const given = words.filter((_, index) => /^(-[a-z]*[cepr]|(--)?eval|--print)$/.test(words[index - 1] ?? ""));
  return [...given, input ?? ""].join("\n");
}

/** Guesses from keywords whether program text may change files. */
export function mayChangeFiles(code: string): boolean {
  return [CHANGING_CALL, WRITING_MODE, STARTS_PROCESS].some((sign) => sign.test(code));
}
