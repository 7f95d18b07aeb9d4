import { dirname } from "node:path";
import type { FolderEntry } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Link } from "../../../base/system/trace.ts";
import { isBackendPath } from "./system-paths.ts";

export type Access = "none" | "read" | "write";

/** Sets the access to a real path and everything beneath it, unless a deeper rule says otherwise. */
export interface PathRule {
  readonly path: string;
  readonly access: Access;
  /** A rule on a link or an absent path keeps that name from being replaced or created. */
  readonly kind: "folder" | "file" | "link" | "absent";
}

/** A stand-in for a shared folder such as /tmp: what the hook calls `path` is `real` on the disk. */
export interface PrivateFolder {
  readonly path: string;
  readonly real: string;
  /** Whether a path inside the folder is granted, and so means the real file instead of the stand-in's. */
  readonly keeps?: (path: string) => boolean;
}

/** The stand-in that holds a path in place of the real folder, if any does. */
export function standInFor(path: string, privateFolders: readonly PrivateFolder[]): PrivateFolder | undefined {
  const folder = privateFolders.find((candidate) => isWithin(path, candidate.path));
  return folder && folder.real !== folder.path && !folder.keeps?.(path) ? folder : undefined;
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
  /** Matches the leading part of a cache path that names one entry. An entry is copied whole. */
  readonly entry: RegExp;
}

/** What one run of a hook may do, independent of how that is enforced. */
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
  /** A Claude Code plugin's data folder. Nothing inside it is protected, even where it lies in the workspace. */
  readonly pluginData?: string;
  /** The shared folders for which the hook gets a stand-in. The first that contains a path applies. */
  readonly privateFolders: readonly PrivateFolder[];
  /** The hook's `write` grants, as real paths. */
  readonly writeGrants: readonly string[];
  /** Hidden files, each with the text that the hook reads in its place. */
  readonly servedTexts: ReadonlyMap<string, string>;
  /** The `servedTexts` that are meant for one tool. To any other program, they count as refused. */
  readonly cleanedSettings: readonly string[];
  /** Whether the hook is a check, which may run the project's unapproved code. */
  readonly isCheck: boolean;
  /** Whether a real path is a secret file outside the workspace but in its checkout. The rules may allow reading it. */
  readonly isNeighboursSecret: (path: string) => boolean;
  /** Whether only the supervisor can rightly answer some read in the workspace or the grants. */
  readonly needsWatching: boolean;
  /** Whether a checkout, the home folder or a write grant is / or lies in /usr or /lib*. */
  readonly hasRulesInSystem: boolean;
  /** The write grants that the hook may create or remove while it runs: absent paths, files and patterns. */
  readonly creatablePaths: readonly string[];
  /** Where the workspace's git data is, and whether the hook may stage, commit and stash there. */
  readonly gitFolders: readonly string[];
  readonly writesGit: boolean;
  readonly caches: readonly PackageCache[];
  /** `true` for all of the network, `false` for none, or a list of hosts. */
  readonly network: boolean | readonly string[];
  readonly proxies: Proxies;
  /** The other programs' Unix sockets that the hook may connect to, as real paths. */
  readonly sockets: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
}

/** Lists a folder. Planning for a backend needs nothing else from the disk, so passing this in keeps it pure. */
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

/** Whether a path is a checkout or a folder above one. */
export function containsCheckout(path: string, { checkouts }: Policy): boolean {
  return checkouts.some((folder) => isWithin(folder, path));
}

const RESOLVER_TEXTS = new Map([
  ["/etc/resolv.conf", "nameserver 127.0.0.1\nsearch .\noptions use-vc attempts:1\n"],
  ["/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"],
]);

/** The texts that stand in for the resolver's settings files, so that the hook sends DNS queries to hookcage over TCP. */
export function resolverTexts(network: Policy["network"]): ReadonlyMap<string, string> | undefined {
  return network === true ? undefined : RESOLVER_TEXTS;
}

/** The rules that hide something inside a folder that the hook may read. */
export function hidingRules(rules: readonly PathRule[]): PathRule[] {
  const index = indexRules(rules);
  return rules.filter(
    ({ path, access }) => access === "none" && !isBackendPath(path) && accessAt(index, dirname(path)) !== "none",
  );
}
