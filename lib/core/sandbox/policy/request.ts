import { join } from "node:path";
import { holdsCapability } from "../../../base/system/capabilities.ts";
import { lstat } from "../../../base/system/files.ts";
import { CAP_DAC_OVERRIDE } from "../../../base/system/kernel.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { builtinNamed } from "../../config/builtins.ts";
import type { EventContext } from "../../config/context.ts";
import { type Grants, joinNetworks } from "../../config/grants.ts";
import { grantsOf, type Handler, programOf } from "../../config/handler.ts";
import { limitNetwork } from "../../config/host-entries.ts";
import { type Role, roleOf } from "../../config/role.ts";
import type { Scope } from "../../config/scopes.ts";
import { SCOPES } from "../../config/scopes.ts";
import type { AgentEvent } from "../../event/event.ts";
import type { Locations } from "../../workspace/locations.ts";
import { keyOfWorkspace, openCheckouts, temporaryFolderOf } from "../../workspace/locations.ts";
import type { Policy } from "./policy.ts";

/** One run of a hook that is about to be confined. */
export interface SandboxRequest extends EventContext {
  readonly handler: Handler;
  readonly scope: Scope;
  readonly event: AgentEvent;
  /** Set for a plugin whose code or options mention /tmp. */
  readonly namesTmp?: boolean;
  /** The paths of a plugin's modules, which it is sent and need not read. */
  readonly modules?: readonly string[];
}

/** The folders that every hook may write. User and repository hooks share none of them. */
export interface ScratchFolders {
  readonly temporary: string;
  readonly cache: string;
  readonly state: string;
  /** Where tools keep code that they will run again. No other hook shares it, as that one could run code as this. */
  readonly toolCache: string;
}

export function isUnconfined({ handler, settings }: SandboxRequest): boolean {
  return handler.sandbox === "off" || settings.backend === "off";
}

/** The handler's grants together with those the user gives to every hook. */
export function grantsFor({ handler, settings }: SandboxRequest): Required<Omit<Grants, "workspace">> {
  const [own, shared] = [grantsOf(handler), settings.grants];
  return {
    read: [...(shared.read ?? []), ...(own.read ?? [])],
    write: [...(shared.write ?? []), ...(own.write ?? [])],
    env: [...(shared.env ?? []), ...(own.env ?? [])],
    // A hook's own `false` or list narrows what every hook is given.
    network: limitNetwork(
      joinNetworks(
        own.network,
        own.network === false || (own.network && shared.network === true) ? false : shared.network,
      ),
      settings.networkLimit,
    ),
    git: own.git ?? "read",
    envFile: own.envFile ?? false,
  };
}

export function workspaceAccessFor({ handler, locations }: SandboxRequest): Policy["workspaceAccess"] {
  if (isWithin(locations.home, locations.workspace)) return "none";
  const standard = handler.type === "command" ? "write" : (builtinNamed(handler.name)?.workspace ?? "read");
  return grantsOf(handler).workspace ?? standard;
}

/** Root in a container works on a checkout that is mounted from outside, and that another user owns. */
export function isRootInAnothersWorkspace({ locations }: SandboxRequest): boolean {
  return process.getuid?.() === 0 && holdsCapability(CAP_DAC_OVERRIDE) && (lstat(locations.workspace)?.uid ?? 0) !== 0;
}

/** Whether a real path came with the repository, or can be written by its hooks. */
export function isRepositoryContent(path: string, locations: Locations): boolean {
  return openCheckouts(locations).some((folder) => isWithin(path, folder) && !isWithin(locations.home, folder));
}

export function roleIn({ event, handler }: SandboxRequest): Role {
  return roleOf({ event: event.hook_event_name, handler });
}

/** Whether a hook's answer decides on a tool call. */
export function decidesOnCalls(request: SandboxRequest): boolean {
  return roleIn(request) === "guard";
}

export function scratchFoldersFor(request: SandboxRequest): ScratchFolders {
  const { locations, sessionFolder, scope, rehearsal, handler } = request;
  const key = `${keyOfWorkspace(locations.workspace)}-${scope}`;
  const lasting = join(rehearsal ? sessionFolder : locations.stateFolder, "workspaces", key);
  const owner = [grantsFor(request), workspaceAccessFor(request), programOf(handler)];
  const own = isPackApart(request) ? packFolderName(request) : "";
  return {
    temporary: sessionFoldersFor(request).temporary,
    cache: join(lasting, "cache", own),
    state: join(lasting, "state", own),
    toolCache: join(lasting, `tools-${sha256(JSON.stringify(owner)).slice(0, 32)}`),
  };
}

/** The folder in which a pack's hooks keep their data: a plugin's own under Claude Code, or else one for this workspace. */
export function packDataFor(request: SandboxRequest): string | undefined {
  const { pack } = request.handler;
  if (!pack) return undefined;
  if (pack.data && !request.rehearsal) return pack.data;
  return join(scratchFoldersFor(request).state, isPackApart(request) ? "" : packFolderName(request));
}

/** Whether the hook is of a pack that is approved by itself, and so shares no folder with another. */
function isPackApart({ scope }: SandboxRequest): boolean {
  return SCOPES[scope].needsApproval && !SCOPES[scope].inRepository;
}

function packFolderName({ handler }: SandboxRequest): string {
  return `pack-${sha256(handler.pack?.name ?? "").slice(0, 16)}`;
}

/** A user's hook that guards, or has more than the default reach, must not run a program that a repository planted. */
export function needsTrustedPath(request: SandboxRequest): boolean {
  const { scope, handler, settings } = request;
  const granted = Object.keys({ ...settings.grants, ...grantsOf(handler) }).length > 0;
  return !SCOPES[scope].inRepository && (granted || isUnconfined(request) || decidesOnCalls(request));
}

/** The folders that last for the agent's session. User and repository hooks share none of the first three. */
export interface SessionFolders {
  readonly temporary: string;
  /** What hooks see as /tmp under bwrap, and as /dev/shm. */
  readonly tmp: string;
  readonly shm: string;
  /** Empty folders that stand for approved ones which have left the disk. */
  readonly lostFolders: string;
}

export function sessionFoldersFor(request: SandboxRequest): SessionFolders {
  const { locations, sessionFolder, scope, rehearsal } = request;
  const owner = isPackApart(request) ? packFolderName(request) : scope;
  const temporary = join(rehearsal ? sessionFolder : temporaryFolderOf(sessionFolder, locations.stateFolder), owner);
  return { temporary, tmp: `${temporary}-tmp`, shm: `${temporary}-shm`, lostFolders: join(sessionFolder, "lost") };
}
