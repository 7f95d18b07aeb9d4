import {
  EACCES,
  ENOSYS,
  EOPNOTSUPP,
  EPERM,
  F_SETOWN,
  F_SETOWN_EX,
  FIOSETOWN,
  FS_IOC_FSSETXATTR,
  FS_IOC_SETFLAGS,
  IOPRIO_WHO_PROCESS,
  LANDLOCK_ACCESS_FS_TRUNCATE,
  O_ACCMODE,
  O_TRUNC,
  PRIO_PROCESS,
  SIOCSPGRP,
} from "../../../base/system/kernel.ts";
import type { SyscallName } from "../../../base/system/syscall-numbers.ts";
import type { Gap } from "../../audit/record.ts";
import type { Refusal } from "../seccomp/bpf.ts";
import type { Abi } from "./abi.ts";

/** How far a hook may change modes, owners and times, which Landlock does not govern. */
export type MetadataAccess =
  /** Formatters and build tools need these calls, and seccomp cannot tell which file they are aimed at. */
  | "any"
  /** Only setting the time of an open file to now, without which `touch` cannot create one. */
  | "touch"
  | "none";

/** What seccomp must refuse because this Landlock ABI cannot, and bwrap's namespaces would. `pid` is the hook's. */
export function landlockRefusals(abi: Abi, metadata: MetadataAccess, pid: number): Refusal[] {
  return [
    ...otherProcessRefusals(pid),
    ...metadataRefusals(metadata),
    ...(abi.rights & LANDLOCK_ACCESS_FS_TRUNCATE ? [] : TRUNCATION_REFUSALS),
    ...(abi.scopes ? [] : signalRefusals(pid)),
  ];
}

/** What neither Landlock nor seccomp can promise. */
export function landlockGaps(abi: Abi, metadata: MetadataAccess): Gap[] {
  const files: Gap[] = metadata === "any" ? ["metadata"] : metadata === "touch" ? ["mtime"] : [];
  return abi.scopes ? files : [...files, "signals"];
}

function otherProcessRefusals(pid: number): Refusal[] {
  const self = [0, pid];
  return [
    { calls: ["shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "msgctl"], errno: EPERM },
    { calls: ["semget", "semop", "semtimedop", "semctl", "mq_open", "mq_unlink"], errno: EPERM },
    // A low CPU limit kills a process as surely as a signal does.
    {
      calls: ["prlimit64", "sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr"],
      errno: EPERM,
      when: [{ argument: 0, noneOf: self }],
    },
    { calls: ["setpriority", "ioprio_set"], errno: EPERM, when: [{ argument: 1, noneOf: self }] },
    { calls: ["setpriority"], errno: EPERM, when: [{ argument: 0, noneOf: [PRIO_PROCESS] }] },
    { calls: ["ioprio_set"], errno: EPERM, when: [{ argument: 0, noneOf: [IOPRIO_WHO_PROCESS] }] },
  ];
}

function metadataRefusals(metadata: MetadataAccess): Refusal[] {
  const attributes: Refusal[] = [
    // Tools that copy attributes carry on when the file system seems to have none.
    { calls: ["setxattr", "lsetxattr", "fsetxattr", "setxattrat", "file_setattr"], errno: EOPNOTSUPP },
    { calls: ["removexattr", "lremovexattr", "fremovexattr", "removexattrat"], errno: EOPNOTSUPP },
    { calls: ["ioctl"], errno: EOPNOTSUPP, when: [{ argument: 1, oneOf: [FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR] }] },
  ];
  if (metadata === "any") return attributes;
  const givesPathOrTime = [1, 2].flatMap((argument): Refusal[] => [
    { calls: ["utimensat"], errno: EPERM, when: [{ argument, noneOf: [0] }] },
    { calls: ["utimensat"], errno: EPERM, when: [{ argument, high: true, noneOf: [0] }] },
  ]);
  return [
    ...attributes,
    { calls: ["chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"], errno: EPERM },
    { calls: ["utime", "utimes", "futimesat"], errno: EPERM },
    ...(metadata === "touch" ? givesPathOrTime : [{ calls: ["utimensat"], errno: EPERM } as const]),
  ];
}

/** Before ABI 3, a file can be emptied without being opened for writing. */
const TRUNCATION_REFUSALS: readonly Refusal[] = [
  { calls: ["truncate"], errno: EACCES },
  { calls: ["open"], errno: EACCES, when: [{ argument: 1, mask: O_TRUNC | O_ACCMODE, oneOf: [O_TRUNC, O_TRUNC | 3] }] },
  {
    calls: ["openat"],
    errno: EACCES,
    when: [{ argument: 2, mask: O_TRUNC | O_ACCMODE, oneOf: [O_TRUNC, O_TRUNC | 3] }],
  },
  { calls: ["openat2"], errno: ENOSYS },
];

/**
 * Before ABI 6, seccomp can only go by number: it shields processes and groups with a lower id than the hook's,
 * which are all the older ones until ids wrap around.
 */
function signalRefusals(pid: number): Refusal[] {
  const calls: SyscallName[] = ["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo", "pidfd_open"];
  return [
    { calls, errno: EPERM, when: [{ argument: 0, from: 1, to: pid - 1 }] },
    { calls: ["kill"], errno: EPERM, when: [{ argument: 0, from: 2 ** 32 - (pid - 1), to: 2 ** 32 - 1 }] },
    // The owner of a descriptor is sent a signal of the hook's choosing.
    { calls: ["fcntl"], errno: EPERM, when: [{ argument: 1, oneOf: [F_SETOWN, F_SETOWN_EX] }] },
    { calls: ["ioctl"], errno: EPERM, when: [{ argument: 1, oneOf: [FIOSETOWN, SIOCSPGRP] }] },
  ];
}
