import type { Hook } from "../core/config/handler.ts";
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
  /** The pinned files that differ from the approval. */
  readonly changed: readonly string[];
  readonly hooks: readonly (Hook & { readonly label: string })[];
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

export interface ReviewedHook extends Hook {
  readonly label: string;
  /** The pinned files it rests on. */
  readonly files: readonly string[];
  /** What it runs that the digest cannot cover. */
  readonly unpinned: readonly string[];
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
  readonly previous: { readonly digest: string; readonly approvedAt: string; readonly text: string | null } | null;
  readonly hooks: readonly ReviewedHook[];
  readonly problems: readonly { readonly line: number; readonly column: number; readonly message: string }[];
  readonly files: readonly ReviewedFile[];
  /** Files that the previous approval pinned and this one does not. */
  readonly dropped: readonly string[];
}
