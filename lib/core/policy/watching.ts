// Decides which runs the supervisor watches in full. The others leave their reads to the kernel, which is much faster.

import { sha256 } from "../../base/system/sha256.ts";
import { programOf } from "../config/handler.ts";
import type { RunOutcome } from "../event/verdict.ts";
import type { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { SessionFiles } from "../workspace/session-files.ts";
import type { Run } from "./describe-run.ts";
import type { SandboxRequest } from "./reach/request.ts";

/** What a session has learnt about one hook. A hook with no entry is watched. */
type Watching = "unwatched" | "watched next" | "watched always";

/** Whether a hook may run with its refused reads unseen. */
export function mayGoUnwatched(request: SandboxRequest, approved: ApprovedCheckouts | undefined): boolean {
  if (!canEverGoUnwatched(request) || new SessionFiles(request.sessionFolder).read(fileFor(request)) !== "unwatched")
    return false;
  return !approved || (request.hook.role === "check" && approved.needsNoServing());
}

/** Remembers how to run the hook next time. A failure or an objection may have come from a refused read. */
export async function rememberWatching(request: SandboxRequest, run: Run, outcome: RunOutcome): Promise<void> {
  if (!canEverGoUnwatched(request)) return;
  const [files, name] = [new SessionFiles(request.sessionFolder), fileFor(request)];
  const known = files.read(name);
  if (known === "watched always") return;
  const needsWatching =
    run.needsWatching ||
    (!known && (await import("./served-places.ts")).namesServedPlace(request, run.sandbox.backend));
  const wasClean = outcome === "continue" && !run.refusals?.length;
  const next: Watching = needsWatching ? "watched always" : wasClean ? "unwatched" : "watched next";
  if (next !== known) files.write(name, next);
}

/** Without a session id, sessions cannot be told apart, and so every run may be a first one. */
function canEverGoUnwatched({ hook, event, isTest }: SandboxRequest): boolean {
  return hook.role !== "guard" && !isTest && Boolean(event.session_id);
}

/** A hook whose program or grants have changed counts as a new hook. */
function fileFor({ hook: { folderName, event, handler, grants } }: SandboxRequest): string {
  return `watch-${sha256(JSON.stringify([folderName, event, programOf(handler), grants])).slice(0, 32)}`;
}
