export interface Abi {
  readonly version: number;
  /** The first Linux release that has it. */
  readonly kernel: string;
  /** The file system rights it can withhold. */
  readonly rights: number;
  readonly tcp: boolean;
  /** Whether it can keep signals and abstract sockets inside the sandbox. */
  readonly scopes: boolean;
  /** Whether one call can confine every thread of a process. */
  readonly allThreads: boolean;
}

export const ABIS: readonly Abi[] = [
  { version: 1, kernel: "5.13", rights: 0x1fff, tcp: false, scopes: false, allThreads: false },
  { version: 2, kernel: "5.19", rights: 0x3fff, tcp: false, scopes: false, allThreads: false },
  { version: 3, kernel: "6.2", rights: 0x7fff, tcp: false, scopes: false, allThreads: false },
  { version: 4, kernel: "6.7", rights: 0x7fff, tcp: true, scopes: false, allThreads: false },
  { version: 5, kernel: "6.10", rights: 0xffff, tcp: true, scopes: false, allThreads: false },
  { version: 6, kernel: "6.12", rights: 0xffff, tcp: true, scopes: true, allThreads: false },
  { version: 7, kernel: "6.15", rights: 0xffff, tcp: true, scopes: true, allThreads: false },
  { version: 8, kernel: "7.0", rights: 0xffff, tcp: true, scopes: true, allThreads: true },
];

/** A kernel newer than the table is used as its last row. `undefined` for a kernel without Landlock. */
export function abiFor(version: number): Abi | undefined {
  const row = ABIS.findLast((abi) => abi.version <= version);
  return row && { ...row, version };
}
