import type { Page } from "../output/page.ts";
import { bold, dim, paint } from "../output/text.ts";
import type { Finding } from "./finding.ts";

/** Prints a finding with `path:line:column`, which editors and terminals link. `shownPath` is the path to display. */
export function printFinding({ line, column, severity, message, fix }: Finding, shownPath: string, page: Page): void {
  const label = paint(({ error: "bad", warning: "warning", note: "dim" } as const)[severity], `${severity}:`);
  page.line([bold(`${shownPath}:${line}:${column}:`), " ", label, " ", message], "", "    ");
  page.line(fix, ["  ", dim("fix:"), " "]);
  page.line();
}
