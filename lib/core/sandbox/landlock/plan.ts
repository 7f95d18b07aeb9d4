import { isWithin } from "../../../base/system/paths.ts";
import { type Access, exceeds, type ListFolder, type PathRule, type Policy } from "../policy/policy.ts";
import { type Abi, RIGHTS } from "./abi.ts";

export type Grant = readonly [path: string, rights: number];

/** The arguments of the Landlock calls that enforce a policy. */
export interface Ruleset {
  readonly handledRights: number;
  readonly handledNetwork: number;
  readonly scopes: number;
  readonly grants: readonly Grant[];
}

const TCP_BIND_AND_CONNECT = 0b11;
const ABSTRACT_SOCKETS_AND_SIGNALS = 0b11;
const READ = RIGHTS.execute | RIGHTS.readFile | RIGHTS.readFolder;
const NEVER = RIGHTS.makeCharacterDevice | RIGHTS.makeBlockDevice | RIGHTS.deviceIoctl;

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

export function planRuleset(policy: Policy, abi: Abi, pid: number, list: ListFolder): Ruleset {
  const rightsFor = { none: 0, read: READ, write: abi.rights & ~NEVER };
  const deviceRights = (RIGHTS.readFile | RIGHTS.writeFile | RIGHTS.truncate | RIGHTS.deviceIoctl) & abi.rights;
  const grants: Grant[] = [
    ...DEVICES.map((path): Grant => [path, deviceRights]),
    ...[...MACHINE_FACTS, `/proc/${pid}`].map((path): Grant => [path, READ]),
    ...policy.listable.map((path): Grant => [path, RIGHTS.readFolder]),
  ];

  // Landlock only adds up: nothing beneath a folder can have less than the folder. So a folder gets the least that
  // anything in it may have, and its other entries get the rest one by one.
  const grant = (path: string, access: Access, inherited: Access, candidates: readonly PathRule[]): void => {
    const stricter = candidates.filter((rule) => exceeds(access, rule.access) && isWithin(rule.path, path));
    const least = stricter.reduce((lowest, rule) => (exceeds(lowest, rule.access) ? rule.access : lowest), access);
    if (exceeds(least, inherited)) grants.push([path, rightsFor[least]]);
    if (stricter.length === 0) return;
    const prefix = path === "/" ? path : `${path}/`;
    const ruled = new Set(stricter.map((rule) => rule.path));
    const onTheWay = new Set(stricter.map((rule) => rule.path.slice(prefix.length).split("/", 1)[0]));
    for (const { name, isLink } of list(path)) {
      if (!isLink && !ruled.has(prefix + name)) grant(prefix + name, access, least, onTheWay.has(name) ? stricter : []);
    }
  };
  for (const { path, access, kind } of policy.rules) {
    if (access !== "none" && (kind === "folder" || kind === "file")) grant(path, access, "none", policy.rules);
  }

  return {
    handledRights: abi.rights,
    handledNetwork: abi.tcp && !policy.network ? TCP_BIND_AND_CONNECT : 0,
    scopes: abi.scopes ? ABSTRACT_SOCKETS_AND_SIGNALS : 0,
    grants,
  };
}
