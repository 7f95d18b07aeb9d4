import {
  AF_INET,
  AF_INET6,
  AF_NETLINK,
  AF_UNIX,
  CLONE_NEWUSER,
  EACCES,
  ENETUNREACH,
  ENOSYS,
  EPERM,
  NETLINK_ROUTE,
  S_ISUID,
  SOCK_SEQPACKET,
  SOCK_STREAM,
  SOCK_TYPE_MASK,
  TIOCLINUX,
  TIOCSTI,
} from "../../../base/system/kernel.ts";
import type { Refusal } from "./bpf.ts";

/** What no confined hook may do, on either backend. */
export function commonRefusals(network: boolean): Refusal[] {
  return [
    ...socketRefusals(network),
    // io_uring opens sockets and files without the system calls we filter. Runtimes fall back when it looks absent.
    { calls: ["io_uring_setup", "io_uring_enter", "io_uring_register"], errno: ENOSYS },
    { calls: ["ioctl"], errno: EPERM, when: [{ argument: 1, oneOf: [TIOCSTI, TIOCLINUX] }] },
    // A user namespace would give capabilities back. clone3 keeps its flags where seccomp cannot look.
    { calls: ["clone"], errno: EPERM, when: [{ argument: 0, mask: CLONE_NEWUSER, noneOf: [0] }] },
    { calls: ["clone3"], errno: ENOSYS },
    { calls: ["unshare"], errno: EPERM, when: [{ argument: 0, mask: CLONE_NEWUSER, noneOf: [0] }] },
    { calls: ["setns", "mount", "umount2", "pivot_root", "chroot", "mount_setattr", "move_mount"], errno: EPERM },
    { calls: ["open_tree", "open_tree_attr", "fsopen", "fsconfig", "fsmount", "fspick"], errno: EPERM },
    { calls: ["ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd"], errno: EPERM },
    // Keyrings hold the user's secrets, and no namespace separates them.
    { calls: ["keyctl", "add_key", "request_key"], errno: EPERM },
    { calls: ["bpf", "perf_event_open", "userfaultfd", "syslog"], errno: EPERM },
    { calls: ["chmod", "fchmod"], errno: EPERM, when: [{ argument: 1, mask: S_ISUID, noneOf: [0] }] },
    { calls: ["fchmodat", "fchmodat2"], errno: EPERM, when: [{ argument: 2, mask: S_ISUID, noneOf: [0] }] },
  ];
}

function socketRefusals(network: boolean): Refusal[] {
  const families: Refusal[] = network
    ? [
        { calls: ["socket"], errno: EACCES, when: [{ argument: 0, noneOf: [AF_INET, AF_INET6, AF_NETLINK] }] },
        // Resolvers list the machine's addresses through the routing protocol.
        {
          calls: ["socket"],
          errno: EACCES,
          when: [
            { argument: 0, oneOf: [AF_NETLINK] },
            { argument: 2, noneOf: [NETLINK_ROUTE] },
          ],
        },
      ]
    : [
        // An error of its own, so that we can tell from a hook's message that it wanted the network.
        { calls: ["socket"], errno: ENETUNREACH, when: [{ argument: 0, oneOf: [AF_INET, AF_INET6] }] },
        { calls: ["socket"], errno: EACCES },
      ];
  return [
    ...families,
    // Runtimes talk to their children over socket pairs. A datagram pair could also send to any other socket.
    { calls: ["socketpair"], errno: EACCES, when: [{ argument: 0, noneOf: [AF_UNIX] }] },
    {
      calls: ["socketpair"],
      errno: EACCES,
      when: [{ argument: 1, mask: SOCK_TYPE_MASK, noneOf: [SOCK_STREAM, SOCK_SEQPACKET] }],
    },
  ];
}
