import {
  LANDLOCK_ACCESS_FS_EXECUTE,
  LANDLOCK_ACCESS_FS_IOCTL_DEV,
  LANDLOCK_ACCESS_FS_MAKE_BLOCK,
  LANDLOCK_ACCESS_FS_MAKE_CHAR,
  LANDLOCK_ACCESS_FS_READ_DIR,
  LANDLOCK_ACCESS_FS_READ_FILE,
  LANDLOCK_ACCESS_FS_TRUNCATE,
  LANDLOCK_ACCESS_FS_WRITE_FILE,
  LANDLOCK_ACCESS_NET_BIND_TCP,
  LANDLOCK_ACCESS_NET_CONNECT_TCP,
  LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET,
  LANDLOCK_SCOPE_SIGNAL,
} from "../../../base/system/kernel.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { LandlockRule, Ruleset } from "../../../base/system/restrict.ts";
import { FILE_RIGHTS } from "../../../base/system/restrict.ts";
import type { Abi } from "../cage/landlock-abi.ts";
import { type Access, exceeds, type ListFolder, type PathRule, type Policy } from "../cage/policy.ts";

const TCP_BIND_AND_CONNECT = LANDLOCK_ACCESS_NET_BIND_TCP | LANDLOCK_ACCESS_NET_CONNECT_TCP;
const ABSTRACT_SOCKETS_AND_SIGNALS = LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | LANDLOCK_SCOPE_SIGNAL;
const READ = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
const NEVER = LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_IOCTL_DEV;

const DEVICES = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/** The rest of /proc would show other processes' command lines. */
const MACHINE_FACTS = [
  "/proc/cpuinfo",
  "/proc/meminfo",
  "/proc/stat",
  "/proc/loadavg",
  "/proc/uptime",
  "/proc/version",
  "/proc/filesystems",
  "/proc/sys/vm",
  "/proc/sys/kernel/random",
  "/sys/devices/system/cpu",
];

export function rulesetFor(policy: Policy, abi: Abi, pid: number, list: ListFolder): Ruleset {
  const rightsFor = { none: 0, read: READ, write: abi.rights & ~NEVER };
  const deviceRights =
    (LANDLOCK_ACCESS_FS_READ_FILE |
      LANDLOCK_ACCESS_FS_WRITE_FILE |
      LANDLOCK_ACCESS_FS_TRUNCATE |
      LANDLOCK_ACCESS_FS_IOCTL_DEV) &
    abi.rights;
  const grants: LandlockRule[] = [
    ...DEVICES.map((path): LandlockRule => [path, deviceRights]),
    ...[...MACHINE_FACTS, `/proc/${pid}`].map((path): LandlockRule => [path, READ]),
    ...policy.listable.map((path): LandlockRule => [path, LANDLOCK_ACCESS_FS_READ_DIR]),
    ...grantsFor(policy.rules, rightsFor, list),
  ];

  return {
    handledRights: abi.rights,
    handledNetwork: abi.tcp && policy.network !== true ? TCP_BIND_AND_CONNECT : 0,
    scopes: abi.scopes ? ABSTRACT_SOCKETS_AND_SIGNALS : 0,
    grants,
  };
}

/**
 * Landlock's rules for a policy's. They only add access: nothing beneath a folder can have less than the folder. So a
 * folder gets the lowest access of anything in it, and each of its other entries gets a rule of its own for the rest.
 */
export function grantsFor(
  rules: readonly PathRule[],
  rightsFor: Record<Access, number>,
  list: ListFolder,
): LandlockRule[] {
  const grants: LandlockRule[] = [];
  const grant = (path: string, access: Access, inherited: Access, candidates: readonly PathRule[]): void => {
    const stricter = candidates.filter((rule) => exceeds(access, rule.access) && isWithin(rule.path, path));
    const least = stricter.reduce((lowest, rule) => (exceeds(lowest, rule.access) ? rule.access : lowest), access);
    if (exceeds(least, inherited)) grants.push([path, rightsFor[least]]);
    if (stricter.length === 0) return;
    // If only files are hidden here, the folder may be listed: that reveals no more than their names.
    if (least === "none" && stricter.every((rule) => rule.access !== "none" || rule.kind === "file"))
      grants.push([path, rightsFor.read & LANDLOCK_ACCESS_FS_READ_DIR]);
    const prefix = path === "/" ? path : `${path}/`;
    const ruled = new Set(stricter.map((rule) => rule.path));
    const onTheWay = new Set(stricter.map((rule) => rule.path.slice(prefix.length).split("/", 1)[0]));
    for (const { name, isFolder, isLink } of list(path)) {
      if (isLink || ruled.has(prefix + name)) continue;
      if (onTheWay.has(name)) grant(prefix + name, access, least, stricter);
      else grants.push([prefix + name, rightsFor[access] & (isFolder ? ~0 : FILE_RIGHTS)]);
    }
  };
  for (const { path, access, kind } of rules) {
    if (access !== "none" && (kind === "folder" || kind === "file")) grant(path, access, "none", rules);
  }
  return grants;
}
