import type { Review, SourceState } from "../../client/review.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { LOCAL_FILE } from "../../core/config/sources.ts";
import type { Page } from "./page.ts";
import type { Text } from "./text.ts";
import { bold, dim, paint } from "./text.ts";

const STATES: Readonly<Record<SourceState, Text>> = {
  always: paint("good", "always run"),
  trusted: paint("good", "trusted"),
  absent: paint("dim", "absent"),
  untrusted: paint("warning", "untrusted"),
  changed: paint("warning", "changed since approval"),
  invalid: paint("bad", "invalid"),
};

/** Opens the part of a page that is about one hook file. */
export function printSourceHeading(source: { scope: Scope; path: string; state: SourceState }, page: Page): void {
  const title = source.path.endsWith(LOCAL_FILE) ? "Your hooks for this repository" : SCOPES[source.scope].title;
  page.line([bold(`${title}:`), " ", STATES[source.state]]);
  page.line(dim(source.path), "  ");
}

export function printProblems(problems: Review["problems"], page: Page): void {
  for (const { line, message } of problems) page.quote(paint("warning", `  line ${line}`), message);
}
