import { terminalWidth, type WrapOptions, wrap } from "./layout.ts";
import { style } from "./style.ts";
import { visibleCode } from "./visible-code.ts";

const PAINT: Readonly<Record<string, (text: string) => string>> = { "+": style.good, "-": style.bad, "@": style.code };

/**
 * The hunks of a unified diff, safe to print whoever wrote the texts; empty when they are equal.
 * A line that wraps continues after `↪`, so that no part of it can pass for a line of its own.
 */
export function renderDiff(before: string, after: string, options: Pick<WrapOptions, "indent" | "width"> = {}): string {
  const { indent = "", width = terminalWidth() } = options;
  const render = (line: string): string => {
    const paint = PAINT[line.charAt(0)] ?? String;
    return wrap(paint(visibleCode(line)), { indent, hanging: `${indent} ${style.dim("↪")}`, width, exact: true });
  };
  return Bun.diff.createPatch(before, after).split("\n").slice(0, -1).map(render).join("");
}
