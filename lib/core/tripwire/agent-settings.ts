import { basename, dirname, join } from "node:path";
import { isRecord, recallJson } from "../../base/json.ts";
import { stripComments } from "../../base/jsonc/parse.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { expandPath, isWithin } from "../../base/system/paths.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import { bridgeFolderIn } from "../hosts/claude/bridge-place.ts";
import { profile as claude } from "../hosts/claude/profile.ts";
import { blockIn } from "../hosts/hooks-block.ts";
import { INSTALLABLE } from "../hosts/profiles.ts";
import { type Installable, words } from "../hosts/protocol/profile.ts";
import { parseAgentSettings, settingsNamed } from "../hosts/protocol/switch.ts";
import { projectFilesWith, userFileWith } from "../hosts/thrown-switches.ts";

const EDITS_BRIDGE = "this call would change hookcage's own Claude Code plugin, which only you should do.";
const EDITS_HOOKS =
  "this call would change the hooks, plugins or hook switches in an agent's settings, which only you should do.";
const EDITS_MODS =
  "this call would change code that runs inside the agent and can turn hookcage off, which only you should do.";
const MAY_EDIT_HOOKS =
  "this call may change the hooks in an agent's settings. For another setting, edit one place with a file tool.";

/** The settings that name hooks or plugins, under any agent. */
const WATCHED =
  "hooks enabledPlugins prependPlugins appendPlugins extraKnownMarketplaces plugin plugins marketplaces extensions packages";

interface Change {
  /** Each path both as written and with its links resolved. */
  readonly changed: ReadonlySet<string>;
  /** Those of `changed` that are replaced together with everything beneath them. */
  readonly replaced: ReadonlySet<string>;
  /** The call, if it is a file tool's. */
  readonly edit: AgentEvent | undefined;
}

/** Why a change to an agent's own files must be held, if it must. */
export function settingsCause({ changed, replaced, edit }: Change, context: EventContext): string | undefined {
  const { home, workspace } = context.locations;
  // Whoever replaces a whole project, as `git checkout .` does, is not after its settings.
  const folders = [...replaced].filter((folder) => !isWithin(home, folder) && !isWithin(workspace, folder));
  const isReplaced = (path: string): boolean => folders.some((folder) => isWithin(path, folder));
  const bridge = realPath(bridgeFolderIn(claude.folder(home, context.environment)));
  if ([...changed].some((path) => isWithin(path, bridge)) || (isReplaced(bridge) && lstat(bridge))) return EDITS_BRIDGE;

  for (const agent of INSTALLABLE) {
    const { known, isSettings } = settingsFilesOf(agent, context);
    if (agent.registration.connector && changesMods(agent, changed, context)) return EDITS_MODS;
    if (known.some((path) => !changed.has(path) && isReplaced(path) && lstat(path))) return MAY_EDIT_HOOKS;
    const linked = known.filter((path) => changed.has(realPath(path)));
    for (const path of new Set([...linked, ...[...changed].filter(isSettings)])) {
      const before = lstat(realPath(path)) ? tryReadText(path) : "";
      const text = edit && before !== undefined ? textAfter(edit, before) : undefined;
      const after = text === undefined ? undefined : watchedPart(agent, path, text);
      if (after === undefined) return MAY_EDIT_HOOKS;
      if (!Bun.deepEquals(after, watchedPart(agent, path, before ?? "") ?? {})) return EDITS_HOOKS;
    }
  }
  return undefined;
}

/** Whether a change reaches a folder from which the agent loads code: the user's, or any project's. */
function changesMods(agent: Installable, changed: ReadonlySet<string>, context: EventContext): boolean {
  const foldersOf = (patterns: readonly string[]): string[] =>
    patterns.flatMap((it) => /^(.*?)\/\*/.exec(it)?.[1] ?? []);
  const inProject = foldersOf(projectPlacesOf(agent));
  const own = foldersOf(userPlacesOf(agent, context));
  return [...changed].some(
    (path) =>
      own.some((folder) => isWithin(path, folder)) || inProject.some((name) => `${path}/`.includes(`/${name}/`)),
  );
}

function projectPlacesOf(agent: Installable): string[] {
  return (agent.places?.().project ?? []).flatMap(({ files }) => words(files));
}

/** The patterns for the user's own files, made absolute. */
function userPlacesOf(agent: Installable, { locations: { home }, environment }: EventContext): string[] {
  const patterns = (agent.places?.().user ?? []).flatMap(({ files }) => words(files));
  return patterns.map((pattern) => expandPath(pattern, agent.folder(home, environment), home));
}

/** The files with an agent's hooks or switches: the user's and this project's, and a test that fits any project's. */
function settingsFilesOf(
  agent: Installable,
  context: EventContext,
): { known: string[]; isSettings: (path: string) => boolean } {
  const { locations, environment } = context;
  const { switches = [], projectFiles, registration } = agent;
  const userFile = agent.userFile(locations.home, environment);
  // A project's plain .env belongs to the project, not to the agent.
  const names = [...projectFiles, ...switches.flatMap((each) => projectFilesWith(each, agent))].filter(
    (name) => name !== ".env",
  );
  const general = join(agent.folder(locations.home, environment), "settings.json");
  const withMods = registration.connector
    ? [...userPlacesOf(agent, context), ...projectPlacesOf(agent).map((name) => join(locations.workspace, name))]
    : [];
  const own = [userFile, general, ...withMods, ...switches.map((each) => userFileWith(each, userFile))];
  const isInHooksFolder = (path: string): boolean =>
    basename(path).endsWith(".json") &&
    (names.some((name) => `${dirname(path)}/`.endsWith(`/${name}`)) ||
      (registration.ownFile !== undefined && dirname(path) === dirname(userFile)));
  return {
    known: [...new Set([...own, ...names.map((name) => join(locations.workspace, name))])],
    isSettings: (path) => isInHooksFolder(path) || names.some((name) => path.endsWith(`/${name}`)),
  };
}

/** The settings in `text` that decide which hooks run. `undefined` if the agent might not be able to read it. */
function watchedPart({ switches = [], registration }: Installable, path: string, text: string): object | undefined {
  if (text.trim() === "") return {};
  const { plainJson } = registration;
  const settings =
    plainJson && path.endsWith(".json")
      ? recallJson(plainJson.comments ? stripComments(text) : text)
      : parseAgentSettings(path, text);
  const watched = blockIn(path).length === 0 ? ["*"] : WATCHED.split(" ");
  const names = [...watched, ...switches.map(({ setting }) => setting)];
  return isRecord(settings) ? Object.fromEntries(names.flatMap((name) => settingsNamed(settings, name))) : undefined;
}

/** A file's text after a Write or an Edit. `undefined` unless that is certain, since agents guess at inexact edits. */
function textAfter({ tool_name: tool, tool_input: input }: AgentEvent, before: string): string | undefined {
  if (!isRecord(input)) return undefined;
  const { content, old_string: from, new_string: to, replace_all: everywhere } = input;
  if (tool === "Write") return typeof content === "string" ? content : undefined;
  if (tool !== "Edit" || typeof from !== "string" || typeof to !== "string") return undefined;
  if (from === "") return before === "" ? to : undefined;
  const parts = before.split(from);
  return parts.length === 2 || (parts.length > 2 && everywhere === true) ? parts.join(to) : undefined;
}
