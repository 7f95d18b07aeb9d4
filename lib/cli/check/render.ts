import { visible } from "../../base/text/visible.ts";
import { wrap } from "../output/layout.ts";
import { style } from "../output/style.ts";
import type { Finding } from "./finding.ts";

/** In the form that editors and terminals turn into a link. `shownPath` is how the person would name the file. */
export function renderFinding({ line, column, severity, message, fix }: Finding, shownPath: string): string {
  const place = style.bold(`${visible(shownPath)}:${line}:${column}:`);
  const label = severity === "error" ? style.bad("error:") : style.warning("warning:");
  return (
    wrap(`${place} ${label} ${visible(message)}`, { hanging: "    " }) +
    wrap(visible(fix), { indent: `  ${style.dim("fix:")} ` })
  );
}
