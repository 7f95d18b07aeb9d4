const WIDTH = 80;
/** Matches a list of scalars that `JSON.stringify` has spread over several lines. */
const PLAIN_LIST = /^(.*)\[\n((?:.*[^[{\n]\n)+?)[ \t]*\](,?)$/gm;

/**
 * Formats JSON as Prettier does, with short lists on one line, since reformatting a hook file ends its approval.
 * Every line but the first starts with `indent`.
 */
export function formatJson(value: unknown, unit = "  ", indent = ""): string {
  const spread = JSON.stringify(value, null, unit).replaceAll("\n", `\n${indent}`);
  return spread.replace(PLAIN_LIST, (whole, start: string, items: string, comma: string) => {
    const line = `${start}[${items.replace(/\n[ \t]*/g, " ").trim()}]${comma}`;
    return line.length <= WIDTH ? line : whole;
  });
}
