import { HookcageError } from "../../base/errors.ts";
import type { SettingsFile } from "../../base/jsonc/settings-file.ts";
import { readSettingsFile } from "../../base/jsonc/settings-file.ts";
import { realPath, tryReadText } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { nameOf } from "../../core/config/handler.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import { IMPORTABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { Fallback } from "./fallback.ts";
import { fallbackFor, fallbackPath, fallbacksIn, keyOfEntry, withFallback } from "./fallback.ts";

/** @throws HookcageError when a write would change the user's own settings, or a file outside the workspace. */
export function readProjectSettings(path: string, { workspace, home }: Locations): SettingsFile {
  if (isWithin(home, workspace)) throw new HookcageError(`${workspace} holds your home folder, so it is no project`);
  if (!isWithin(realPath(path), workspace)) throw new HookcageError(`${path} is a link that leaves the workspace`);
  return readSettingsFile(path);
}

export function hasFallback(agent: Installable, locations: Locations): boolean {
  const path = fallbackPath(agent, locations);
  try {
    return fallbacksIn(path, tryReadText(path) ?? "").length > 0;
  } catch {
    // The agent cannot parse the file either, so no fallback in it runs.
    return false;
  }
}

/** Whether the agent's settings have every entry of a fallback. They may have other entries too. */
export function isWritten({ entries }: Fallback, agent: Installable, locations: Locations): boolean {
  const path = fallbackPath(agent, locations);
  const written = hasFallback(agent, locations) ? fallbacksIn(path, tryReadText(path) ?? "") : [];
  return entries.every((entry) => written.some((it) => keyOfEntry(it) === keyOfEntry(entry)));
}

/** The agents' settings files whose fallback is not what the hook file would give now. */
export function staleFallbacks(file: HookFile, locations: Locations): string[] {
  return IMPORTABLE.filter((agent) => hasFallback(agent, locations)).flatMap((agent) => {
    const path = fallbackPath(agent, locations);
    const text = tryReadText(path) ?? "";
    return withFallback(path, text, fallbackFor(file, agent, locations)) === text ? [] : path;
  });
}

/** Notes for the person who commits a fallback. */
export function notesOn({ missing }: Fallback, { title, registration }: Installable, isChanged: boolean): string[] {
  const notes = missing.map(
    ({ hook, reason }) => `People without hookcage do not get ${nameOf(hook.handler)}: ${reason}.`,
  );
  const again = `${title} skips a changed hook until each person has approved it there again.`;
  return [...new Set(notes), ...(isChanged && registration.unapproved ? [again] : [])];
}
