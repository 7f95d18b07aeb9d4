import { abbreviatePath } from "../../base/system/paths.ts";
import { visible } from "../../base/text/visible.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { table } from "../output/layout.ts";
import { style } from "../output/style.ts";
import type { Change } from "./hook-folder.ts";

/** What was written, then the commands to run next, each with its purpose. */
export function renderChanges(
  changes: readonly Change[],
  next: readonly (readonly [command: string, purpose: string])[],
  { workspace, home }: Locations,
): string {
  const files = changes.map(({ action, path }) => [
    (action === "kept" ? style.dim : style.good)(action),
    visible(abbreviatePath(path, workspace, home)),
  ]);
  const steps = next.map(([command, purpose]) => [style.code(command), purpose]);
  return `${table(files)}\nNext:\n${table(steps, { indent: "  " })}`;
}
