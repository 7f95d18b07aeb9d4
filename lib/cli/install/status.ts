import { dirname, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { stripComments } from "../../base/jsonc/parse.ts";
import { readSettingsFile, type SettingsFile } from "../../base/jsonc/settings-file.ts";
import { quote } from "../../base/shell/quote.ts";
import type { Environment } from "../../base/system/environment.ts";
import { lstat, tryReadText } from "../../base/system/files.ts";
import { count } from "../../base/text/count.ts";
import { agentTimeoutAt } from "../../core/config/handler.ts";
import { runsUnder } from "../../core/config/hook-match.ts";
import type { Source } from "../../core/config/source.ts";
import { parseObject } from "../../core/event/exact-json.ts";
import { bridgeFolderIn, hasBridge } from "../../core/hosts/claude/bridge-place.ts";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { managedSettingsFiles } from "../../core/hosts/claude/places.ts";
import { fileOfClaude } from "../../core/hosts/claude/plugins.ts";
import { profile as claude } from "../../core/hosts/claude/profile.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { thrownSwitches } from "../../core/hosts/thrown-switches.ts";
import { type InventoryItem, inventoryOf, isOutsideHook } from "../../core/inventory/inventory.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { hasBridgeFirst, isBridgeCurrent } from "./bridge.ts";
import { connectorAt, connectorText } from "./connector.ts";
import { coversEverything, entriesIn, malformedEvents, type RegistrationEntry } from "./entries.ts";
import { handlersFor } from "./handlers.ts";
import { dropInText, isManagedCopyOf, isManagedFor } from "./managed.ts";

const ASK_ADMINISTRATOR = "Only an administrator can change that.";

export type InstallProblemKind =
  "missing" | "unreadable" | "stale" | "unapproved" | "switched-off" | "unsubscribed" | "native-hooks" | "slow-start";

/** Something that keeps hooks from running on a host, or lets hooks run outside hookcage. Its texts are not escaped. */
export interface InstallProblem {
  readonly kind: InstallProblemKind;
  readonly message: string;
  /** What to do about it, as a sentence. */
  readonly fix: string;
}

export interface HostStatus {
  readonly agent: Installable;
  /** Whether the user seems to have this host. If not, `findings` is empty. */
  readonly found: boolean;
  /** The file that holds the registration, or would. */
  readonly path: string;
  readonly registration: "none" | "user" | "managed";
  readonly findings: readonly InstallProblem[];
  readonly inventory: readonly InventoryItem[];
}

export interface Inspection {
  readonly locations: Locations;
  readonly sources: readonly Source[];
  readonly environment: Environment;
  /** The hookcage that registrations should call. */
  readonly executable: string;
}

/** The state of hookcage's registration with one host. Reads files, and runs nothing. */
export function installStatusOf(agent: Installable, inspection: Inspection): HostStatus {
  const { locations, environment } = inspection;
  const found = isManagedFor(agent) || isFound(agent, locations.home, environment);
  const inventory = found ? inventoryOf(agent, { locations, environment, cwd: process.cwd() }) : [];
  const native = outsideHooks(agent, inventory);
  if (isManagedFor(agent)) {
    const findings = [
      ...managedProblems(inspection),
      ...overruled(agent, inspection),
      ...unsubscribed(agent, inspection),
      ...native,
    ];
    return { agent, found, inventory, path: DROP_IN, registration: "managed", findings };
  }
  const path = agent.userFile(locations.home, environment);
  const status = { agent, found, inventory, path, registration: "none" } as const;
  if (!status.found) return { ...status, findings: [] };

  let faults: InstallProblem[] | undefined;
  try {
    faults = (agent.registration.connector ? connectorProblems : entryProblems)(agent, path, inspection);
  } catch (error) {
    return { ...status, findings: [{ kind: "unreadable", message: messageOf(error), fix: "Fix the file." }] };
  }
  if (!faults) {
    const message = `${agent.title} does not call hookcage.`;
    return { ...status, findings: [{ kind: "missing", message, fix: reinstall(agent.name) }, ...native] };
  }
  const switches = thrownSwitches(agent, locations.workspace, path).map(({ setting, path, effect }) =>
    switchedOff(`"${setting}" in ${path} ${effect}.`, "Remove that setting."),
  );
  return {
    ...status,
    registration: "user",
    findings: [...faults, ...switches, ...unsubscribed(agent, inspection), ...native],
  };
}

/** `undefined` if there is no registration. */
function entryProblems(agent: Installable, path: string, inspection: Inspection): InstallProblem[] | undefined {
  const file = readSettingsFile(path);
  const entries = entriesIn(file);
  const ours = entries.filter((entry) => entry.ours);
  if (ours.length === 0) return undefined;
  return [
    ...stale(agent, path, ours, inspection),
    ...bridgeProblems(agent, file, inspection),
    ...unapproved(agent, path, ours),
    ...ignoredFile(agent, file, entries),
  ];
}

/** `undefined` if there is no connector. */
function connectorProblems(agent: Installable, path: string, inspection: Inspection): InstallProblem[] | undefined {
  const text = connectorAt(path);
  if (text === undefined) return undefined;
  const obstacle = agent.registration.obstacle?.(agent.folder(inspection.locations.home, inspection.environment));
  if (text === connectorText(agent, inspection.executable, inspection.locations)) return obstacle ? [obstacle] : [];
  const message = `${path} has been edited, is from another version, or names another executable, hook file or state folder.`;
  return [{ kind: "stale", message, fix: reinstall(agent.name) }];
}

/** Whether the user seems to have this agent. */
export function isFound(agent: Installable, home: string, environment: Environment): boolean {
  const paths = [agent.folder(home, environment), agent.userFile(home, environment)];
  return paths.some(lstat) || Bun.which(agent.name, { PATH: environment.PATH ?? "" }) !== null;
}

function reinstall(name: string): string {
  return `Run: hookcage install ${name}`;
}

function managedProblems({ executable }: Inspection): InstallProblem[] {
  if (tryReadText(DROP_IN) === dropInText() && isManagedCopyOf(executable)) return [];
  const message = `${DROP_IN} or ${MANAGED_EXECUTABLE} is not what this version of hookcage installs.`;
  return [{ kind: "stale", message, fix: "Run: sudo hookcage install claude --managed" }];
}

/** Claude Code uses only its highest source of managed settings, and keeps a copy of those that its server sent. */
function overruled(agent: Installable, { locations, environment }: Inspection): InstallProblem[] {
  const path = join(agent.folder(locations.home, environment), "remote-settings.json");
  const settings = fileOfClaude(path);
  if (Object.keys(settings).length === 0 || settings.managedSourcesBehavior === "merge") return [];
  const message = `${path} has server-managed settings, which can make ${agent.title} discard ${DROP_IN}.`;
  const fix = 'Ask your administrator to set "managedSourcesBehavior" to "merge" in them.';
  return [{ kind: "native-hooks", message, fix }];
}

function stale(
  agent: Installable,
  path: string,
  ours: readonly RegistrationEntry[],
  inspection: Inspection,
): InstallProblem[] {
  const wanted = handlersFor(agent, inspection.executable, inspection.locations);
  const current = ours.filter(
    (entry) => coversEverything(entry) && Bun.deepEquals({ ...entry.handler }, wanted.get(entry.event)),
  );
  if (ours.length === wanted.size && new Set(current.map(({ event }) => event)).size === wanted.size) return [];
  const message =
    current.length === 0
      ? `The entries in ${path} are from another version, or name another executable, hook file or state folder.`
      : `The entries in ${path} are incomplete or have been edited.`;
  return [{ kind: "stale", message, fix: reinstall(agent.name) }];
}

function bridgeProblems(
  agent: Installable,
  file: SettingsFile,
  { executable, locations }: Inspection,
): InstallProblem[] {
  const folder = dirname(file.path);
  if (agent !== claude || !hasBridge(folder)) return [];
  if (!isBridgeCurrent(folder, executable, locations) || !hasBridgeFirst(file.path, file.text)) {
    const message = `The bridge in ${bridgeFolderIn(folder)} is out of date, or is not first in "prependPlugins".`;
    return [{ kind: "stale", message, fix: reinstall(agent.name) }];
  }
  const managed = managedSettingsFiles(folder).at(0);
  if (!managed) return [];
  const message = `With the managed settings in ${managed}, Claude Code does not let the bridge take over any hook.`;
  return [{ kind: "native-hooks", message, fix: "Ask your administrator for: hookcage install claude --managed" }];
}

function unapproved(
  { name, title, registration }: Installable,
  path: string,
  ours: readonly RegistrationEntry[],
): InstallProblem[] {
  const skipped = registration.unapproved?.(path, ours) ?? [];
  if (skipped.length === 0) return [];
  const message = `${title} skips hookcage, without a word, at ${count(skipped.length, "event")} until you approve it.`;
  return [{ kind: "unapproved", message, fix: `Start ${name}, and trust hookcage's entries when it asks.` }];
}

function switchedOff(message: string, fix: string): InstallProblem {
  return { kind: "switched-off", message, fix };
}

function ignoredFile(agent: Installable, file: SettingsFile, entries: readonly RegistrationEntry[]): InstallProblem[] {
  const { title } = agent;
  const { handlerTypes, plainJson } = agent.registration;
  const strangers = entries
    .filter(({ handler }) => handlerTypes?.includes(String(handler.type)) === false)
    .map(({ event }) =>
      switchedOff(
        `A ${event} handler in ${file.path} has a type that ${title} does not know, so it may drop every hook there.`,
        "Correct or remove that handler.",
      ),
    );
  const misshapen = malformedEvents(agent, file).map((name) =>
    switchedOff(
      `${title} ignores all of ${file.path}, because ${name} is malformed there.`,
      `Run: hookcage check ${quote(file.path)}`,
    ),
  );
  const text = plainJson?.byteOrderMark ? file.text : String(file.bytes);
  const ignored = plainJson && !parseObject(plainJson.comments ? stripComments(text) : text);
  const syntax = `${title} ignores all of ${file.path}, because it is not plain JSON.`;
  const advice = "Remove its comments, trailing commas or byte order mark.";
  return [...(ignored ? [switchedOff(syntax, advice)] : []), ...strangers, ...misshapen];
}

function unsubscribed({ title, host, registration }: Installable, { sources }: Inspection): InstallProblem[] {
  const served = new Set(registration.events.map((event) => host.eventName(event)));
  const hooks = sources
    .filter(({ takenOver }) => !takenOver || registration.managed)
    .flatMap(({ file }) => file.hooks)
    .filter(({ handler }) => runsUnder(handler, host.name));
  const missed = [...new Set(hooks.map(({ event }) => event))].filter((event) => !served.has(event));
  const message = `On ${title}, hookcage gets no ${missed.join(" or ")} event, so those hooks do not run there.`;
  const fix = "If they must, move them to an event that this agent sends.";
  // `import` writes the agent's own default, which says nothing of how long a hook takes.
  const chosen = hooks.filter(({ event, handler }) => !handler.async && handler.timeout !== agentTimeoutAt(event));
  const hurried = Object.entries(registration.timeouts ?? {})
    .filter(([native, seconds]) =>
      chosen.some((it) => it.event === host.eventName(native) && Number(it.handler.timeout) > seconds),
    )
    .map(([native, seconds]) => ({
      message: `${title} waits only ${seconds} s at ${native}, so a hook with a longer timeout is ended early there.`,
      fix: "Make sure that it needs less time.",
    }));
  return [...(missed.length > 0 ? [{ message, fix }] : []), ...hurried].map((it) => ({ kind: "unsubscribed", ...it }));
}

/** A phrase for each file among `items`, such as "2 hooks and 1 mod of notes@shop in PATH". */
export function describeItems(items: readonly InventoryItem[]): string[] {
  return [...Map.groupBy(items, ({ path }) => path)].map(([path, inFile]) => {
    const amounts = [...Map.groupBy(inFile, ({ kind }) => kind)].map(([kind, { length }]) =>
      kind === "unreadable" ? "any hooks" : count(length, kind),
    );
    return `${amounts.join(" and ")}${inFile[0]?.package ? ` of ${inFile[0].package}` : ""} in ${path}`;
  });
}

function outsideHooks(agent: Installable, inventory: readonly InventoryItem[]): InstallProblem[] {
  const found = (message: string, fix: string): InstallProblem => ({ kind: "native-hooks", message, fix });
  const forced = inventory
    .filter(({ kind, owner }) => kind === "plugin" && owner === "system")
    .map(({ path, text }) =>
      found(`${path} turns on ${text}, so ${agent.title} runs its hooks and mods unconfined.`, ASK_ADMINISTRATOR),
    );
  const files = [...Map.groupBy(inventory.filter(isOutsideHook), ({ path }) => path).values()].map((items) => {
    const [item] = items as [InventoryItem];
    if (item.kind === "unreadable")
      return found(`${agent.title} may run hooks from ${item.path}, unchecked: ${item.text}.`, "Fix the file.");
    return found(`${agent.title} runs ${describeItems(items)} by itself, unconfined.`, adviceOn(item, agent));
  });
  return [...forced, ...files];
}

function adviceOn(item: InventoryItem, agent: Installable): string {
  if (item.owner === "system") return ASK_ADMINISTRATOR;
  if (item.kind === "mod" && agent.registration.connector)
    return "Such code can also turn hookcage off. Remove it unless you trust it.";
  if (isImportable(item, agent)) return "To confine such hooks, run: hookcage import";
  if (item.owner === "user" || item.owner === "project") return "To confine such hooks, move them to a hookcage file.";
  return `Remove the ${item.owner} unless you trust it. To see what it starts, run: hookcage list`;
}

/** Whether `import` can edit the file: it is the user's or a project's settings file, and is JSON. */
export function isImportable({ owner, path }: Pick<InventoryItem, "owner" | "path">, agent: Installable): boolean {
  return agent.importing !== undefined && (owner === "user" || owner === "project") && !path.endsWith(".toml");
}
