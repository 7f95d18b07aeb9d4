import { ruleCertainlyCovers } from "../config/if-rule.ts";
import { rulesIn } from "../config/rule-list.ts";
import type { AnyEvent } from "./event-types.ts";

const FILE_TOOLS = /^(Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)$/;

export function coveredBy(event: AnyEvent, rules: string | readonly string[]): boolean {
  const list = [rules].flat();
  for (const text of list) {
    const parsed = rulesIn(text);
    if (parsed.length === 0) throw new TypeError(`"${text}" is not a rule. Write one such as "Bash(git status *)".`);
    if (parsed.some(({ tool, specifier }) => specifier && FILE_TOOLS.test(tool)))
      throw new TypeError(`A plugin cannot see where every link leads, so put "${text}" in its entry's "if" instead.`);
  }
  return ruleCertainlyCovers(list.join("|"), {
    event: { ...event },
    toolNames: event.tool_name ? [event.tool_name] : [],
  });
}
