import { dirname } from "node:path";
import type { FolderEntry } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Link } from "../../../base/system/trace.ts";

export type Access = "none" | "read" | "write";

/** Sets the access to a real path and all beneath it, until a deeper rule says otherwise. */
export interface PathRule {
  readonly path: string;
  readonly access: Access;
  /** A rule on a link or an absent path keeps that name from being replaced or created. */
  readonly kind: "folder" | "file" | "link" | "absent";
}

/** What the hook calls `path` is `real` to us. */
export interface PrivateFolder {
  readonly path: string;
  readonly real: string;
  /** Whether a path in there is the real one after all, because it is granted. */
  readonly keeps?: (path: string) => boolean;
}

/** The user's proxies, as addresses that may hold a password. */
export interface Proxies {
  readonly http: string | undefined;
  readonly https: string | undefined;
  /** The value of `no_proxy`. */
  readonly exempt: string;
}

/** A package manager's cache: the hook's own, and the user's, from which entries are copied as they are needed. */
export interface PackageCache {
  readonly own: string;
  readonly users: string;
  /** Matches the start of a path in the cache that is copied as one. */
  readonly entry: RegExp;
}

/** What one run of a hook may do, in terms that say nothing of how it is enforced. */
export interface Policy {
  readonly home: string;
  readonly workspace: string;
  /** The workspace and the open worktrees, to each of which `workspaceAccess` applies. */
  readonly checkouts: readonly string[];
  readonly workspaceAccess: "none" | "read" | "write" | "full";
  /** Parents before children. A path that no rule covers has no access. */
  readonly rules: readonly PathRule[];
  /** The links on the way to the rules' paths, such as /bin to usr/bin. */
  readonly links: readonly Link[];
  /** The folders of a hook's own scripts. Bun and Python list a folder before they load anything from it. */
  readonly listable: readonly string[];
  /** The hook's private folders, which the kernel itself lets it write. */
  readonly scratch: readonly string[];
  /** Shared folders for which it gets one of its own. The first that holds a path counts. */
  readonly privateFolders: readonly PrivateFolder[];
  /** Its `write` grants, as real paths. */
  readonly writeGrants: readonly string[];
  /** Hidden files, each with the text that the hook reads in its place. */
  readonly servedTexts: ReadonlyMap<string, string>;
  /** Whether a real path that the rules would let it read is a secret of the checkout around its workspace. */
  readonly isNeighboursSecret: (path: string) => boolean;
  /** Whether its workspace, its home or a write grant lies among the system's programs and libraries. */
  readonly hasRulesInSystem: boolean;
  /** The write grants that may come and go while it runs: those that are absent, files and patterns. */
  readonly creatablePaths: readonly string[];
  /** Where the workspace's git data is, and whether the hook may stage, commit and stash there. */
  readonly gitFolders: readonly string[];
  readonly writesGit: boolean;
  readonly caches: readonly PackageCache[];
  /** All of it, none, or a list of hosts. */
  readonly network: boolean | readonly string[];
  readonly proxies: Proxies;
  readonly environment: Readonly<Record<string, string>>;
}

/** All that planning for a backend needs from the file system, which keeps those plans pure. */
export type ListFolder = (path: string) => readonly FolderEntry[];

const RANK: Readonly<Record<Access, number>> = { none: 0, read: 1, write: 2 };

export function exceeds(access: Access, other: Access): boolean {
  return RANK[access] > RANK[other];
}

export function accessAt(rules: ReadonlyMap<string, PathRule>, path: string): Access {
  for (let folder = path; ; folder = dirname(folder)) {
    const rule = rules.get(folder);
    if (rule) return rule.access;
    if (folder.length <= 1) return "none";
  }
}

export function indexRules(rules: readonly PathRule[]): Map<string, PathRule> {
  return new Map(rules.map((rule) => [rule.path, rule]));
}

export function isWritable(access: Policy["workspaceAccess"]): boolean {
  return access === "write" || access === "full";
}

export function isScratch(path: string, { scratch }: Policy): boolean {
  return scratch.some((folder) => isWithin(path, folder));
}

/** Whether the workspace or a grant is mounted inside the hook's private /tmp. */
export function hasMountsInTmp({ privateFolders }: Policy): boolean {
  return privateFolders.some(({ path, real }) => path === real);
}

export function isInCheckout(path: string, { checkouts }: Policy): boolean {
  return checkouts.some((folder) => isWithin(path, folder));
}

/** Whether it is a checkout or a folder above one. */
export function containsCheckout(path: string, { checkouts }: Policy): boolean {
  return checkouts.some((folder) => isWithin(folder, path));
}

/** What a hook reads in place of the resolver's settings, so that it asks hookcage for names, over TCP. */
export function resolverText(path: string, network: Policy["network"]): string | undefined {
  if (network === true) return undefined;
  if (path === "/etc/resolv.conf") return "nameserver 127.0.0.1\nsearch .\noptions use-vc attempts:1\n";
  return path === "/etc/hosts" ? "127.0.0.1 localhost\n::1 localhost\n" : undefined;
}
