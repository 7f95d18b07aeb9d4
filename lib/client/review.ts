import type { Grants } from "../core/config/grants.ts";
import type { HookEntry, Pack } from "../core/config/handler.ts";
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
  /** For the organisation's file, what it decides besides its hooks. */
  readonly decisions?: readonly string[];
  /** Set when it is trusted because the organisation lists its digest. */
  readonly trustedByOrganisation?: true;
  /** `allowed` is what this user alone has granted a repository's hook with `hookcage allow`, and `wanted` the refusals that are not told. */
  readonly hooks: readonly (HookEntry & {
    readonly label: string;
    readonly allowed?: Grants;
    readonly wanted?: readonly string[];
    /** `off` by its entry, or `disabled` by this user. */
    readonly switched?: "off" | "disabled";
  })[];
  readonly problems: readonly { readonly line: number; readonly column: number; readonly message: string }[];
}

export interface FileVersion {
  /** `null` for a file that is absent, or a link that leaves the workspace. */
  readonly sha256: string | null;
  readonly executable: boolean;
  /** Where the path leads, when that is through a link. */
  readonly target: string | null;
  readonly text: string | null;
}

export interface ReviewedFile extends FileVersion {
  /** Relative to the workspace. */
  readonly path: string;
  readonly size: number;
  readonly change: "new" | "changed" | "unchanged";
  readonly previous: FileVersion | null;
}

export interface ReviewedHook extends HookEntry {
  readonly label: string;
  /** The pinned files that it is seen to load. A file that is pinned for being in a hook folder may be no hook's. */
  readonly files: readonly string[];
  /** What it runs that the digest cannot cover. */
  readonly unpinned: readonly string[];
}

/**
 * `updated` has another version. `altered` has changed files but no new version, or none is known from the last
 * approval. `repinned` has more or fewer of its files pinned, and those that were pinned before are the same.
 */
export type PackageChange = "new" | "unchanged" | "updated" | "altered" | "repinned" | "dropped";

/** The pinned files of one package in `node_modules`. They are among the review's `files` too. */
export interface ReviewedPackage {
  readonly name: string;
  readonly folder: string;
  readonly change: PackageChange;
  /** As its own `package.json` states it. `null` when it is dropped. */
  readonly version: string | null;
  readonly previousVersion: string | null;
  readonly files: readonly string[];
  /** The files that have changed without a new version. */
  readonly altered: readonly string[];
  /** Its files that the previous approval pinned and this one does not. */
  readonly dropped: readonly string[];
}

/** An import of a plugin that leads to another file than at the previous approval. */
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
  /** Whether tool calls are held until it is approved or declined. */
  readonly required: boolean;
  /** The packs whose hooks are among `hooks`, each with the other repositories in which that same content is approved. */
  readonly packs: readonly { readonly name: string; readonly folder: string; readonly approvedIn: readonly string[] }[];
  readonly hooks: readonly ReviewedHook[];
  readonly problems: readonly { readonly line: number; readonly column: number; readonly message: string }[];
  readonly files: readonly ReviewedFile[];
  /** Files that the previous approval pinned and this one does not. */
  readonly dropped: readonly string[];
  readonly packages: readonly ReviewedPackage[];
  readonly redirects: readonly Redirect[];
  /** Why this version cannot be approved. Each message has a cause and the next command. */
  readonly unapprovable: readonly string[];
}
