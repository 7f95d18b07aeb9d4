// Calls that the seccomp filter would refuse by itself. With a supervisor they are stopped instead, so that the user
// hears of them, and then refused with the same error.

import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import { ARCHITECTURE } from "../../../base/system/syscall.ts";
import { syscallNumber } from "../../../base/system/syscall-numbers.ts";
import type { FilterRule } from "../seccomp/bpf.ts";
import { meetsConditions } from "../seccomp/bpf.ts";

/** The rules to compile for a supervised run. */
export function stoppingBarredCalls(rules: readonly FilterRule[]): FilterRule[] {
  return rules.map((rule) => (rule.tried ? { ...rule, action: "supervise" } : rule));
}

export class BarredCalls {
  /** For each system call's number, the rules that name it, in order. */
  readonly #rulesFor = new Map<number, readonly FilterRule[]>();

  constructor(private readonly rules: readonly FilterRule[]) {}

  /** The rule that refuses a stopped call, if one does. */
  ruleFor({ number, args }: StoppedSyscall): FilterRule | undefined {
    const naming = this.#rulesFor.getOrInsertComputed(number, () => {
      const rules = this.rules.filter(({ calls }) =>
        calls.some((name) => syscallNumber(name, ARCHITECTURE) === number),
      );
      return rules.some(({ tried }) => tried) ? rules : [];
    });
    const first = naming.find((rule) => meetsConditions(rule, args));
    return first?.tried ? first : undefined;
  }
}
