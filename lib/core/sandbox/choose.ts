import { HookcageError } from "../../base/errors.ts";
import { findTrustedProgram } from "../workspace/programs.ts";
import { bwrapBackend } from "./bwrap/backend.ts";
import { failedRecently } from "./bwrap/probe.ts";
import type { Backend } from "./cage/backend.ts";
import type { BackendChoice, Cage } from "./cage/cage.ts";
import { isWritable } from "./cage/policy.ts";
import { landlockBackend, usableAbi } from "./landlock/backend.ts";

export const INSTALL_ADVICE =
  "Install bubblewrap (such as with: sudo apt install bubblewrap) or use Linux 5.13 or later with Landlock enabled";

/** The backends to try, best first. None is probed: the first run shows whether a backend works. */
export function* backendsFor(
  { backends, policy, isSupervised, hasHelpers }: Cage,
  isPlugin: boolean,
): Generator<Backend> {
  const { wanted, whereabouts } = backends;
  const abi = wanted === "bwrap" ? undefined : usableAbi(backends);
  const writes = isWritable(policy.workspaceAccess);
  // Landlock starts faster and keeps the real process ids, by which hooks know their helpers. Large tools run faster
  // under bwrap. With no supervisor, only Landlock leaves the workspace writable.
  const prefersLandlock = isSupervised ? hasHelpers || (isPlugin && !writes) : writes;
  if (abi && prefersLandlock) yield landlockBackend(abi);

  const bwrap = wanted === "landlock" ? undefined : findTrustedProgram("bwrap", whereabouts);
  const { stateFolder } = whereabouts.locations;
  if (bwrap && !(abi && failedRecently(bwrap, stateFolder))) yield bwrapBackend(bwrap, stateFolder);
  if (abi && !prefersLandlock) yield landlockBackend(abi);
}

/** `failures` are the errors of the backends that were tried. */
export function noBackendError({ wanted }: BackendChoice, failures: readonly string[]): HookcageError {
  const fault =
    wanted === "auto" ? "no sandbox works" : `the ${wanted} sandbox, which your hook file chooses, does not work`;
  const absent = { auto: INSTALL_ADVICE, bwrap: "Install bubblewrap", landlock: 'Remove "backend" to let bwrap serve' };
  const cause = failures.length > 0 ? ` (${failures.join("; ")})` : `. ${absent[wanted]}`;
  return new HookcageError(`${fault} on this machine${cause}`);
}
