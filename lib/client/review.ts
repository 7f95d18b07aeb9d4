import type { Grants } from "../core/config/grants.ts";
import type { AgentHandler, HookEntry, Pack } from "../core/config/handler.ts";
import type { Scope } from "../core/config/scopes.ts";

export type SourceState = "always" | "absent" | "untrusted" | "trusted" | "changed" | "invalid";

export interface ListedSource {
  readonly scope: Scope;
  readonly path: string;
  readonly state: SourceState;
  readonly sha256: string | null;
  /** What `trust --digest` would take. `null` for the user's file, and where there is nothing to approve. */
  readonly digest: string | null;
  readonly error: string | null;
  /** The files that differ from the last approved version, the hook file included, relative to the workspace. */
  readonly changed: readonly string[];
  /** Why `trust` would refuse this version. Each message has a cause and the next command. */
  readonly unapprovable: readonly string[];
  /** For the organisation's file, its settings other than hooks. */
  readonly decisions?: readonly string[];
  /** Set when the file is trusted because the organisation lists its digest. */
  readonly trustedByOrganisation?: true;
  readonly hooks: readonly (HookEntry & {
    readonly label: string;
    /** What this user alone has granted a repository's or a pack's hook with `hookcage allow`. */
    readonly allowed?: Grants;
    /** Set if this user alone lets the hook approve and rewrite calls. */
    readonly canApprove?: true;
    /** The refusals that are no longer reported to this user, until `hookcage allow --reset`. */
    readonly wanted?: readonly string[];
    /** `off` if the hook file switches the hook off, `disabled` if this user did. */
    readonly switched?: "off" | "disabled";
  })[];
  readonly problems: readonly { readonly line: number; readonly column: number; readonly message: string }[];
}

export interface FileVersion {
  /** `null` for a file that is absent, or a link that leaves the workspace. */
  readonly sha256: string | null;
  readonly executable: boolean;
  /** The path's target, if the path goes through a link. */
  readonly target: string | null;
  readonly text: string | null;
}

export interface ReviewedFile extends FileVersion {
  /** Relative to the workspace. */
  readonly path: string;
  readonly size: number;
  readonly change: "new" | "changed" | "unchanged";
  /** `started` if a hook's command names the file. `unused` for a pack's file that no hook's code mentions. */
  readonly use: "started" | "loaded" | "unused";
  readonly previous: FileVersion | null;
}

export interface ReviewedHook extends HookEntry {
  readonly label: string;
  /** The pinned files that the hook is seen to load. A file pinned for being in a hook folder may belong to no hook. */
  readonly files: readonly string[];
  /** What the hook runs that the digest cannot cover. */
  readonly unpinned: readonly string[];
}

/**
 * How a package differs from the last approval.
 * - `updated`: its version changed.
 * - `altered`: its files changed, but its version did not, or the previous version is unknown.
 * - `repinned`: more or fewer of its files are pinned, and none of the previously pinned files changed.
 */
export type PackageChange = "new" | "unchanged" | "updated" | "altered" | "repinned" | "dropped";

/** The pinned files of one package in `node_modules`. They are among the review's `files` too. */
export interface ReviewedPackage {
  readonly name: string;
  readonly folder: string;
  readonly change: PackageChange;
  /** The version in the package's `package.json`. `null` when the package is dropped. */
  readonly version: string | null;
  readonly previousVersion: string | null;
  readonly files: readonly string[];
  /** The files that have changed without a new version. */
  readonly altered: readonly string[];
  /** The package's files that only the previous approval pinned. */
  readonly dropped: readonly string[];
}

/** An import in a plugin that resolves to a different file than at the previous approval. */
export interface Redirect {
  readonly importer: string;
  readonly specifier: string;
  readonly from: string;
  readonly to: string;
}

/** A repository's hook file, laid out for approval. Its texts are the repository's: make them safe before display. */
export interface Review {
  readonly path: string;
  readonly repository: string;
  readonly state: SourceState;
  /** Whether exactly this digest is approved already. */
  readonly approved: boolean;
  /** The other repositories, such as clones, in which the user has approved exactly this digest. */
  readonly approvedIn: readonly string[];
  readonly digest: string;
  /** `null` when the file is gone, so that the version to approve is "no hooks". */
  readonly text: string | null;
  /** The approval this one is compared with. */
  readonly previous: {
    readonly digest: string;
    readonly approvedAt: string;
    readonly text: string | null;
    readonly packs?: readonly Pack[];
  } | null;
  /** Whether tool calls are held until this version is approved or declined. */
  readonly required: boolean;
  /** The packs that contribute to `hooks`. `approvedIn` lists other repositories that approved the same content. */
  readonly packs: readonly { readonly name: string; readonly folder: string; readonly approvedIn: readonly string[] }[];
  readonly hooks: readonly ReviewedHook[];
  readonly problems: readonly { readonly line: number; readonly column: number; readonly message: string }[];
  readonly files: readonly ReviewedFile[];
  /** Files that the previous approval pinned and this one does not. */
  readonly dropped: readonly string[];
  readonly packages: readonly ReviewedPackage[];
  readonly redirects: readonly Redirect[];
  /** The `prompt`, `agent`, `http` and `mcp_tool` handlers, which Claude Code runs itself, outside the sandbox. */
  readonly agentHandlers: readonly AgentHandler[];
  /** The paths of the Claude Code mods, which run inside Claude Code with all of the user's rights. */
  readonly mods: readonly string[];
  /** Why this version cannot be approved. Each message has a cause and the next command. */
  readonly unapprovable: readonly string[];
}
