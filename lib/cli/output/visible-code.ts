import { spell, visible } from "../../base/text/visible.ts";

/**
 * One line of someone else's source. Tabs become spaces, so that its width is known. Padding that would push the rest
 * out of sight is counted instead, and piles of accents, which spill over other lines, are spelt out.
 */
export function visibleCode(line: string): string {
  return visible(line.replaceAll("\t", "    "))
    .replace(/\p{Zs}{80,}/gu, ({ length }) => `⟨${length} spaces⟩`)
    .replace(/\p{M}{4,}/gu, (marks) => [...marks].map(spell).join(""));
}
