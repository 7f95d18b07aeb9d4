import { join } from "node:path";
import type { Environment } from "../../../base/system/environment.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { builtinNamed } from "../../config/builtins.ts";
import { type Grants, grantsOf, type Handler } from "../../config/handler.ts";
import type { Scope } from "../../config/scopes.ts";
import type { Settings } from "../../config/settings.ts";
import type { AgentEvent } from "../../event/event.ts";
import type { Locations } from "../../workspace/locations.ts";
import type { Policy } from "./policy.ts";

/** What is the same for every hook of one event. */
export interface Surroundings {
  readonly locations: Locations;
  readonly sessionFolder: string;
  readonly settings: Settings;
  /** Our own environment, from which a hook gets very little. */
  readonly environment: Environment;
  /** A variable in which this host's hooks expect the workspace's path, besides the usual two. */
  readonly projectVariable?: string;
  /** Set for a test case: its event opens no transcript, and hooks get none of the folders that real runs use. */
  readonly rehearsal?: true;
}

/** One run of a hook that is about to be confined. */
export interface SandboxRequest extends Surroundings {
  readonly handler: Handler;
  readonly scope: Scope;
  readonly event: AgentEvent;
}

/** The folders that every hook may write. User and repository hooks share none of them. */
export interface ScratchFolders {
  readonly temporary: string;
  readonly cache: string;
  readonly state: string;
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
    network: own.network ?? shared.network ?? false,
    envFile: own.envFile ?? false,
  };
}

export function workspaceAccessFor({ handler, locations }: SandboxRequest): Policy["workspaceAccess"] {
  if (isWithin(locations.home, locations.workspace)) return "none";
  const standard = handler.type === "command" ? "write" : (builtinNamed(handler.name)?.workspace ?? "read");
  return grantsOf(handler).workspace ?? standard;
}

/** Whether a real path came with the repository, or can be written by its hooks. */
export function isRepositoryContent(path: string, { workspace, home }: Locations): boolean {
  return isWithin(path, workspace) && !isWithin(home, workspace);
}

export function scratchFoldersFor({ locations, sessionFolder, scope, rehearsal }: SandboxRequest): ScratchFolders {
  const key = `${sha256(locations.workspace).slice(0, 16)}-${scope}`;
  const lasting = join(rehearsal ? sessionFolder : locations.stateFolder, "workspaces", key);
  return { temporary: join(sessionFolder, `tmp-${key}`), cache: join(lasting, "cache"), state: join(lasting, "state") };
}

export function gitIdentityFileFor({ sessionFolder }: SandboxRequest): string {
  return join(sessionFolder, "gitconfig");
}
