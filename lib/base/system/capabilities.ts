import {
  CAP_CHOWN,
  CAP_DAC_OVERRIDE,
  CAP_FOWNER,
  LINUX_CAPABILITY_VERSION_3,
  PR_CAPBSET_DROP,
  PR_GET_SECUREBITS,
  PR_SET_SECUREBITS,
  SECBIT_NOROOT,
} from "./kernel.ts";
import { checked, syscall } from "./syscall.ts";

function header(): Uint32Array {
  return new Uint32Array([LINUX_CAPABILITY_VERSION_3, 0]);
}

function capabilitySets(): Uint32Array {
  const sets = new Uint32Array(6);
  checked("reading capabilities", syscall("capget", header(), sets));
  return sets;
}

export function hasCapabilities(): boolean {
  return capabilitySets().some((set) => set !== 0);
}

/** Drops the calling thread's capabilities except `kept`. Other threads keep theirs, so an exec must follow. */
export function dropCapabilities(kept?: number): void {
  // Stop at the first failure: either the list has ended, or we may not change the set, which no_new_privs covers.
  for (let capability = 0; capability === kept || syscall("prctl", PR_CAPBSET_DROP, capability) === 0; capability++);
  const mask = kept === undefined ? 0 : 1 << kept;
  checked("dropping capabilities", syscall("capset", header(), Uint32Array.of(mask, mask, 0, 0, 0, 0)));
}

/** Runs `spawn` so that a child of root starts with no capabilities in any of its threads, if the kernel lets us. */
export function withoutRootCapabilities<T>(spawn: () => T): T {
  if (process.getuid?.() !== 0) return spawn();
  const bits = syscall("prctl", PR_GET_SECUREBITS);
  syscall("prctl", PR_SET_SECUREBITS, bits | SECBIT_NOROOT);
  try {
    return spawn();
  } finally {
    syscall("prctl", PR_SET_SECUREBITS, bits);
  }
}

let held: Uint32Array | undefined;

/** Whether we hold a capability. Works only for capabilities 0 to 31. */
export function holdsCapability(capability: number): boolean {
  held ??= capabilitySets();
  return ((held[0] ?? 0) & (1 << capability)) !== 0;
}

/** Runs `act` with this thread's effective capabilities reduced to `kept`. */
export function withCapabilities<Result>(kept: readonly number[], act: () => Result): Result {
  held ??= capabilitySets();
  if (!held[0] && !held[3]) return act();
  const mask = kept.reduce((all, capability) => all | (1 << capability), 0);
  // The words are the effective, permitted and inheritable sets, then their upper halves.
  checked("lowering capabilities", syscall("capset", header(), held.with(0, (held[0] ?? 0) & mask).with(3, 0)));
  try {
    return act();
  } finally {
    syscall("capset", header(), held);
  }
}

/** Runs `act` with root's rights over other users' files, if we are root, and with none of root's other rights. */
export function withFileRightsOnly<Result>(act: () => Result): Result {
  return withCapabilities([CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER], act);
}
