import { visible } from "./visible.ts";

/** One line of someone else's source. Tabs become spaces, so that the line's width is known. */
export function visibleCode(line: string): string {
  return visible(line.replaceAll("\t", "    "));
}
