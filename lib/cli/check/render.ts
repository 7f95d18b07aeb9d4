import type { Page } from "../output/page.ts";
import { bold, dim, paint } from "../output/text.ts";
import type { Finding } from "./finding.ts";

/** In the form that editors and terminals turn into a link. `shownPath` is how the person would name the file. */
export function printFinding({ line, column, severity, message, fix }: Finding, shownPath: string, page: Page): void {
  const label = paint(({ error: "bad", warning: "warning", note: "dim" } as const)[severity], `${severity}:`);
  page.line([bold(`${shownPath}:${line}:${column}:`), " ", label, " ", message], "", "    ");
  page.line(fix, ["  ", dim("fix:"), " "]);
  page.line();
}
