// All that the sandbox is told about a run. It knows nothing of hook files, approvals or agents.

import type { Whereabouts } from "../../workspace/programs.ts";
import type { ProtectedNames } from "./permissions.ts";
import type { Policy } from "./policy.ts";

export interface Cage {
  readonly policy: Policy;
  readonly protectedNames: ProtectedNames;
  /** Where the hook starts. */
  readonly cwd: string;
  /** For a hook that needs approval, the code that it sees in place of the disk's. */
  readonly approved?: ApprovedPaths;
  /** For a check that needs approval: where its changes to other hooks' code are remembered, and which paths those are. */
  readonly ownEdits?: { readonly record: string; readonly isAnothers: (path: string) => boolean };
  readonly backends: BackendChoice;
  readonly isSupervised: boolean;
  /** Whether root keeps its right to read files whatever their modes say. */
  readonly overridesModes: boolean;
  /** Whether the policy's environment has a variable that was granted by name, which could be LD_PRELOAD. */
  readonly hasGrantedVariables: boolean;
  /** In a trial, every change outside the private folders seems to work, and none reaches the disk. */
  readonly isTrial: boolean;
  readonly folders: {
    /** The private folder whose older files are never removed. */
    readonly state: string;
    /** What the hook sees as /tmp. */
    readonly tmp: string;
    /** A folder that the hook can read and not change. */
    readonly empty: string;
    /** A folder that no hook can reach. */
    readonly session: string;
  };
}

export interface BackendChoice {
  readonly wanted: "auto" | "landlock" | "bwrap";
  /** The user's cap on Landlock's ABI. */
  readonly landlockAbi?: number;
  /** Where to look for bwrap, and to remember that it is broken. */
  readonly whereabouts: Whereabouts;
}

/** What runs in a cage. */
export interface Program {
  readonly argv: readonly string[];
  readonly event: Uint8Array;
  /** For a plugin, the job that its process loads. */
  readonly plugin?: Uint8Array;
  readonly timeoutMs: number;
}

/** What was approved at one path. With neither a hash nor a target, the path was approved as absent or as a folder. */
export interface ApprovedPath {
  readonly sha256: string | null;
  readonly executable: boolean;
  /** For a link, the absolute path that it led to. */
  readonly target: string | null;
}

/** The approved code of one hook. Every path is absolute and real. */
export interface ApprovedPaths {
  all(): Iterable<readonly [checkout: string, path: string, approved: ApprovedPath]>;
  at(path: string): ApprovedPath | undefined;
  /** @throws HookcageError when neither the disk nor the trust store has them. */
  bytesOf(path: string): Buffer;
  /** Whether a file that is not pinned must look absent. It need not exist. */
  isUnapproved(path: string): boolean;
  mayContainUnapproved(folder: string): boolean;
  /** Whether the hook loses nothing if it is not shown that file, because Python then reads the source. */
  isMereCache(path: string): boolean;
}
