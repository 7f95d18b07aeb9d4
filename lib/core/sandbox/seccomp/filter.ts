import {
  AF_INET,
  AF_INET6,
  AF_NETLINK,
  AF_UNIX,
  CLONE_NEWUSER,
  CLONE_UNTRACED,
  EACCES,
  EBUSY,
  EINVAL,
  ENETUNREACH,
  ENOSYS,
  EOPNOTSUPP,
  EPERM,
  F_SETDELEG,
  F_SETLEASE,
  F_SETOWN,
  F_SETOWN_EX,
  FICLONE,
  FICLONERANGE,
  FILE_SYSTEM_IOCTL_FAMILIES,
  FIOSETOWN,
  FS_IOC_FIEMAP,
  FS_IOC_FSGETXATTR,
  FS_IOC_GETFLAGS,
  IOCTL_FAMILY_MASK,
  IOPRIO_WHO_PROCESS,
  IPPROTO_IP,
  IPPROTO_IPV6,
  IPPROTO_TCP,
  IPPROTO_UDP,
  JOINING_OPTIONS,
  LANDLOCK_ACCESS_FS_TRUNCATE,
  MSG_FASTOPEN,
  NETLINK_ROUTE,
  O_ACCMODE,
  O_TRUNC,
  PR_SET_DUMPABLE,
  PRIO_PROCESS,
  SECCOMP_FILTER_FLAG_NEW_LISTENER,
  SIGURG,
  SIOCSPGRP,
  SOCK_DGRAM,
  SOCK_SEQPACKET,
  SOCK_STREAM,
  SOCK_TYPE_MASK,
  TCP_MD5SIG,
  TCP_MD5SIG_EXT,
  TIOCLINUX,
  TIOCSTI,
} from "../../../base/system/kernel.ts";
import type { SyscallName } from "../../../base/system/syscall-numbers.ts";
import type { Abi } from "../cage/landlock-abi.ts";
import type { Condition, FilterRule } from "./bpf.ts";

export interface FilterOptions {
  /** Whether all of the network is open. */
  readonly network: boolean;
  /** Landlock's ABI. Absent under bwrap, whose namespaces keep other processes out of reach. */
  readonly abi: Abi | undefined;
  /** The hook's first process. */
  readonly pid: number;
  /** The calls to stop for the supervisor. Absent when there is none. */
  readonly watched: readonly FilterRule[] | undefined;
}

/** The whole seccomp filter of one run. The first rule that fits a call decides. */
export function filterRules({ network, abi, pid, watched }: FilterOptions): FilterRule[] {
  return [
    ...ALWAYS_REFUSED,
    ...socketRules(network, watched !== undefined),
    ...(abi ? otherProcessRules(pid, watched !== undefined) : []),
    ...(abi && !(abi.rights & LANDLOCK_ACCESS_FS_TRUNCATE) ? TRUNCATING_OPENS : []),
    ...(abi && !abi.scopes ? SIGNALS_BY_DESCRIPTOR : []),
    ...(watched ?? unsupervisedRefusals(abi, pid)),
  ];
}

const refuse = (action: number, calls: readonly SyscallName[], ...when: Condition[]): FilterRule => ({
  calls,
  action,
  when,
});

/** A refusal that programs do not work around by themselves, and that is therefore reported. */
const bar = (tried: string, ...rule: Parameters<typeof refuse>): FilterRule => ({ ...refuse(...rule), tried });

const ALWAYS_REFUSED: readonly FilterRule[] = [
  // io_uring opens sockets and files without the system calls we filter. Runtimes fall back when a call looks absent.
  refuse(ENOSYS, ["io_uring_setup", "io_uring_enter", "io_uring_register"]),
  // These pass their flags in memory, which seccomp cannot read, or are newer forms of supervised calls.
  refuse(ENOSYS, ["clone3", "openat2", "setxattrat", "removexattrat", "file_setattr"]),
  bar("type into a terminal", EPERM, ["ioctl"], { argument: 1, oneOf: [TIOCSTI, TIOCLINUX] }),
  // Some file systems' ioctls change a file through a read-only descriptor.
  refuse(
    EOPNOTSUPP,
    ["ioctl"],
    { argument: 1, mask: IOCTL_FAMILY_MASK, oneOf: FILE_SYSTEM_IOCTL_FAMILIES },
    { argument: 1, noneOf: [FS_IOC_GETFLAGS, FS_IOC_FIEMAP, FS_IOC_FSGETXATTR, FICLONE, FICLONERANGE] },
  ),
  // Access mode 3 opens a file for neither reading nor writing, so Landlock would allow it anywhere.
  refuse(EACCES, ["open"], { argument: 1, mask: O_ACCMODE, oneOf: [O_ACCMODE] }),
  refuse(EACCES, ["openat"], { argument: 2, mask: O_ACCMODE, oneOf: [O_ACCMODE] }),
  // A lease on a file stalls or fails every other process that opens it, hookcage included.
  bar("take a lease on a file", EINVAL, ["fcntl"], { argument: 1, oneOf: [F_SETLEASE, F_SETDELEG] }),
  // A user namespace would give capabilities back.
  bar("make a user namespace", EPERM, ["clone", "unshare"], { argument: 0, mask: CLONE_NEWUSER, noneOf: [0] }),
  // An untraced child would escape the supervisor's ptrace, and could outlive hookcage.
  bar("trace a process", EPERM, ["clone"], { argument: 0, mask: CLONE_UNTRACED, noneOf: [0] }),
  bar("change its mounts", EPERM, ["setns", "mount", "umount2", "pivot_root", "chroot", "mount_setattr", "move_mount"]),
  bar("change its mounts", EPERM, ["open_tree", "open_tree_attr", "fsopen", "fsconfig", "fsmount", "fspick"]),
  bar("trace a process", EPERM, ["ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd"]),
  // Keyrings hold the user's secrets, and no namespace separates them.
  bar("use the kernel's keyrings", EPERM, ["keyctl", "add_key", "request_key"]),
  bar("watch the kernel", EPERM, ["bpf", "perf_event_open", "userfaultfd", "syslog", "fanotify_init"]),
  // Once our listener is closed, a hook could add its own listener and let its stopped calls through.
  bar("supervise a process", EBUSY, ["seccomp"], { argument: 1, mask: SECCOMP_FILTER_FLAG_NEW_LISTENER, noneOf: [0] }),
  // A non-dumpable process hides its memory from the supervisor. The call reports success and does nothing.
  refuse(0, ["prctl"], { argument: 0, oneOf: [PR_SET_DUMPABLE] }),
];

const IS_IP: Condition = { argument: 0, oneOf: [AF_INET, AF_INET6] };

const IS_NETLINK: Condition = { argument: 0, oneOf: [AF_NETLINK] };
const RAW_SOCKET = "open a socket for a protocol other than TCP or UDP";

const supervisedSocket = (...when: Condition[]): FilterRule => ({ calls: ["socket"], action: "supervise", when });
const isType = (type: number): Condition => ({ argument: 1, mask: SOCK_TYPE_MASK, oneOf: [type] });
const joining = (level: number, options: readonly number[]): FilterRule =>
  bar(
    "join a multicast group",
    EPERM,
    ["setsockopt"],
    { argument: 1, oneOf: [level] },
    { argument: 2, oneOf: options },
  );

/** The sockets that the supervisor makes for a hook with less than the whole network. */
const SUPERVISED_SOCKETS: readonly FilterRule[] = [
  supervisedSocket(IS_IP, isType(SOCK_STREAM), { argument: 2, oneOf: [0, IPPROTO_TCP] }),
  supervisedSocket(IS_IP, isType(SOCK_DGRAM), { argument: 2, oneOf: [0, IPPROTO_UDP] }),
  // Programs list the machine's addresses through the routing protocol.
  supervisedSocket(IS_NETLINK, { argument: 2, oneOf: [NETLINK_ROUTE] }),
  // Fast Open connects without `connect`, and joining a group sends a packet without `send`.
  refuse(EOPNOTSUPP, ["sendto", "sendmmsg"], { argument: 3, mask: MSG_FASTOPEN, noneOf: [0] }),
  refuse(EOPNOTSUPP, ["sendmsg"], { argument: 2, mask: MSG_FASTOPEN, noneOf: [0] }),
  // A signing key is what keeps others away from a hook's listener.
  bar(
    "sign TCP packets",
    EPERM,
    ["setsockopt"],
    { argument: 1, oneOf: [IPPROTO_TCP] },
    { argument: 2, oneOf: [TCP_MD5SIG, TCP_MD5SIG_EXT] },
  ),
  joining(IPPROTO_IP, JOINING_OPTIONS.v4),
  joining(IPPROTO_IPV6, JOINING_OPTIONS.v6),
];

function socketRules(network: boolean, isSupervised: boolean): FilterRule[] {
  // Unix datagram sockets are refused: they can send to any other socket without connecting.
  const notConnectionBased: Condition = { argument: 1, mask: SOCK_TYPE_MASK, noneOf: [SOCK_STREAM, SOCK_SEQPACKET] };
  const isUnix: Condition = { argument: 0, oneOf: [AF_UNIX] };
  return [
    ...(isSupervised
      ? [{ calls: ["socketpair"], action: "supervise", when: [isUnix, isType(SOCK_DGRAM)] } as const]
      : []),
    bar(
      "use a Unix datagram socket, as the system log does",
      EACCES,
      ["socket", "socketpair"],
      isUnix,
      notConnectionBased,
    ),
    refuse(EACCES, ["socketpair"], { argument: 0, noneOf: [AF_UNIX] }),
    ...(network || !isSupervised ? [] : SUPERVISED_SOCKETS),
    ...(network ? [] : [bar(RAW_SOCKET, ENETUNREACH, ["socket"], IS_IP)]),
    bar(RAW_SOCKET, EACCES, ["socket"], {
      argument: 0,
      noneOf: network ? [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] : [AF_UNIX],
    }),
    bar(RAW_SOCKET, EACCES, ["socket"], IS_NETLINK, { argument: 2, noneOf: [NETLINK_ROUTE] }),
  ];
}

function otherProcessRules(pid: number, isSupervised: boolean): FilterRule[] {
  const self = [0, pid];
  const ifOwn = isSupervised ? "supervise" : EPERM;
  const limiting: SyscallName[] = [
    "prlimit64",
    "sched_setaffinity",
    "sched_setscheduler",
    "sched_setparam",
    "sched_setattr",
  ];
  return [
    bar("use System V IPC", EPERM, ["shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "msgctl"]),
    bar("use System V IPC", EPERM, ["semget", "semop", "semtimedop", "semctl"]),
    bar("use a message queue", EPERM, ["mq_open", "mq_unlink"]),
    // A low CPU limit kills a process as surely as a signal does.
    { calls: limiting, action: ifOwn, when: [{ argument: 0, noneOf: self }] },
    refuse(EPERM, ["setpriority"], { argument: 0, noneOf: [PRIO_PROCESS] }),
    refuse(EPERM, ["ioprio_set"], { argument: 0, noneOf: [IOPRIO_WHO_PROCESS] }),
    { calls: ["setpriority", "ioprio_set"], action: ifOwn, when: [{ argument: 1, noneOf: self }] },
  ];
}

/** Before ABI 3, Landlock lets a file be emptied by an open that does not ask to write. */
const TRUNCATING_OPENS: readonly FilterRule[] = [
  refuse(EACCES, ["open"], { argument: 1, mask: O_TRUNC | O_ACCMODE, oneOf: [O_TRUNC] }),
  refuse(EACCES, ["openat"], { argument: 2, mask: O_TRUNC | O_ACCMODE, oneOf: [O_TRUNC] }),
];

/** Before ABI 6, descriptors could signal other processes: a pidfd from a socket or /proc, or any with an owner set. */
const SIGNALS_BY_DESCRIPTOR: readonly FilterRule[] = [
  refuse(ENOSYS, ["pidfd_send_signal"]),
  refuse(EPERM, ["fcntl"], { argument: 1, oneOf: [F_SETOWN, F_SETOWN_EX] }),
  refuse(EPERM, ["ioctl"], { argument: 1, oneOf: [FIOSETOWN, SIOCSPGRP] }),
];

/** With no supervisor to check a call's target, the calls that need such a check are refused outright. */
function unsupervisedRefusals(abi: Abi | undefined, pid: number): FilterRule[] {
  const signalling: SyscallName[] = ["kill", "tkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"];
  const signals = [
    refuse(EPERM, signalling, { argument: 0, noneOf: [0, pid, -pid >>> 0] }),
    // Go interrupts its own threads with SIGURG, which ends no process.
    refuse(EPERM, ["tgkill"], { argument: 0, noneOf: [pid] }, { argument: 2, noneOf: [SIGURG] }),
  ];
  return [
    refuse(EACCES, ["socket"], { argument: 0, oneOf: [AF_UNIX] }),
    refuse(EPERM, ["chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"]),
    // `touch` fails unless it can set the time of the file that it has just made, so this reports success.
    refuse(0, ["utimensat"], { argument: 1, oneOf: [0] }, { argument: 2, oneOf: [0] }),
    refuse(EPERM, ["utimensat", "utime", "utimes", "futimesat"]),
    refuse(EOPNOTSUPP, ["setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"]),
    ...(abi && !(abi.rights & LANDLOCK_ACCESS_FS_TRUNCATE) ? [refuse(EACCES, ["truncate"])] : []),
    ...(abi ? [refuse(EACCES, ["inotify_add_watch"])] : []),
    ...(abi && !abi.scopes ? signals : []),
  ];
}
