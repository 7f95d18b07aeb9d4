import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { loadBuiltin } from "../../../plugins/index.ts";
import type { Environment } from "../../base/system/environment.ts";
import { lstat, makePrivateFolder, realPath, writeAtomically } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { fromUserFiles, makeEventContext } from "../../core/config/context.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { timeoutOf } from "../../core/config/handler.ts";
import { resolveHook } from "../../core/config/resolved-hook.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSources } from "../../core/config/sources.ts";
import type { FinishedJob } from "../../core/engine/run-job.ts";
import { runJob } from "../../core/engine/run-job.ts";
import { expandGrant } from "../../core/policy/reach/granted-paths.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { NEEDS_ENV_FILE, NEEDS_TO_APPROVE, plainGrantsOf } from "../../core/policy/refusals/need.ts";
import { isPattern } from "../../core/sandbox/cage/write-patterns.ts";
import { removeTree } from "../../core/state/old-sessions.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { mainFileOf } from "../common/workspace.ts";
import type { TriedHook } from "./example-events.ts";
import { EXAMPLE_TRANSCRIPT, exampleEvents } from "./example-events.ts";

/** A trial runs in rounds, because a hook that is granted one file may go on to need another. */
const MOST_ROUNDS = 6;
const LONGEST_RUN_SECONDS = 30;

export interface Trial {
  readonly hook: TriedHook;
  /** The text of the hook's command and scripts. */
  readonly code: string;
  /** The file that holds the hook, and the workspace to try it in. */
  readonly origin: { readonly path: string; readonly scope: Scope; readonly locations: Locations };
  /** The environment that the agent would give the hook. */
  readonly environment: Environment;
  /** The agent's own variable for the workspace's path. */
  readonly projectVariable?: string;
  /** What the hook has from the start. A trial can reach no other host, and gets no other variable. */
  readonly granted: Grants;
}

export interface TrialResult {
  readonly needs: readonly Need[];
  /** The variables that the hook's code names and lacks, and its wish to approve calls. */
  readonly wishes: readonly Need[];
  /** How the hook failed on an example event, once it had all that it was seen to need. */
  readonly failure: string | undefined;
  /** The parts of the hook's answers that hookcage ignored. */
  readonly ignored: readonly string[];
  readonly exitCodes: readonly number[];
}

/**
 * Runs a hook confined on example events, and gives what it needed. The hook's file changes appear to succeed but never
 * reach the disk, so a single run reveals all of them.
 * @throws HookcageError where no supervised sandbox can run.
 */
export async function tryHook({
  hook,
  code,
  origin,
  environment,
  granted,
  projectVariable,
}: Trial): Promise<TrialResult> {
  const { scope } = origin;
  const sessionFolder = mkdtempSync(join(realPath(tmpdir()), "hookcage-trial-"));
  // If the workspace contains the user's settings, as ~/.claude does, try the user's hooks in an empty workspace.
  // Otherwise they would reach their own files with no grant, and be refused those files in other workspaces.
  const isAmongOwnFiles = !SCOPES[scope].inRepository && isWithin(realPath(origin.path), origin.locations.workspace);
  const empty = join(sessionFolder, "workspace");
  const locations = isAmongOwnFiles ? { ...origin.locations, workspace: empty, repository: empty } : origin.locations;
  const transcript = join(sessionFolder, "agent", "transcript.jsonl");
  const envFile = join(sessionFolder, "env");
  const { settings, userHooks } = fromUserFiles(loadSources(locations));
  const context = makeEventContext(hook.event, {
    ...({ locations, userHooks, sessionFolder, isTest: true, trial: true } as const),
    environment: { ...environment, CLAUDE_ENV_FILE: envFile },
    settings: { ...settings, grants: { ...settings.grants, network: undefined } },
  });
  // A repository's hook is not reviewed yet, so it gets either the network or the user's files and variables, not both.
  const mayBeShown = !SCOPES[scope].inRepository || !granted.network;
  const needs = new Map<string, Need>();
  const finished: FinishedJob[] = [];
  try {
    for (const folder of [empty, dirname(transcript)]) makePrivateFolder(folder);
    writeAtomically(transcript, EXAMPLE_TRANSCRIPT, { durable: false });
    const sandboxNow = (): Grants => {
      const { read, write, workspace, helpers } = mergeGrants([granted, ...plainGrantsOf([...needs.values()])]);
      const env = ["CLAUDE_ENV_FILE", ...((mayBeShown && granted.env) || [])];
      // Writes seem to work in any case, so a write grant matters only for showing what is there already.
      const existing = write?.filter((path) => isPattern(path) || lstat(expandGrant(path, locations)));
      return { network: granted.network, env, workspace, helpers, ...(mayBeShown && { read, write: existing ?? [] }) };
    };
    for (const event of exampleEvents(hook, code, locations.workspace, transcript)) {
      for (let round = 0; round < MOST_ROUNDS; round++) {
        const sandbox = sandboxNow();
        const handler = { ...hook.handler, sandbox, timeout: Math.min(timeoutOf(hook.handler), LONGEST_RUN_SECONDS) };
        const resolved = resolveHook({ ...hook, handler, line: 0, column: 0 }, mainFileOf(scope), context);
        const last = await runJob({ hook: resolved, event }, { ...context, projectVariable }, { loadBuiltin });
        finished.push(last);
        for (const need of [...(last.run.needs ?? []), ...(last.run.lacks ?? [])])
          if (!needs.has(need.id)) needs.set(need.id, need);
        if (Bun.deepEquals(sandbox, sandboxNow())) break;
      }
      // A hook that waits in vain would only wait again.
      if (finished.at(-1)?.run.result.timedOut) break;
    }
    const all = [...needs.values()].map((need) => (need.action === `write ${envFile}` ? NEEDS_ENV_FILE : need));
    const isWish = (need: Need): boolean => need === NEEDS_TO_APPROVE || need.grants?.env !== undefined;
    return {
      needs: all.filter((need) => !isWish(need)),
      wishes: all.filter(isWish),
      failure: [...Map.groupBy(finished, ({ job }) => job.event).values()]
        .map((rounds) => rounds.at(-1)?.verdict.failure)
        .find(Boolean),
      ignored: finished.flatMap(({ record }) => record.ignored),
      exitCodes: finished.flatMap(({ record }) => record.exit_code ?? []),
    };
  } finally {
    removeTree(sessionFolder);
  }
}
