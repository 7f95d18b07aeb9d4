import { findTrustedProgram } from "../workspace/programs.ts";
import { bwrapBackend } from "./bwrap/backend.ts";
import { failedRecently } from "./bwrap/probe.ts";
import { landlockBackend, usableAbi } from "./landlock/backend.ts";
import type { Backend } from "./policy/backend.ts";
import type { SandboxRequest } from "./policy/request.ts";

export const INSTALL_ADVICE =
  "Install bubblewrap (such as with: sudo apt install bubblewrap) or use Linux 5.13 or later with Landlock enabled";

/**
 * The backends to try, best first: Landlock where it enforces the whole policy, since it starts faster, and bwrap
 * otherwise. Nothing is probed; the first run is the trial.
 */
export function* backendsFor(request: SandboxRequest): Generator<Backend> {
  const { settings, locations } = request;
  const abi = settings.backend === "bwrap" ? undefined : usableAbi(settings);
  const landlock = abi && landlockBackend(request, abi);
  const landlockSuffices = landlock?.gaps?.length === 0;
  if (landlock && landlockSuffices) yield landlock;

  const bwrap = settings.backend === "landlock" ? undefined : findTrustedProgram("bwrap", request);
  const { stateFolder } = locations;
  if (bwrap && !(landlock && failedRecently(bwrap, stateFolder))) yield bwrapBackend(bwrap, locations);
  if (landlock && !landlockSuffices) yield landlock;
}
