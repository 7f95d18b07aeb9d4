import { isAbsolute, join } from "node:path";
import type { SettingsFile } from "../../base/jsonc/settings-file.ts";
import { lstat } from "../../base/system/files.ts";
import { readSwitches, stateOfSwitch } from "../../core/allowed/switches.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { entryKey, nameOf } from "../../core/config/handler.ts";
import { NO_HOOKS } from "../../core/config/hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { LOCAL_FILE, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { requireNoneHidden } from "../../core/hosts/hidden-hooks.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { isPersonalSettings } from "../../core/hosts/protocol/profile.ts";
import { assessTrust, fileInForce } from "../../core/trust/assess.ts";
import { approvedRepositories } from "../../core/trust/folder.ts";
import { sourcesInForce } from "../../core/trust/sources-in-force.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { fallbackFor, fallbackPath, withFallback } from "../export/fallback.ts";
import type { NativeHook } from "../export/native-hook.ts";
import { nativeHooks, runsUnderAgent } from "../export/native-hook.ts";
import { hasFallback, isWritten, readProjectSettings } from "../export/project-settings.ts";
import type { RegistrationEntry } from "../install/entries.ts";
import { entriesInText } from "../install/entries.ts";
import { withHooksAdded } from "../install/register.ts";

/** What becomes of an agent's hooks once the agent no longer calls hookcage. */
export interface WayBack {
  /** The hooks for the user's own settings. */
  readonly returned: readonly NativeHook[];
  /** The changes to this workspace's settings. */
  readonly edits: readonly { readonly file: SettingsFile; readonly text: string }[];
  /** One line for each hook that stops running. */
  readonly stopped: readonly string[];
}

/** Returns only the hooks imported from this agent. Other hooks were written for the sandbox, and may rely on it. */
export function findWayBack(agent: Installable, { locations, sources }: OpenWorkspace): WayBack {
  const returned: NativeHook[] = [];
  const edits: WayBack["edits"][number][] = [];
  const stopped: string[] = [];
  for (const source of sources.filter(({ takenOver }) => !takenOver)) {
    if (source.error && source.scope === "user")
      stopped.push(`all in ${source.path}, which cannot be read. To return them, fix it and run this again`);
    const running = runningHooks(source, agent, locations);
    const natives = running.map((hook) => returnable(hook, source, agent, locations));
    const back = natives.filter((native) => typeof native !== "string").flat();
    const personal = agent.projectFiles.find(isPersonalSettings);
    let reasons = natives.map((native) => (typeof native === "string" ? native : undefined));
    if (source.name === REPOSITORY_FILE) {
      // Others may go on using hookcage, so a repository's hooks go back as a fallback.
      if (hasFallback(agent, locations)) reasons = running.map((hook) => whyNotInFallback(hook, agent, locations));
      else if (back.length > 0) {
        const hooks = running.filter((_, index) => reasons[index] === undefined);
        const fallback = fallbackFor({ ...NO_HOOKS, hooks }, agent, locations);
        edits.push(
          edit(fallbackPath(agent, locations), locations, (file) => withFallback(file.path, file.text, fallback)),
        );
      }
    } else if (source.name === LOCAL_FILE && !personal) {
      reasons = reasons.map((reason) => reason ?? `${agent.title} has no personal settings file for a project`);
    } else if (source.name === LOCAL_FILE && personal && back.length > 0) {
      edits.push(edit(join(locations.workspace, personal), locations, (file) => withReturned(file, file.text, back)));
    } else if (source.scope === "user") returned.push(...back);
    stopped.push(...running.flatMap((hook, index) => describeStop(hook, source, reasons[index])));
    if (source.name !== REPOSITORY_FILE || !hasFallback(agent, locations))
      stopped.push(...leftBehind(source, running, agent));
  }
  for (const { file, text } of edits) requireNoneHidden(agent, file.path, text);
  return { returned, edits, stopped: [...new Set([...stopped, ...stoppedElsewhere(agent, locations)])] };
}

/** Adds hooks to a settings file's text. Hooks that it already has are skipped, so a second run adds nothing. */
export function withReturned({ path }: SettingsFile, text: string, hooks: readonly NativeHook[]): string {
  const keyOf = ({ event, matcher, handler }: Pick<RegistrationEntry, "event" | "matcher" | "handler">): string =>
    JSON.stringify([event, matcher || "", handler.command, handler.args, handler.if]);
  const present = new Set(entriesInText(path, text).map(keyOf));
  return withHooksAdded(
    path,
    text,
    hooks.filter((hook) => !present.has(keyOf(hook))),
  );
}

function runningHooks(source: Source, agent: Installable, locations: Locations): HookEntry[] {
  const switches = readSwitches(locations);
  return fileInForce(source, locations).hooks.filter(
    (hook) => runsUnderAgent(hook, agent) && stateOfSwitch(hook.handler, source.scope, switches, locations) === "on",
  );
}

/** Describes the hooks imported from this agent that are not returned, because they are switched off or not trusted. */
function leftBehind(source: Source, running: readonly HookEntry[], agent: Installable): string[] {
  const known = new Set(running.map(entryKey));
  return source.file.hooks
    .filter((hook) => hook.handler.from?.includes(agent.name) && !hook.handler.pack && !known.has(entryKey(hook)))
    .flatMap((hook) => describeStop(hook, source, "it is switched off or not trusted, so it was not returned"));
}

function returnable(hook: HookEntry, source: Source, agent: Installable, locations: Locations): NativeHook[] | string {
  if (hook.handler.type === "plugin") return "it is TypeScript";
  if (!hook.handler.from?.includes(agent.name) || hook.handler.pack || SCOPES[source.scope].overrulesUser)
    return notFrom(agent);
  const isChanged = SCOPES[source.scope].needsApproval && assessTrust(source, locations).state !== "trusted";
  return isChanged
    ? "its code has changes that you have not reviewed"
    : nativeHooks(hook, agent, source.scope, locations);
}

function notFrom({ title }: Installable): string {
  return `it was not imported from ${title}`;
}

function whyNotInFallback(hook: HookEntry, agent: Installable, locations: Locations): string | undefined {
  const fallback = fallbackFor({ ...NO_HOOKS, hooks: [hook] }, agent, locations);
  if (fallback.missing[0]) return fallback.missing[0].reason;
  if (fallback.entries.length === 0) return notFrom(agent);
  return isWritten(fallback, agent, locations)
    ? undefined
    : "it is not in the fallback. To add it, run: hookcage export";
}

function describeStop({ event, matcher, handler }: HookEntry, { path }: Source, reason: string | undefined): string[] {
  // Name the matcher too, because the same command may keep running under another matcher.
  return reason ? [`${nameOf(handler)} on ${event}${matcher && ` (${matcher})`} in ${path}: ${reason}`] : [];
}

function edit(path: string, locations: Locations, change: (file: SettingsFile) => string): WayBack["edits"][number] {
  const file = readProjectSettings(path, locations);
  return { file, text: change(file) };
}

/** Describes the hooks that stop running in other approved repositories, which `uninstall` does not change. */
function stoppedElsewhere(agent: Installable, here: Locations): string[] {
  return approvedRepositories(here).flatMap((repository) => {
    if (repository === here.repository || !isAbsolute(repository) || !lstat(repository)) return [];
    const locations = { ...here, workspace: repository, repository };
    const advice = `run hookcage uninstall ${agent.name} there too, to return it`;
    return sourcesInForce(locations).flatMap((source) => {
      if (!SCOPES[source.scope].inRepository) return [];
      const isKept = source.name === REPOSITORY_FILE && hasFallback(agent, locations);
      const whyNotReturned = (hook: HookEntry): string => {
        const native = returnable(hook, source, agent, locations);
        return typeof native === "string" ? native : advice;
      };
      return runningHooks(source, agent, locations).flatMap((hook) =>
        describeStop(hook, source, isKept ? whyNotInFallback(hook, agent, locations) : whyNotReturned(hook)),
      );
    });
  });
}
