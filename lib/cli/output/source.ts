import type { Review, SourceState } from "../../client/review.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Page } from "./old-page.ts";
import type { Tone } from "./style.ts";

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
  const title = page.style.bold(`${SCOPES[source.scope].title}:`);
  return page.say(`${title} ${page.style[tone](state)}`) + page.mention(source.path, "  ", "dim");
}

export function renderProblems(problems: Review["problems"], page: Page): string {
  return problems.map(({ line, message }) => page.quote(page.style.warning(`  line ${line}`), message)).join("");
}
