import { basename, dirname, join, relative } from "node:path";
import { expandPath } from "../../../base/system/paths.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import type { EventContext } from "../../config/context.ts";
import { programOf } from "../../config/handler.ts";
import type { ResolvedHook } from "../../config/resolved-hook.ts";
import type { AgentEvent } from "../../event/event.ts";
import { lastingFolderOf, type Stores, temporaryFolderOf } from "../../state/layout.ts";

/** One hook at one event, from which its cage is worked out. */
export interface SandboxRequest extends EventContext {
  readonly hook: ResolvedHook;
  readonly event: AgentEvent;
  /** The paths of a plugin's modules. The plugin's process is sent their text, and need not read them. */
  readonly modules?: readonly string[];
  /** Set for a plugin that keeps typed state. */
  readonly hasStores?: boolean;
}

/** The folders that a hook may write. Hooks share them only with the other hooks of their file. */
export interface PrivateFolders {
  readonly temporary: string;
  /** What the hook sees as /tmp and as /dev/shm. */
  readonly tmp: string;
  readonly shm: string;
  readonly cache: string;
  readonly state: string;
  /** Where tools cache code. Each program and set of grants has its own, so no hook can plant code for another. */
  readonly toolCache: string;
}

export function isUnconfined({ hook }: Pick<SandboxRequest, "hook">): boolean {
  return hook.sandbox.backend === "off";
}

export function privateFoldersFor({ hook, locations, sessionFolder, isTest }: SandboxRequest): PrivateFolders {
  const { stateFolder, workspace } = locations;
  const lasting = lastingFolderOf(isTest ? sessionFolder : stateFolder, workspace, hook.folderName);
  const temporary = join(isTest ? sessionFolder : temporaryFolderOf(sessionFolder, stateFolder), hook.folderName);
  const program = sha256(JSON.stringify([hook.grants, hook.workspaceAccess, programOf(hook.handler)]));
  return {
    temporary,
    tmp: `${temporary}-tmp`,
    shm: `${temporary}-shm`,
    cache: join(lasting, "cache"),
    state: join(lasting, "state"),
    toolCache: join(lasting, `tools-${program.slice(0, 32)}`),
  };
}

/** A plugin's stores. They are named after its file alone, so that they outlast edits and serve all of its events. */
export function storesFor(request: SandboxRequest): Stores | undefined {
  const { hook, locations, sessionFolder, hasStores } = request;
  const { handler } = hook;
  if (!hasStores || handler.type !== "plugin" || handler.path === undefined) return undefined;
  const base = hook.inRepository ? locations.workspace : dirname(hook.file);
  const file = relative(base, expandPath(handler.pack?.path ?? handler.path, base, locations.home));
  const name = `${basename(file).slice(0, 40)}-${sha256(file).slice(0, 16)}`;
  return {
    session: join(sessionFolder, "stores", hook.folderName, name),
    workspace: join(dirname(privateFoldersFor(request).state), "stores", name),
  };
}

/** Where supervisors list the listeners and helpers of a hook's file. It lies beside that file's state. */
export function listenersFolderFor(request: SandboxRequest): string {
  return join(dirname(privateFoldersFor(request).state), "listeners");
}

/** Holds empty stand-ins for virtual folders, such as approved folders that were deleted. Hooks can only read it. */
export function emptyFoldersFor({ sessionFolder }: SandboxRequest): string {
  return join(sessionFolder, "lost");
}

/** The data folder of a pack's hooks: a Claude Code plugin's own data folder, or else the pack's state folder. */
export function packDataFor(request: SandboxRequest): string | undefined {
  const { pack } = request.hook.handler;
  return pack && ((!request.isTest && pack.data) || privateFoldersFor(request).state);
}
