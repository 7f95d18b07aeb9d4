// All that an agent starts by itself or that switches hookcage off, and what becomes of each. It only reads files.

import { dirname, join } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { hostOfSettings, isFallback, registrationGate } from "../hosts/fallback.ts";
import { hiddenHooks } from "../hosts/hidden-hooks.ts";
import { PROFILES } from "../hosts/profiles.ts";
import type { Fate, Found } from "../hosts/protocol/places.ts";
import type { Profile } from "../hosts/protocol/profile.ts";
import { isOurRegistration } from "../hosts/protocol/registration.ts";
import { thrownSwitches } from "../hosts/thrown-switches.ts";
import { isRepositoryContent } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { type AgentFile, filesOfProject, filesOfUser } from "./files.ts";
import { foundIn } from "./read.ts";

export interface InventoryItem extends Found {
  readonly agent: string;
  readonly fate: Fate;
}

/** Where an agent is started. */
export interface Start {
  readonly locations: Locations;
  readonly environment: Environment;
  /** The agent's working folder. Agents also read the settings there, if it lies below the workspace's root. */
  readonly cwd?: string;
}

/** The files that an agent reads at `start`, the user's first. */
export function filesOfAgent(agent: Profile, { locations, environment, cwd }: Start): AgentFile[] {
  const { home, workspace } = locations;
  // A repository can set the variable that moves the agent's folder, and so pass its own files off as the user's.
  const isMoved = [agent.folder, agent.userFile].some(
    (find) => find(home, environment) !== find(home, {}) && isRepositoryContent(find(home, environment), locations),
  );
  const ownFiles = (variables: Environment): AgentFile[] => {
    const path = agent.userFile(home, variables);
    const settings: AgentFile[] = lstat(path) ? [{ path, holds: ["hook"], owner: "user" }] : [];
    return [...settings, ...filesOfUser(agent, agent.folder(home, variables), workspace, home)].filter(
      (file) => !agent.registration?.connector || file.path !== path,
    );
  };
  const own = ownFiles(isMoved ? {} : environment);
  const moved = (isMoved ? ownFiles(environment) : []).map(
    (file): AgentFile => (file.owner === "user" ? { ...file, owner: "project" } : file),
  );
  const below = [...ancestry(realPath(cwd ?? workspace))].filter((folder) => isWithin(folder, workspace));
  return [...own, ...moved, ...[...new Set([workspace, ...below])].flatMap((folder) => filesOfProject(agent, folder))];
}

/** The inventory of one agent on this machine. `files` narrows it to some of `filesOfAgent`. */
export function inventoryOf(agent: Profile, start: Start, files = filesOfAgent(agent, start)): InventoryItem[] {
  const { home, workspace } = start.locations;
  const userFile = agent.userFile(home, start.environment);
  const switches = switchesIn(agent, workspace, userFile);
  const takeover = agent.places?.().takeover?.(agent.folder(home, start.environment), workspace, switches.length > 0);
  // A project's hidden hooks count as running, since the agent falls back to them if it finds a fault in the other file.
  const hidden = hiddenHooks(agent, userFile);
  return [...switches, ...foundIn(agent, files)].flatMap((found) => {
    // In a project, a command that looks like the registration could be a program of the project's.
    if (found.owner === "user" && found.kind === "hook" && isOurRegistration(found.text)) return [];
    const isHidden = hidden.some(({ path, event }) => path === found.path && event === found.name);
    if (isHidden) return { agent: agent.name, ...found, fate: "stopped" };
    const fate = standsAside(found, start) ? "fallback" : takeover ? takeover(found) : "outside";
    return fate ? { agent: agent.name, ...found, fate } : [];
  });
}

/** The inventory of one folder of a clone, for someone without hookcage. Nothing outside `clone` is shown. */
export function inventoryOfFolder(agent: Profile, folder: string, clone: string): InventoryItem[] {
  return [...switchesIn(agent, folder), ...foundIn(agent, filesOfProject(agent, folder, clone), clone)].map(
    (found) => ({
      agent: agent.name,
      ...found,
      fate: isGated(found) ? "fallback" : "outside",
    }),
  );
}

/** Whether an item is, or may be, a hook or a mod that runs with no review and no cage. */
export function isOutsideHook({ kind, fate }: InventoryItem): boolean {
  return fate === "outside" && (kind === "hook" || kind === "mod" || kind === "unreadable");
}

function switchesIn(agent: Profile, folder: string, userFile?: string): Found[] {
  return thrownSwitches(agent, folder, userFile).map(({ path, setting, effect }) => {
    const owner = userFile && dirname(path) === dirname(userFile) ? "user" : "project";
    return { kind: "switch", path, owner, name: setting, text: effect };
  });
}

function isGated({ kind, text, name, path }: Found): boolean {
  return kind === "hook" && isFallback(text, name, path);
}

/** Whether a fallback's gate would exit. Anyone can copy a gate, so this repeats the tests that the gate makes. */
function standsAside(found: Found, { locations, environment }: Start): boolean {
  const agent = isGated(found) && PROFILES.find(({ host }) => host === hostOfSettings(found.path));
  if (!agent) return false;
  const registration = tryReadText(agent.userFile(locations.home, environment)) ?? "";
  const events = [...registration.matchAll(/ run --host [a-z]* --event (\w+)[ "]/g)].map(([, event]) => event);
  const needsHookFile = !found.text.startsWith(registrationGate(agent.host, found.name));
  return events.includes(found.name) && !(needsHookFile && !lstat(join(locations.workspace, ".hookcage/hooks.json")));
}
