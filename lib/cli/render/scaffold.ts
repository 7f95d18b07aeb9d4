import type { Change } from "../../scaffold/hook-folder.ts";
import type { Locations } from "../../session/locations.ts";
import { abbreviatePath } from "../../system/paths.ts";
import { table } from "../../text/layout.ts";
import { style } from "../../text/style.ts";
import { visible } from "../../text/visible.ts";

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
