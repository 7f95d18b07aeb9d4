import { visit } from "jsonc-parser";

/** The objects whose values are often keys or tokens, also inside a hook. */
const HOLDS_SECRETS = /^(env|environment|headers|http_headers)$/;

/**
 * Hides what may be a secret in one version of a settings file: every variable's and header's value, and each other
 * string or comment outside the hooks that the `other` version has too. Dropping a diff's context would not be enough,
 * since a changed line can hold any other setting.
 */
export function withValuesHidden(text: string, other: string): string {
  let shown = "";
  let end = 0;
  const hide = (offset: number, length: number, standIn: string): void => {
    shown += text.slice(end, offset) + standIn;
    end = offset + length;
  };
  visit(text, {
    onLiteralValue(value, offset, length, _line, _column, pathOf) {
      if (typeof value !== "string" || value === "") return;
      const path = pathOf();
      const isVariable = typeof path.at(-1) === "string" && HOLDS_SECRETS.test(String(path.at(-2)));
      const isKept =
        (path[0] !== "hooks" || path.at(-1) === "url") && other.includes(text.slice(offset, offset + length));
      if (isVariable || isKept) hide(offset, length, '"…"');
    },
    onComment(offset, length) {
      const comment = text.slice(offset, offset + length);
      if (other.includes(comment)) hide(offset, length, comment.replace(/\S.*/g, "// …"));
    },
  });
  return shown + text.slice(end);
}
