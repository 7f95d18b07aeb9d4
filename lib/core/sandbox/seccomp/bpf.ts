import {
  AUDIT_ARCH_AARCH64,
  AUDIT_ARCH_X86_64,
  BPF_AND,
  BPF_JEQ,
  BPF_JGT,
  BPF_LD_ABS,
  BPF_RET,
  ENOSYS,
  SECCOMP_RET_ALLOW,
  SECCOMP_RET_ERRNO,
  SECCOMP_RET_KILL_PROCESS,
  SECCOMP_RET_USER_NOTIF,
} from "../../../base/system/kernel.ts";
import {
  type Architecture,
  LAST_KNOWN_SYSCALL,
  type SyscallName,
  syscallNumber,
} from "../../../base/system/syscall-numbers.ts";

/** A test of the low 32 bits of a system call's argument. */
export type Condition = { readonly argument: number; readonly mask?: number } & (
  | { readonly oneOf: readonly number[] }
  | { readonly noneOf: readonly number[] }
);

/** The action to take on `calls` when every condition in `when` holds. */
export interface FilterRule {
  readonly calls: readonly SyscallName[];
  /** An errno to fail with, 0 to succeed without effect, or "supervise" to stop the call for the supervisor. */
  readonly action: number | "supervise";
  readonly when?: readonly Condition[];
  /** For a refusal that the user should hear of: what the hook tried, such as "trace a process". */
  readonly tried?: string;
}

const AUDIT_ARCH: Readonly<Record<Architecture, number>> = { x64: AUDIT_ARCH_X86_64, arm64: AUDIT_ARCH_AARCH64 };
/** Offsets in `struct seccomp_data`. */
const [NUMBER, ARCH, ARGUMENTS] = [0, 4, 16];

/** A jump counts instructions to skip; "out" leaves the rule being tested. */
type Jump = number | "out";
type Instruction = readonly [code: number, operand: number, ifTrue?: Jump, ifFalse?: Jump];

/** Compiles rules into a classic BPF program for seccomp. Everything else is allowed. */
export function compileFilter(rules: readonly FilterRule[], architecture: Architecture): Uint8Array {
  const program: Instruction[] = [
    // Kill a call of another architecture: its numbers differ, so no rule below would apply.
    [BPF_LD_ABS, ARCH],
    [BPF_JEQ, AUDIT_ARCH[architecture], 1, 0],
    [BPF_RET, SECCOMP_RET_KILL_PROCESS],
    // Calls newer than this filter look absent, as do x32's, which have bit 30 set.
    [BPF_LD_ABS, NUMBER],
    [BPF_JGT, LAST_KNOWN_SYSCALL, 0, 1],
    [BPF_RET, SECCOMP_RET_ERRNO | ENOSYS],
  ];
  for (const { calls, action, when = [] } of rules) {
    const numbers = calls.flatMap((name) => syscallNumber(name, architecture) ?? []);
    if (numbers.length === 0) continue;
    const result = action === "supervise" ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_ERRNO | action;
    const block: Instruction[] = [...oneOf(numbers), ...when.flatMap(test), [BPF_RET, result]];
    block.forEach(([code, operand, ifTrue, ifFalse], index) => {
      const out = block.length - index - 1;
      program.push([code, operand, ifTrue === "out" ? out : ifTrue, ifFalse === "out" ? out : ifFalse]);
    });
    if (when.length > 0) program.push([BPF_LD_ABS, NUMBER]);
  }
  program.push([BPF_RET, SECCOMP_RET_ALLOW]);
  return encode(program);
}

/** Whether a call's arguments meet a rule's conditions, as the compiled filter would find. */
export function meetsConditions({ when = [] }: FilterRule, args: readonly number[]): boolean {
  return when.every((condition) => {
    const value = ((args[condition.argument] ?? 0) & (condition.mask ?? -1)) >>> 0;
    return "oneOf" in condition ? condition.oneOf.includes(value) : !condition.noneOf.includes(value);
  });
}

function oneOf(values: readonly number[]): Instruction[] {
  const last = values.length - 1;
  return values.map((value, index) => [BPF_JEQ, value, last - index, index === last ? "out" : 0]);
}

function test(condition: Condition): Instruction[] {
  const load: Instruction[] = [[BPF_LD_ABS, ARGUMENTS + condition.argument * 8]];
  if (condition.mask !== undefined) load.push([BPF_AND, condition.mask]);
  if ("oneOf" in condition) return [...load, ...oneOf(condition.oneOf)];
  return [...load, ...condition.noneOf.map((value): Instruction => [BPF_JEQ, value, "out"])];
}

/** Lays out `struct sock_filter`s. Both architectures are little-endian. */
function encode(program: readonly Instruction[]): Uint8Array {
  const words = new Uint32Array(program.length * 2);
  program.forEach(([code, operand, ifTrue = 0, ifFalse = 0], index) => {
    words[index * 2] = code | (Number(ifTrue) << 16) | (Number(ifFalse) << 24);
    words[index * 2 + 1] = operand;
  });
  return new Uint8Array(words.buffer);
}
