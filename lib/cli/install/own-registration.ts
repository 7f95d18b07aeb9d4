import { readSettingsFile } from "../../base/jsonc/settings-file.ts";
import type { Environment } from "../../base/system/environment.ts";
import { ALL_TARGETS } from "../../core/hosts/targets.ts";
import { entriesIn } from "./entries.ts";

/** Whether a host has a registration of its own for `event`. When in doubt it has none: twice is safer than never. */
export function hasOwnRegistration(host: string | null, event: string, environment: Environment): boolean {
  const target = ALL_TARGETS.find(({ name }) => name === host);
  if (!target || !environment.HOME) return false;
  try {
    const { root } = readSettingsFile(target.userFile(environment.HOME, environment));
    return entriesIn(root).some((entry) => entry.ours && !entry.matcher && entry.event === event);
  } catch {
    return false;
  }
}
