import { readSettingsFile } from "../../base/jsonc/settings-file.ts";
import type { Environment } from "../../base/system/environment.ts";
import { INSTALLABLE } from "../../core/hosts/profiles.ts";
import { coversEverything, registrationsIn } from "./entries.ts";

/** Whether hookcage is in a host's own settings for `event`. False when unsure: running twice is safer than never. */
export function hasOwnRegistration(host: string | null, event: string, environment: Environment): boolean {
  const agent = INSTALLABLE.find(({ name }) => name === host);
  if (!agent || !environment.HOME) return false;
  try {
    const file = readSettingsFile(agent.userFile(environment.HOME, environment));
    return registrationsIn(file).some((entry) => coversEverything(entry) && entry.event === event);
  } catch {
    return false;
  }
}
