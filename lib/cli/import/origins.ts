import { dirname, join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import type { Environment } from "../../base/system/environment.ts";
import { realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { LOCAL_FILE, loadSources, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { IMPORTABLE } from "../../core/hosts/profiles.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { isPersonalSettings } from "../../core/hosts/protocol/profile.ts";
import { filesOfAgent } from "../../core/inventory/inventory.ts";
import { fileInForce } from "../../core/trust/assess.ts";
import { leftInMainCheckout } from "../../core/trust/left-in-main-checkout.ts";
import { isRepositoryContent } from "../../core/workspace/checkouts.ts";
import { isHookcageFile, type Locations, locationsFor } from "../../core/workspace/locations.ts";
import { formatAt, OWN_FORMAT } from "../check/formats.ts";
import { isImportable } from "../install/status.ts";

/** An agent's settings file from which hooks may be moved. */
export interface Origin {
  readonly path: string;
  /** `undefined` when the path is not an agent's, so that the format must be guessed from the content. */
  readonly agent: Installable | undefined;
  readonly scope: Scope;
  readonly locations: Locations;
}

/** The settings files that exist, the user's first. */
export function findOrigins(here: Locations, environment: Environment): Origin[] {
  const paths = IMPORTABLE.flatMap((agent) =>
    filesOfAgent(agent, { locations: here, environment }).filter(
      (file) => file.holds.includes("hook") && isImportable(file, agent),
    ),
  )
    .sort((one, other) => Number(one.owner !== "user") - Number(other.owner !== "user"))
    .map(({ path }) => path);
  const distinct = paths.filter(
    (path, index) => paths.findIndex((other) => realPath(other) === realPath(path)) === index,
  );
  return distinct.map((path) => originAt(path, here, environment));
}

/** Only an agent's own user files count as the user's. Any other file may have come with a clone. */
export function originAt(path: string, here: Locations, environment: Environment): Origin {
  const userFiles = IMPORTABLE.flatMap((agent) =>
    (agent.rankedFiles ?? [undefined]).map((name) => {
      const find = (variables: Environment): string =>
        name ? join(agent.folder(here.home, variables), name) : agent.userFile(here.home, variables);
      return { agent, standard: find({}), chosen: find(environment) };
    }),
  );
  for (const { agent, standard, chosen } of userFiles) {
    if (realPath(path) === realPath(standard)) return { path: standard, agent, scope: "user", locations: here };
    if (realPath(path) !== realPath(chosen)) continue;
    // A repository can set the variable that moves the agent's file, so check whose content the file is.
    const moved = [chosen, realPath(chosen)].some((spelling) => isRepositoryContent(spelling, here));
    return { path, agent, scope: moved ? "repo" : "user", locations: here };
  }
  const { format, folder } = formatAt(path) ?? {};
  const agent = IMPORTABLE.find(({ formats }) => formats.some((each) => each === format));
  return { path, agent, scope: "repo", locations: locationsFor(folder ?? dirname(path), environment) };
}

/**
 * The hook file that an origin's hooks move to.
 * @throws HookcageError when the move would change who trusts the hooks, or where they run.
 */
export function destinationOf({ path, scope, locations }: Origin): string {
  const { workspace, home, userFile } = locations;
  if (!SCOPES[scope].inRepository) return userFile;
  const refuse = (reason: string): never => {
    throw new HookcageError(`${path} ${reason}`);
  };
  const { format, folder } = formatAt(path) ?? {};
  const name = isPersonalSettings(path) ? LOCAL_FILE : REPOSITORY_FILE;
  const destination = join(workspace, name);
  const left = leftInMainCheckout(name, locations);
  if (left && hasHooksInForce(name, locations))
    refuse(`would replace your other hooks here: ${left}. First copy that here with its scripts and data`);
  if (format === OWN_FORMAT || isHookcageFile(realPath(path), locations)) refuse("is already one of hookcage's files");
  if (isWithin(home, workspace))
    refuse(`is no agent's user file and is in no project. Copy its hooks into ${userFile}`);
  if (folder && realPath(folder) !== workspace) {
    refuse(`serves only part of ${workspace}. To make that folder a workspace of its own, create .hookcage in it`);
  }
  if (!isWithin(realPath(path), workspace))
    refuse("is a link to a file outside the workspace, which others may rely on");
  if (!isWithin(realPath(destination), workspace) || isHookcageFile(realPath(destination), locations)) {
    refuse(`cannot be imported, because ${destination} is a link that leads out of the workspace`);
  }
  return destination;
}

function hasHooksInForce(name: string, locations: Locations): boolean {
  return loadSources(locations).some(
    (source) => source.name === name && fileInForce(source, locations).hooks.length > 0,
  );
}
