import {
  LANDLOCK_ACCESS_FS_IOCTL_DEV,
  LANDLOCK_ACCESS_FS_REFER,
  LANDLOCK_ACCESS_FS_TRUNCATE,
} from "../../../base/system/kernel.ts";

export interface Abi {
  readonly version: number;
  /** The first Linux release with this ABI. */
  readonly kernel: string;
  /** The file system rights that this ABI can restrict. */
  readonly rights: number;
  readonly tcp: boolean;
  /** Whether this ABI can keep signals and abstract sockets inside the sandbox. */
  readonly scopes: boolean;
  /** Whether one call can confine every thread of a process. */
  readonly allThreads: boolean;
}

/** The rights of ABI 1: every bit below REFER, which ABI 2 added. */
const FIRST_RIGHTS = LANDLOCK_ACCESS_FS_REFER - 1;
const WITH_REFER = FIRST_RIGHTS | LANDLOCK_ACCESS_FS_REFER;
const WITH_TRUNCATE = WITH_REFER | LANDLOCK_ACCESS_FS_TRUNCATE;
const WITH_IOCTL = WITH_TRUNCATE | LANDLOCK_ACCESS_FS_IOCTL_DEV;

export const ABIS: readonly Abi[] = [
  { version: 1, kernel: "5.13", rights: FIRST_RIGHTS, tcp: false, scopes: false, allThreads: false },
  { version: 2, kernel: "5.19", rights: WITH_REFER, tcp: false, scopes: false, allThreads: false },
  { version: 3, kernel: "6.2", rights: WITH_TRUNCATE, tcp: false, scopes: false, allThreads: false },
  { version: 4, kernel: "6.7", rights: WITH_TRUNCATE, tcp: true, scopes: false, allThreads: false },
  { version: 5, kernel: "6.10", rights: WITH_IOCTL, tcp: true, scopes: false, allThreads: false },
  { version: 6, kernel: "6.12", rights: WITH_IOCTL, tcp: true, scopes: true, allThreads: false },
  { version: 7, kernel: "6.15", rights: WITH_IOCTL, tcp: true, scopes: true, allThreads: false },
  { version: 8, kernel: "7.0", rights: WITH_IOCTL, tcp: true, scopes: true, allThreads: true },
];

/** The table's row for a version, or its last row for a newer kernel. `undefined` for a kernel without Landlock. */
export function abiFor(version: number): Abi | undefined {
  const row = ABIS.findLast((abi) => abi.version <= version);
  return row && { ...row, version };
}
