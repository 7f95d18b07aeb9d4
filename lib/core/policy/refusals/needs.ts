import { basename, dirname, join, relative, resolve } from "node:path";
import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import type { RunResult } from "../../../base/process/result.ts";
import { languageByName } from "../../../base/shell/languages.ts";
import { lstat, realPath } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { abbreviatePath, isWithin } from "../../../base/system/paths.ts";
import { wildcardAccepts } from "../../../base/text/wildcard.ts";
import type { Grants } from "../../config/grants.ts";
import { grantsOf } from "../../config/handler.ts";
import { SCOPES } from "../../config/scopes.ts";
import type { AgentEvent } from "../../event/event.ts";
import { isWritableGitData, ONLY_AT_THE_TOP } from "../../sandbox/cage/git-data.ts";
import type { Permissions } from "../../sandbox/cage/permissions.ts";
import type { Policy } from "../../sandbox/cage/policy.ts";
import { limitNetwork } from "../../sandbox/network/host-entries.ts";
import { LISTENING, type Refusal, SENDING_UDP } from "../../sandbox/refusals/refusal.ts";
import { isRepositoryContent, locate, openCheckouts } from "../../workspace/checkouts.ts";
import { claimedGitFolders } from "../../workspace/git-settings.ts";
import { isHookcageFile } from "../../workspace/locations.ts";
import { checkoutAround } from "../../workspace/workspace.ts";
import type { SandboxRequest } from "../reach/request.ts";
import { BARRIERS, ONLY_UNCONFINED } from "./barriers.ts";
import type { Need } from "./need.ts";
import { offer } from "./need.ts";
import { AGENT, isBroad, whyNeverOffered } from "./never-offered.ts";

/** What a hook was or would be refused, with the policy that refuses it. */
interface Refused {
  readonly refusals: readonly Refusal[];
  readonly policy: Policy;
  readonly permissions: Permissions;
}

type RefusedRun = Refused & { readonly result: RunResult };

/** The parts of a file name that differ from run to run: an id, a date, a pid, or mktemp's random suffix. */
const CHANGING_PART = /[\da-f][\da-f-]{6,}[\da-f]|\d{2,}([-_:T.]\d+)*|(?<=\.)(?=\w*[A-Z\d])\w{6,10}$/g;
/** mkstemp's random part: eight characters in Python, and six or ten elsewhere. */
const RANDOM_PART = /(?:(?<=\.)\w{10}|\w{8}|\w{6})(?=(\.\w{1,5})?$)/;
const DRAFT_ENDING = /(?<=\w)(\.(tmp|new|\d+|\*)[-_]?\*?)+$/;
const SETTINGS_ENDING = /\.(jsonc?|md|toml|ya?ml|conf)$/;
/** A temporary or lock file beside the file that it replaces, or a SQLite database and its journal files. */
const WITH_COMPANIONS = /^(.+?\.\w+)(\.(tmp|new|lock|\d+)\b.*|-(journal|wal|shm))$|^(.+\.(db|sqlite3?))$/;
/** A folder for one program's data. That program may or may not be the hook. */
const PROGRAM_FOLDER = new RegExp(String.raw`/(${AGENT}|\.cache|\.local/(share|state))/[^/]+$`);
/** Relative to the home folder. A name with a dot is more likely a file's, which a folder would keep from being made. */
const AGENTS_SUBFOLDER = new RegExp(`^${AGENT}/[^.]+$`);
const DATA_FOLDER = /[/._-](logs?|state|cache|tmp)$/;
const HOOKCAGES_OWN = "that is hookcage's own, and no grant opens it";
/** The sockets of containers, terminals, message buses, displays and key agents. */
const RUNS_COMMANDS =
  /docker|podman|containerd|libvirt|lxd|incus|tmux|screen|zellij|kitty|wezterm|nvim|bus$|bus_socket|systemd|X11|sway|hypr|agent|ssh/i;
/** Tools whose login a hook cannot do without, each with the grants to write by hand. */
const LOGINS: Readonly<Record<string, Grants>> = {
  ".config/gh": { read: ["~/.config/gh/"], network: ["api.github.com", "github.com"] },
};
/** Package indexes that serve their files from a second host. */
const GOES_WITH: Readonly<Record<string, string>> = { "pypi.org": "files.pythonhosted.org" };

/** For each refusal of a run, the smallest grant that will also cover the next run. */
export function needsOf(run: RefusedRun, request: SandboxRequest): Need[] {
  const { refusals } = run;
  const isAbove = (path: string, other: string): boolean => path !== other && isWithin(other, path);
  // Drop a folder that was only on the way to a deeper refusal. If a path was refused both ways, keep the write.
  const telling = refusals.filter(
    ({ kind, target, barrier }) =>
      barrier ||
      !refusals.some(
        (other) =>
          (isAbove(target, other.target) && (kind === "read" || isBroad(target, request))) ||
          (kind === "read" && other.kind === "write" && other.target === target),
      ),
  );
  const isTwin = ({ target }: Refusal): boolean =>
    target.includes("[::1]") && refusals.some((other) => other.target === target.replace("[::1]", "127.0.0.1"));
  const needOf = (refusal: Refusal): Need | undefined => {
    if (refusal.kind === "call") return callNeed(refusal.target, request);
    if (refusal.kind === "socket") return socketNeed(refusal.target, request);
    if (refusal.kind !== "network") return pathNeed(refusal, run, request);
    return isTwin(refusal) ? undefined : hostNeed(refusal.target, request);
  };
  // In a trial, a hook goes on to fill the folder that it was refused. Granting that folder covers all of it.
  const newFolders = telling.filter(
    (it) => it.kind === "write" && it.isFolder && !lstat(it.target) && needOf(it)?.grants?.write,
  );
  const needs = telling
    .filter(({ target }) => !newFolders.some((folder) => isAbove(folder.target, target)))
    .flatMap((refusal) => needOf(refusal) ?? []);
  const paths = needs.flatMap(({ grants }) => grants?.write ?? []);
  const isCovered = ({ grants }: Need): boolean =>
    [...(grants?.read ?? []), ...(grants?.write ?? [])].some((path) =>
      paths.some((folder) => folder.endsWith("/") && path !== folder && path.startsWith(folder)),
    );
  return [...Map.groupBy(needs, ({ id }) => id).values()]
    .flatMap((same) => same.slice(0, 1))
    .filter((need) => !isCovered(need));
}

/** Refused reads not worth reporting: `protect` probing for keys, and Bun probing a plugin's source and folders. */
export function isHarmlessRead(
  { kind, target }: Refusal,
  { result }: RefusedRun,
  { hook: { handler }, modules = [] }: SandboxRequest,
): boolean {
  if (kind !== "read" || handler.type !== "plugin") return false;
  const folder = target.replace(/\/(package|[jt]sconfig)\.json$/, "");
  const isUnharmed = !/\bE(ACCES|NOENT)\b/.test(result.stderr.text);
  return (
    handler.name === "protect" ||
    modules.includes(target) ||
    (isUnharmed && modules.some((module) => isWithin(module, folder)))
  );
}

function withhold(action: string, advice: string): Need {
  return { id: steadied(action), action, advice };
}

export function hostNeed(target: string, { hook: { handler, sandbox } }: SandboxRequest): Need | undefined {
  // An explicit `"network": false` is deliberate, so offer nothing.
  if (grantsOf(handler).network === false) return undefined;
  const action = `connect to ${target}`;
  if (/^(169\.254\.|100\.100\.100\.200:|\[f(e80|d00:ec2):|metadata\b)/.test(target))
    return withhold(action, "that may hand out a cloud's credentials");
  if (!limitNetwork([target], sandbox.networkLimit))
    return withhold(action, "your organisation does not allow that host");
  const companion = entryOf(GOES_WITH, target);
  return offer(action, { network: companion ? [target, companion] : [target] });
}

function callNeed(action: string, { hook: { handler } }: SandboxRequest): Need | undefined {
  if (action !== SENDING_UDP && action !== LISTENING) return withhold(action, ONLY_UNCONFINED);
  return grantsOf(handler).network === false ? undefined : withhold(action, 'only "network": true allows that');
}

function socketNeed(target: string, { hook, locations, environment }: SandboxRequest): Need {
  const spelling = abbreviatePath(target, locations.workspace, locations.home);
  const action = `connect to the socket ${spelling}`;
  if (isHookcageFile(target, locations)) return withhold(action, HOOKCAGES_OWN);
  if ((hook.sandbox.networkLimit ?? true) !== true)
    return withhold(action, "your organisation limits what hooks connect to");
  const warning =
    RUNS_COMMANDS.test(target) || environment.TMUX?.startsWith(`${target},`)
      ? "this is a full escape from the sandbox, because the program behind that socket runs commands or acts as you"
      : "the hook can then do all that the program behind that socket offers, which may be an escape from the sandbox";
  return offer(
    action,
    { sockets: [spelling] },
    { warning, ...(SCOPES[hook.scope].needsApproval && { choice: "sockets" }) },
  );
}

function pathNeed(refusal: Refusal, run: Refused, request: SandboxRequest): Need {
  const { target, isFolder } = refusal;
  const access = refusal.kind === "write" ? "write" : "read";
  const { policy, permissions } = run;
  const { locations } = request;
  // Spell the path relative to its checkout, so that the grant applies in every checkout.
  const checkout = locate(target, openCheckouts(locations))?.checkout ?? locations.workspace;
  const spell = (path: string): string => abbreviatePath(path, checkout, locations.home);
  const barrier = refusal.barrier && BARRIERS[refusal.barrier];
  if (barrier) return withhold(barrier.action(target ? spell(target) : "a file"), barrier.advice);
  const action = `${access} ${spell(target)}`;
  const grant = (path: string): Need => {
    const spelling = spell(path).replace(/^~(?!\/)/, "./~") + (path === dirname(target) || isFolder ? "/" : "");
    return offer(action, { [access]: [spelling] });
  };

  if (isHookcageFile(target, locations)) return withhold(action, HOOKCAGES_OWN);
  if (access === "write" && isWritableGitData(target, policy.gitFolders)) return offer(action, { git: "write" });
  const around = access === "write" ? checkoutAround(checkout, locations.home) : undefined;
  if (around && isWritableGitData(target, Object.values(claimedGitFolders(around))))
    return withhold(action, ONLY_AT_THE_TOP);
  if (
    access === "write" &&
    isRepositoryContent(target, locations) &&
    (permissions.names.covers(target) || permissions.granted(target) === "write")
  ) {
    const data = (isFolder ? [target] : [dirname(target), target]).find((path) => permissions.names.isDataFolder(path));
    return data && !languageByName(target)
      ? grant(data === target && !isFolder ? join(dirname(target), patternFor(refusal, request.event)) : data)
      : withhold(action, 'that is a protected path, which only "workspace": "full" opens');
  }
  if (access === "write" && policy.workspaceAccess === "read" && isProjectFile(target, request))
    return offer(action, { workspace: "write" });
  const login = Object.entries(LOGINS).find(([folder]) => isWithin(target, join(locations.home, folder)));
  if (login) return withhold(`read ~/${login[0]}`, byHand(login[1]));
  const objection = (path: string): string | undefined => whyNeverOffered(path, access, request);
  const why = target.includes("*") ? "a grant cannot name that" : objection(target);
  // Hooks often make sure that a folder exists, and then only read it. An empty folder runs nothing.
  const isOnlyMade =
    why &&
    isFolder &&
    !lstat(target) &&
    AGENTS_SUBFOLDER.test(relative(locations.home, target)) &&
    !whyNeverOffered(target, "read", request);
  if (isOnlyMade)
    return offer(`make the folder ${spell(target)}`, { read: [`${spell(target)}/`] }, { creates: target });
  const better = why ? undefined : wider(refusal, run, request).find((path) => !objection(path));
  const isFleeting = !better && basename(target).includes(request.event.session_id || "\0");
  if (isFleeting) return withhold(action, "its name changes with every session, so give the hook a folder of its own");
  return why ? withhold(action, why) : grant(better ?? target);
}

function byHand(grants: Grants): string {
  return `that holds your login. To give it to the hook all the same, add to its handler: "sandbox": ${JSON.stringify(grants)}`;
}

/** Whether a path is source code or the file of this event. A hook that changes one such file will change others. */
function isProjectFile(path: string, { event, locations }: SandboxRequest): boolean {
  const edited = isRecord(event.tool_input) ? event.tool_input.file_path : undefined;
  const isEdited = typeof edited === "string" && path.startsWith(realPath(resolve(locations.workspace, edited)));
  return isRepositoryContent(path, locations) && (isEdited || languageByName(path) !== undefined);
}

/** Grants that would suit a refusal better than its exact path, smallest first. */
function wider(refusal: Refusal, { refusals }: Refused, { event }: SandboxRequest): string[] {
  const { kind, target, isFolder } = refusal;
  const folder = dirname(target);
  const pattern = patternFor(refusal, event);
  const changes = pattern !== basename(target);
  if (isFolder) return changes ? [folder] : [];
  // A pattern needs a fixed prefix or a data extension, or it could match settings or code that appear there later.
  const isDistinct =
    /^\.?[^*]{2}/.test(pattern) ||
    (/\*.*\w{3}$/.test(pattern) && !SETTINGS_ENDING.test(pattern) && !languageByName(pattern));
  const patterns =
    (kind === "write" || isWithin(target, "/tmp")) && changes && isDistinct ? [`${folder}/${pattern}`] : [];
  if (kind === "write" && isHooksOwnFolder(folder, pattern)) return [folder, ...patterns];
  const isOneOfMany = refusals.filter((other) => dirname(other.target) === folder).length > 2;
  return [...patterns, ...(changes || isOneOfMany ? [folder] : [])];
}

/** A folder with anything but files like the refused one may be another program's, such as ~/.claude/projects. */
function isHooksOwnFolder(folder: string, pattern: string): boolean {
  if (DATA_FOLDER.test(folder)) return true;
  if (!PROGRAM_FOLDER.test(folder)) return false;
  return (
    !lstat(folder) || listEntries(folder).every(({ name, isFolder }) => !isFolder && wildcardAccepts(pattern, name))
  );
}

/** A file's name with `*` for what will differ on the next run. */
function patternFor({ target, isExclusive }: Refusal, event: AgentEvent): string {
  const name = basename(target);
  const [, replaced, , , , database] = WITH_COMPANIONS.exec(name) ?? [];
  const stem = replaced ?? database;
  const steady = stem ? `${stem}*` : isExclusive && !/\.(lock|pid)$/.test(name) ? name.replace(RANDOM_PART, "*") : name;
  // Real ids are long. A short one could stand anywhere in a name by chance.
  const call = String(event.tool_use_id).length > 9 ? String(event.tool_use_id) : "\0";
  const pattern = steadied(steady.replaceAll(event.session_id || "\0", "*").replaceAll(call, "*"));
  // A name such as `mode.tmp.7.1712` is a draft that is about to be renamed, so the pattern covers `mode` too.
  return pattern.replace(/\*[*\W]*\*/g, "*").replace(DRAFT_ENDING, "*");
}

function steadied(text: string): string {
  return text.replace(CHANGING_PART, (part) => (/[A-Z\d]/.test(part) ? "*" : part));
}
