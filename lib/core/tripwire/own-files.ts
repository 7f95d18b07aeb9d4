import { basename, dirname, resolve } from "node:path";
import type { FileUse } from "../../base/shell/commands.ts";
import { anchored, LONGEST_PATH } from "../../base/shell/pathnames.ts";
import { lstat } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import type { EventContext } from "../config/context.ts";
import type { AgentEvent } from "../event/event.ts";
import { ANY_AGENT, ANY_AGENT_FOLDER } from "./agent-names.ts";

// Causes go into the audit log, so none of them quotes the call.
const EDITS_USER_FILE = "this call would change your own hook file, which only you should do.";
const EDITS_GUARD = "this call would change the code of one of your own guards, which only you should do.";
const EDITS_STATE = "this call would change hookcage's trust store or records, which only you should do.";
/** Only these paths are worth loading the agents' profiles for. */
const MAY_BE_AGENTS = new RegExp(
  String.raw`\.(jsonc?|toml|env)$|/(\.github|hooks|skills)$|/(${ANY_AGENT_FOLDER}|${ANY_AGENT}|skills/hookcage|extensions)(/|$)`,
);

/** Why a file tool that changes `paths` must be held, if it must. `edit` is the call, if it shows the whole change. */
export function editCause(
  paths: readonly string[],
  cwd: string,
  context: EventContext,
  edit?: AgentEvent,
): string | undefined {
  const absolute = paths.map((path) =>
    anchored(
      path.replace(/^~(?=\/)/, () => context.locations.home),
      cwd,
    ),
  );
  // Some agents normalise a path before opening it, so a path that is too long as written may still work.
  const spellings = absolute.flatMap((path) => [path, resolve(path)]).filter((path) => path.length <= LONGEST_PATH);
  return changeCause(
    spellings.map((path) => ({ path, access: "write" })),
    context,
    edit,
  );
}

/** Says which of the user's own files `uses` would change, however they are spelt or linked. */
export function changeCause(uses: readonly FileUse[], context: EventContext, edit?: AgentEvent): string | undefined {
  const { locations, guardFiles = [] } = context;
  const trace = tracer();
  const changed = new Set<string>();
  /** Paths that are replaced together with everything beneath them. */
  const replaced = new Set<string>();
  for (const { path, access } of uses) {
    if (access === "read") continue;
    const real = trace(path).path;
    // Removing a parent folder removes our files too, but a program that is merely given ~/.config probably spares
    // them.
    const coversFolder = access === "replace" || basename(real) === "hookcage";
    for (const name of [resolve(path), real]) {
      changed.add(name);
      if (coversFolder) replaced.add(name);
    }
  }
  if (changed.size === 0) return undefined;

  const isReplaced = (name: string): boolean => [...ancestry(name)].some((folder) => replaced.has(folder));
  const isChanged = (own: string): boolean => {
    const { path: real, links } = trace(own);
    const names = [...changed];
    if (names.some((name) => isWithin(name, own) || isWithin(name, real))) return true;
    if ([own, real, ...links.map(({ path }) => path)].some(isReplaced)) return true;
    const file = lstat(real);
    const hasHardLinks = file?.isFile() === true && file.nlink > 1;
    return hasHardLinks && names.map(lstat).some((entry) => entry?.ino === file.ino && entry.dev === file.dev);
  };

  if (isChanged(locations.userFile)) return EDITS_USER_FILE;
  if (isChanged(locations.stateFolder)) return EDITS_STATE;
  // A formatter or `git checkout` that is given a guard's folder may change any file in it. A copy into the folder
  // names the files that it replaces, so only those files count.
  const aimedAt = changed.difference(new Set([...replaced].map(dirname)));
  const isInChangedFolder = (file: string): boolean =>
    aimedAt.has(dirname(file)) &&
    ![locations.home, locations.workspace].some((broad) => isWithin(broad, dirname(file)));
  if (guardFiles.some((file) => isChanged(file) || isInChangedFolder(file))) return EDITS_GUARD;

  if (![...changed].some((name) => MAY_BE_AGENTS.test(name))) return undefined;
  const { settingsCause }: typeof import("./agent-settings.ts") = require("./agent-settings.ts");
  return settingsCause({ changed, replaced, edit }, context);
}
