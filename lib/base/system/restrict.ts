import { close } from "./descriptor.ts";
import {
  EINVAL,
  LANDLOCK_ACCESS_FS_EXECUTE,
  LANDLOCK_ACCESS_FS_IOCTL_DEV,
  LANDLOCK_ACCESS_FS_READ_FILE,
  LANDLOCK_ACCESS_FS_TRUNCATE,
  LANDLOCK_ACCESS_FS_WRITE_FILE,
  LANDLOCK_CREATE_RULESET_VERSION,
  LANDLOCK_RESTRICT_SELF_TSYNC,
  LANDLOCK_RULE_PATH_BENEATH,
  PR_SET_NO_NEW_PRIVS,
  SECCOMP_FILTER_FLAG_NEW_LISTENER,
  SECCOMP_FILTER_FLAG_TSYNC,
  SECCOMP_FILTER_FLAG_TSYNC_ESRCH,
  SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
  SECCOMP_SET_MODE_FILTER,
} from "./kernel.ts";
import { openRealPath } from "./open-path.ts";
import { addressOf, checked, struct, syscall, syscallsInOneGo } from "./syscall.ts";
import { messageForDescriptor } from "./unix-sockets.ts";

export type LandlockRule = readonly [path: string, rights: number];

/** The arguments of the Landlock calls that enforce a policy. */
export interface Ruleset {
  readonly handledRights: number;
  readonly handledNetwork: number;
  readonly scopes: number;
  readonly grants: readonly LandlockRule[];
}

/** The rights that can be given on a file, as opposed to a folder. */
export const FILE_RIGHTS =
  LANDLOCK_ACCESS_FS_EXECUTE |
  LANDLOCK_ACCESS_FS_WRITE_FILE |
  LANDLOCK_ACCESS_FS_READ_FILE |
  LANDLOCK_ACCESS_FS_TRUNCATE |
  LANDLOCK_ACCESS_FS_IOCTL_DEV;

/** The kernel's Landlock ABI, or 0 when it has none or it is switched off. */
export function kernelAbiVersion(): number {
  return Math.max(0, syscall("landlock_create_ruleset", 0, 0, LANDLOCK_CREATE_RULESET_VERSION));
}

/** Confines the calling thread, or with `allThreads` the whole process. There is no way back. */
export function applyRuleset(ruleset: Ruleset, allThreads: boolean): void {
  // Older kernels accept the fields they do not know as long as those are zero.
  const attributes = struct(ruleset.handledRights, ruleset.handledNetwork, ruleset.scopes);
  const descriptor = checked("creating a Landlock ruleset", syscall("landlock_create_ruleset", attributes, 24, 0));
  for (const grant of ruleset.grants) addRule(descriptor, grant);
  const flags = allThreads ? LANDLOCK_RESTRICT_SELF_TSYNC : 0;
  checked("enforcing the Landlock ruleset", syscall("landlock_restrict_self", descriptor, flags));
  close(descriptor);
}

/** Keeps the programs that this process starts from gaining privileges. Must precede a ruleset or a filter. */
export function forgoNewPrivileges(): void {
  checked("giving up new privileges", syscall("prctl", PR_SET_NO_NEW_PRIVS, 1));
}

/** Keeps the filter from being collected while the kernel has only its address. */
const installing: NodeJS.TypedArray[] = [];

/**
 * Installs a seccomp filter, and gives a negative errno on failure. With `socket`, sends the filter's listener there at
 * once and keeps no copy: while only we have the listener, any call that the filter stops would wait for ever.
 */
export function installFilter(filter: Uint8Array, allThreads: boolean, socket?: number): number {
  const program = struct(filter.length / 8, addressOf(filter));
  installing.push(filter, program);
  const threads = allThreads ? SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_TSYNC_ESRCH : 0;
  if (socket === undefined) return syscall("seccomp", SECCOMP_SET_MODE_FILTER, threads, program);

  const { message, slot } = messageForDescriptor();
  const install = (flags: number): number =>
    syscallsInOneGo(["seccomp", SECCOMP_SET_MODE_FILTER, flags, addressOf(program)], slot, [
      "sendmsg",
      socket,
      addressOf(message),
      0,
    ]);
  // WAIT_KILLABLE_RECV (Linux 5.19) keeps a signal from restarting a call that the supervisor is already performing.
  const first = install(threads | SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
  return first === -EINVAL ? install(threads | SECCOMP_FILTER_FLAG_NEW_LISTENER) : first;
}

/** `struct landlock_path_beneath_attr`, as 32-bit words: the rights, their empty upper half and a descriptor. */
const beneath = new Uint32Array(3);

function addRule(ruleset: number, [path, rights]: LandlockRule): void {
  const target = openRealPath(path);
  if (target < 0) return;
  beneath[0] = rights;
  beneath[2] = target;
  let result = syscall("landlock_add_rule", ruleset, LANDLOCK_RULE_PATH_BENEATH, beneath, 0);
  // The path may be a file, or have become one since planning, and the kernel refuses folder rights on a file.
  if (result === -EINVAL) {
    beneath[0] = rights & FILE_RIGHTS;
    result = syscall("landlock_add_rule", ruleset, LANDLOCK_RULE_PATH_BENEATH, beneath, 0);
  }
  if (result < 0) checked(`granting ${path}`, result);
  syscall("close", target);
}
