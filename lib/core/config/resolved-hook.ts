// Decides, once, everything that depends on a hook's scope. Later code reads the result as plain data.

import { isWithin } from "../../base/system/paths.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { limitNetwork } from "../sandbox/network/host-entries.ts";
import type { Locations } from "../workspace/locations.ts";
import { builtinNamed } from "./builtins.ts";
import type { EventContext } from "./context.ts";
import type { Grants, WorkspaceGrant } from "./grants.ts";
import { joinNetworks } from "./grants.ts";
import type { Handler, HookEntry } from "./handler.ts";
import { grantsOf, isGuard, labelOf } from "./handler.ts";
import type { Scope } from "./scopes.ts";
import { SCOPES } from "./scopes.ts";
import type { Settings } from "./settings.ts";
import { DEFAULT_SETTINGS } from "./settings.ts";
import type { Source } from "./source.ts";
import { LOCAL_FILE } from "./sources.ts";

/** A guard decides on tool calls. A check is any other command without grants; it reads project code from the disk. */
export type Role = "guard" | "check" | "other";

/** All the grants that apply to a hook. */
export type Reach = Required<Omit<Grants, "workspace" | "sockets" | "helpers">> & Pick<Grants, "sockets" | "helpers">;

/** A hook with its origin, the user's settings and choices, and the organisation's limits applied. */
export interface ResolvedHook extends HookEntry {
  readonly scope: Scope;
  /** The path of its hook file. */
  readonly file: string;
  /** How messages and the audit log name it. */
  readonly label: string;
  /** Whether it came with a clone, so that its code lies in the workspace. */
  readonly inRepository: boolean;
  readonly isOrganisations: boolean;
  /** The name used for the private folders of the hook's file or pack. */
  readonly folderName: string;
  readonly role: Role;
  /** Whether its approval or rewrite of a tool call counts. */
  readonly approvesCalls: boolean;
  /** Whether it is a built-in that only decides, and so needs no process. */
  readonly runsInProcess: boolean;
  /** How the hook is confined. `isUnknown` is set while the user file, which might be stricter, is unusable. */
  readonly sandbox: Pick<Settings, "backend" | "landlockAbi" | "supervisor" | "networkLimit"> & {
    readonly isUnknown?: boolean;
  };
  readonly grants: Reach;
  readonly workspaceAccess: WorkspaceGrant | "none";
  /** Whether to remove the workspace's folders from the hook's `PATH`, so that a repository cannot plant a program. */
  readonly needsTrustedPath: boolean;
  /** Set when it is switched off. `name` is what `hookcage enable` takes. */
  readonly off?: { readonly by: "its entry" | "you"; readonly name: string };
}

export type FileOfHook = Pick<Source, "scope" | "path" | "name" | "native">;
export type HookSurroundings = Pick<EventContext, "locations" | "settings" | "settingsUnknown">;

export function resolveHook(entry: HookEntry, source: FileOfHook, surroundings: HookSurroundings): ResolvedHook {
  const { event, matcher, handler, line, column } = entry;
  const { inRepository, overrulesUser } = SCOPES[source.scope];
  // No setting of the user's loosens the organisation's hooks, or keeps them from running.
  const { settings, settingsUnknown } = overrulesUser
    ? { settings: DEFAULT_SETTINGS, settingsUnknown: false }
    : surroundings;
  const { landlockAbi, supervisor, networkLimit } = settings;
  const backend = handler.sandbox === "off" ? "off" : settings.backend;
  const grants = reachOfGrants(grantsOf(handler), settings);
  const role = roleOf(entry, grants);
  const hasGrants = Object.keys({ ...settings.grants, ...grantsOf(handler) }).length > 0;
  return {
    ...{ event, matcher, handler, line, column },
    scope: source.scope,
    file: source.path,
    label: labelOf(handler),
    inRepository,
    isOrganisations: overrulesUser,
    folderName: folderNameOf(handler, source),
    role,
    approvesCalls: handler.canApprove === true && !handler.async && !settings.forbidsApproving,
    runsInProcess:
      handler.type === "plugin" && builtinNamed(handler.name)?.inProcessFor.includes(source.scope) === true,
    sandbox: { backend, landlockAbi, supervisor, networkLimit, isUnknown: settingsUnknown },
    grants,
    workspaceAccess: workspaceAccessOf(handler, surroundings.locations),
    needsTrustedPath: !inRepository && (hasGrants || backend === "off" || role === "guard"),
  };
}

/** Names a hook's private folders: the scope for its main hook file, and a unique name for other files and packs. */
export function folderNameOf({ pack }: Handler, { scope, name, native }: FileOfHook): string {
  const isMainFile = !pack && !native && name !== LOCAL_FILE;
  return isMainFile ? scope : `${scope}-${sha256(JSON.stringify([name, pack?.name])).slice(0, 12)}`;
}

function reachOfGrants(own: Grants, { grants: shared, networkLimit }: Settings): Reach {
  // A hook's own `false` cancels the shared network grant, and its own list of hosts narrows a shared `true`.
  const isNarrowed = own.network === false || (own.network && shared.network === true);
  return {
    read: [...(shared.read ?? []), ...(own.read ?? [])],
    write: [...(shared.write ?? []), ...(own.write ?? [])],
    env: [...(shared.env ?? []), ...(own.env ?? [])],
    network: limitNetwork(joinNetworks(own.network, isNarrowed ? false : shared.network), networkLimit),
    git: own.git ?? "read",
    envFile: own.envFile ?? false,
    // A socket could lead to a proxy, and so past the organisation's cap.
    sockets: (networkLimit ?? true) === true ? own.sockets : undefined,
    helpers: own.helpers,
  };
}

function workspaceAccessOf(handler: Handler, { home, workspace }: Locations): ResolvedHook["workspaceAccess"] {
  if (isWithin(home, workspace)) return "none";
  const standard = handler.type === "command" ? "write" : (builtinNamed(handler.name)?.workspace ?? "read");
  return grantsOf(handler).workspace ?? standard;
}

function roleOf({ event, handler }: HookEntry, grants: Reach): Role {
  const { read, write, env, sockets = [], network, git, envFile, helpers } = grants;
  if (isGuard({ event, handler }) || handler.canApprove) return "guard";
  const isPlugin = handler.type === "plugin" && handler.path !== undefined;
  const hasFullAccess = handler.sandbox === "off" || grantsOf(handler).workspace === "full";
  const hasGrants =
    [read, write, env, sockets].flat().length > 0 || network !== false || git === "write" || envFile || helpers;
  return isPlugin || hasFullAccess || hasGrants ? "other" : "check";
}
