import { visible, visibleLines } from "../../text/visible.ts";
import type { Review } from "../../trust/review-types.ts";

export function renderReview({ path, hooks, files, digest }: Review): string {
  const lines = [
    visible(path),
    ...hooks.flatMap(({ event, matcher, handler, unpinned }) => [
      visible(`${event} ${matcher}: ${JSON.stringify(handler)}`),
      ...unpinned.map((text) => `  not pinned: ${visible(text)}`),
    ]),
    ...files.flatMap((file) => [
      `${visible(file.path)} (${file.change})`,
      visibleLines(file.text ?? "").replace(/^/gm, "  | "),
    ]),
    `Digest: ${digest}`,
  ];
  return `${lines.join("\n")}\n`;
}
