// Decides which runs the supervisor watches in full. The others leave their reads to the kernel, which is much faster.

import { sha256 } from "../../base/system/sha256.ts";
import type { ConfinedRun } from "../sandbox/run-in-cage.ts";
import type { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import type { SandboxRequest } from "./reach/request.ts";

/** What a session has learnt about one hook. With no entry, or with "next", its next run is watched. */
type Watch = "next" | "always" | "no";

/** Whether a hook may run with its refused reads unseen. */
export function mayGoUnwatched(request: SandboxRequest, approved: ApprovedCheckouts | undefined): boolean {
  if (!canEverGoUnwatched(request) || new SessionFiles(request.sessionFolder).read(fileFor(request)) !== "no")
    return false;
  return !approved || (request.hook.role === "check" && approved.needsNoServing());
}

/** Remembers how to run the hook next time. `wentWell` is whether it exited 0 and was refused nothing. */
export function rememberWatching(request: SandboxRequest, run: ConfinedRun, wentWell: boolean): void {
  if (!canEverGoUnwatched(request)) return;
  const [files, name] = [new SessionFiles(request.sessionFolder), fileFor(request)];
  const known = files.read(name) ?? "next";
  const watch: Watch = run.needsWatching ? "always" : wentWell ? "no" : "next";
  if (known !== "always" && known !== watch) files.write(name, watch);
}

/** Without a session id, sessions cannot be told apart, and so every run may be a first one. */
function canEverGoUnwatched({ hook, event, isTest }: SandboxRequest): boolean {
  return hook.role !== "guard" && !isTest && Boolean(event.session_id);
}

/** A hook whose entry or grants have changed counts as a new hook. */
function fileFor({ hook: { folderName, event, handler, grants } }: SandboxRequest): string {
  return `watch-${sha256(JSON.stringify([folderName, event, handler, grants])).slice(0, 32)}`;
}
