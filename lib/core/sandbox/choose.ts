import { entryOf } from "../../base/entry-of.ts";
import { HookcageError } from "../../base/errors.ts";
import type { EventContext } from "../config/context.ts";
import { findTrustedProgram } from "../workspace/programs.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import { bwrapBackend } from "./bwrap/backend.ts";
import { failedRecently } from "./bwrap/probe.ts";
import { landlockBackend, usableAbi } from "./landlock/backend.ts";
import type { Backend } from "./policy/backend.ts";
import type { Abi } from "./policy/landlock-abi.ts";
import { isWritable } from "./policy/policy.ts";
import type { SandboxRequest } from "./policy/request.ts";
import { workspaceAccessFor } from "./policy/request.ts";

export const INSTALL_ADVICE =
  "Install bubblewrap (such as with: sudo apt install bubblewrap) or use Linux 5.13 or later with Landlock enabled";

/** The backends to try, best first. Nothing is probed; the first run is the trial. */
export function* backendsFor(request: SandboxRequest): Generator<Backend> {
  const { settings, locations } = request;
  const abi = settings.backend === "bwrap" ? undefined : usableAbi(settings);
  const landlockFirst = abi !== undefined && prefersLandlock(request, abi);
  if (landlockFirst) yield landlockBackend(abi);

  const bwrap = settings.backend === "landlock" ? undefined : findTrustedProgram("bwrap", request);
  const { stateFolder } = locations;
  if (bwrap && !(abi && failedRecently(bwrap, stateFolder))) yield bwrapBackend(bwrap, stateFolder);
  if (abi && !landlockFirst) yield landlockBackend(abi);
}

/** Both enforce the whole policy. Landlock starts faster, and only bwrap can give the tools that a hook starts a /tmp. */
function prefersLandlock(request: SandboxRequest, abi: Abi): boolean {
  const writes = isWritable(workspaceAccessFor(request));
  const isLightPlugin = request.handler.type === "plugin" && !writes && !request.namesTmp;
  // With no supervisor, only Landlock leaves a workspace writable, and before ABI 6 it refuses most signals.
  return whyNoSupervisor(request) ? writes || (isLightPlugin && abi.scopes) : isLightPlugin;
}

/** `failures` are what the backends that were tried had to say. */
export function noBackendError({ settings: { backend } }: SandboxRequest, failures: readonly string[]): HookcageError {
  const wanted =
    backend === "auto" ? "no sandbox works" : `the ${backend} sandbox, which your hook file chooses, does not work`;
  const absent = { auto: INSTALL_ADVICE, bwrap: "Install bubblewrap", landlock: 'Remove "backend" to let bwrap serve' };
  const cause = failures.length > 0 ? ` (${failures.join("; ")})` : `. ${entryOf(absent, backend)}`;
  return new HookcageError(`${wanted} on this machine${cause}`);
}

/** Why this session's hooks run with no supervisor, if they do. */
export function whyNoSupervisor({ settings, sessionFolder }: EventContext): string | undefined {
  const found = new SessionFiles(sessionFolder).read("no-supervisor");
  return found ?? (settings.supervisor === false ? 'your hook file sets "supervisor": false' : undefined);
}

/** For the session only, since another may be started in other surroundings. */
export function rememberNoSupervisor({ sessionFolder }: EventContext, cause: string): void {
  new SessionFiles(sessionFolder).write("no-supervisor", cause);
}
