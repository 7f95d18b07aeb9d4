import { basename, join } from "node:path";
import { sha256 } from "../../base/system/sha256.ts";

/** Every entry of the state folder except rotated logs. Only modules in lib/core/state build paths to these entries. */
const ENTRIES = {
  // Lasting data, which every later release must be able to read.
  /** A folder for each repository, with its approvals, copies of pinned files and declines. */
  approvals: "trust",
  /** A file for each repository and for the user, with what `allow` has decided. */
  personalChoices: "allowed",
  switches: "switches.json",
  log: "audit.jsonl",
  /** Agents' settings as they were before `import`. */
  backups: "backups",
  /** A folder for each workspace and hook file, with the state and caches of that file's hooks. */
  hookFolders: "workspaces",

  // Disposable data, which can be deleted at any time.
  sessions: "sessions",
  /** The temporary folders of each session's hooks. */
  temporary: "tmp",
  /** The refusals that wait for `allow`. */
  refusals: "refused",
  /** The notices that wait for a workspace's next event. */
  notices: "notices",
  /** A digest of each file's hooks that run outside hookcage, as the user was last told of them. */
  outsideHooks: "outside",
  /** A folder for each resident engine, with its socket. */
  engines: "engines",
  /** Which of Claude Code's hooks each session has handed to hookcage. */
  takeovers: "takeovers",
  bwrapVersion: "bwrap",
  bwrapFailure: "bwrap-unusable",
  /** The name prefix of the folders in which `doctor` tries the sandbox. */
  doctor: "doctor-",
} as const;

export function statePath(stateFolder: string, entry: keyof typeof ENTRIES, name = ""): string {
  return join(stateFolder, ENTRIES[entry], name);
}

/** Where the hooks of one hook file keep their state and caches for one workspace. */
export function lastingFolderOf(stateFolder: string, workspace: string, folderName: string): string {
  return statePath(stateFolder, "hookFolders", `${sha256(workspace).slice(0, 16)}-${folderName}`);
}

/** Where a session's hooks keep temporary files. The name is short because a socket's path has only 107 bytes. */
export function temporaryFolderOf(sessionFolder: string, stateFolder: string): string {
  return statePath(stateFolder, "temporary", basename(sessionFolder).slice(0, 10));
}

/** The two folders in which one plugin keeps its typed state. No other hook can reach them. */
export interface Stores {
  readonly session: string;
  readonly workspace: string;
}

/** The variables that tell a plugin's process where its stores are. */
export const STORE_VARIABLES: Stores = { session: "HOOKCAGE_SESSION_STORE", workspace: "HOOKCAGE_WORKSPACE_STORE" };
