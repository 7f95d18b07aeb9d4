const WIDTH = 80;
/** A list without lists or objects in it, as `JSON.stringify` spreads it over lines. */
const PLAIN_LIST = /^(.*)\[\n((?:.*[^[{\n]\n)+?)[ \t]*\](,?)$/gm;

/**
 * JSON as Prettier leaves it, with short lists on one line. A formatter that rewrote a hook file would end its approval.
 * Every line but the first starts with `indent`.
 */
export function formatJson(value: unknown, unit = "  ", indent = ""): string {
  const spread = JSON.stringify(value, null, unit).replaceAll("\n", `\n${indent}`);
  return spread.replace(PLAIN_LIST, (whole, start: string, items: string, comma: string) => {
    const line = `${start}[${items.replace(/\n[ \t]*/g, " ").trim()}]${comma}`;
    return line.length <= WIDTH ? line : whole;
  });
}
