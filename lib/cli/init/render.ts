import { abbreviatePath } from "../../base/system/paths.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { Page } from "../output/page.ts";
import { paint } from "../output/text.ts";
import type { Change } from "./hook-folder.ts";

/** Prints the files that were written, then the commands to run next, each with its purpose. */
export function printChanges(
  changes: readonly Change[],
  next: readonly (readonly [command: string, purpose: string])[],
  { workspace, home }: Locations,
): void {
  const page = new Page();
  const files = changes.map(({ action, path }) => [
    paint(action === "kept" ? "dim" : "good", action),
    abbreviatePath(path, workspace, home),
  ]);
  const steps = next.map(([command, purpose]) => [paint("code", command), purpose]);
  page.table(files);
  page.paragraph("Next:");
  page.table(steps, "  ");
}
