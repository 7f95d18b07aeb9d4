import type { Scope } from "../../config/handler.ts";
import type { Tone } from "../../text/style.ts";
import type { Review, SourceState } from "../../trust/review-types.ts";
import type { Page } from "./page.ts";

const STATES: Readonly<Record<SourceState, readonly [Tone, string]>> = {
  always: ["good", "always run"],
  trusted: ["good", "trusted"],
  absent: ["dim", "absent"],
  untrusted: ["warning", "untrusted"],
  changed: ["warning", "changed since approval"],
  invalid: ["bad", "invalid"],
};

/** Opens the part of a page that is about one hook file. */
export function sourceHeading(source: { scope: Scope; path: string; state: SourceState }, page: Page): string {
  const [tone, state] = STATES[source.state];
  const title = page.style.bold(source.scope === "user" ? "User hooks:" : "Repository hooks:");
  return page.say(`${title} ${page.style[tone](state)}`) + page.mention(source.path, "  ", "dim");
}

export function renderProblems(problems: Review["problems"], page: Page): string {
  return problems.map(({ line, message }) => page.quote(page.style.warning(`  line ${line}`), message)).join("");
}
