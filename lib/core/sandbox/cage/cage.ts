// Everything the sandbox is told about a run. The sandbox knows nothing of hook files, approvals or agents.

import type { Whereabouts } from "../../workspace/programs.ts";
import type { ProtectedNames } from "./permissions.ts";
import type { Policy } from "./policy.ts";

export interface Cage {
  readonly policy: Policy;
  readonly protectedNames: ProtectedNames;
  /** The hook's working folder. */
  readonly cwd: string;
  /** For a hook that needs approval: the approved code, which it sees in place of the files on disk. */
  readonly approved?: ApprovedPaths;
  /** For a check that needs approval: the file recording its edits to other hooks' code, and a test for that code. */
  readonly ownEdits?: { readonly record: string; readonly isAnothers: (path: string) => boolean };
  readonly backends: BackendChoice;
  readonly isSupervised: boolean;
  /** Whether this run may leave reads to the kernel, as far as the backend can. Their refusals then go unseen. */
  readonly mayGoUnwatched: boolean;
  /** Whether a hook run by root keeps CAP_DAC_OVERRIDE, and so can read files whatever their modes. */
  readonly overridesModes: boolean;
  /** Whether the hook has an `env` grant, which could pass a variable such as LD_PRELOAD. */
  readonly hasGrantedVariables: boolean;
  /** Whether the hook has the `helpers` grant, and so may signal the helpers that earlier runs have left. */
  readonly hasHelpers: boolean;
  /** In a trial, every change outside the private folders seems to work, and none reaches the disk. */
  readonly isTrial: boolean;
  readonly folders: {
    /** The hook's state folders. Cleaning up after a run never removes files that were already there. */
    readonly state: readonly string[];
    /** What the hook sees as /tmp. */
    readonly tmp: string;
    /** Holds the empty stand-ins for virtual folders. The hook can read it but not change it. */
    readonly empty: string;
    /** Where supervisors list the listeners and helpers of this hook's file. No hook can reach it. */
    readonly listeners: string;
  };
}

/** The calls that a run leaves to the kernel. "looks" only ask about a file, as `stat` does. "reads" adds opening it. */
export type LeftToKernel = "looks" | "reads";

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
  /** Leaves out the many files of a large pack, which `moreNamesIn` leads to. */
  all(): Iterable<readonly [checkout: string, path: string, approved: ApprovedPath]>;
  moreNamesIn(folder: string): string[];
  at(path: string): ApprovedPath | undefined;
  /** @throws HookcageError when neither the disk nor the trust store has the approved bytes. */
  bytesOf(path: string): Buffer;
  /** Whether a path that is not pinned must look absent to the hook. The path need not exist. */
  isUnapproved(path: string): boolean;
  mayContainUnapproved(folder: string): boolean;
  /** Whether a path is the bytecode of a pinned Python file. Hiding it is harmless: Python reads the source. */
  isMereCache(path: string): boolean;
}
