import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { loadBuiltin } from "../../../plugins/index.ts";
import type { Environment } from "../../base/system/environment.ts";
import { makePrivateFolder, realPath, writeAtomically } from "../../base/system/files.ts";
import { fromUserFiles, makeEventContext } from "../../core/config/context.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { timeoutOf } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSources } from "../../core/config/sources.ts";
import { runJob } from "../../core/engine/run-job.ts";
import type { Need } from "../../core/sandbox/refusals/refusal.ts";
import { removeTree } from "../../core/workspace/old-sessions.ts";
import { EXAMPLE_TRANSCRIPT, exampleEvents } from "./example-events.ts";
import type { Origin } from "./origins.ts";
import type { Translated } from "./translate.ts";

/** A file that a hook may read at last can lead it to another. */
const MOST_ROUNDS = 6;
const LONGEST_RUN_SECONDS = 30;

export interface Trial {
  readonly hook: Translated;
  /** The text of its command and scripts. */
  readonly code: string;
  readonly origin: Origin;
  /** What the agent would give it. */
  readonly environment: Environment;
  readonly variables: readonly string[];
  /** The package indexes that it uses, which are all of the network that a trial opens. */
  readonly indexes: readonly string[];
}

export interface TrialResult {
  readonly needs: readonly Need[];
  /** How it failed in its last round, if it did. */
  readonly failure: string | undefined;
}

/**
 * Runs a hook confined on example events, and gives what it was seen to need. Its changes seem to work and reach no
 * disk, so one run shows them all.
 * @throws HookcageError where no supervised sandbox can run.
 */
export async function tryHook({
  hook,
  code,
  origin: { scope, locations },
  environment,
  variables,
  indexes,
}: Trial): Promise<TrialResult> {
  const sessionFolder = mkdtempSync(join(realPath(tmpdir()), "hookcage-trial-"));
  const { settings, userHooks } = fromUserFiles(loadSources(locations));
  const given = { locations, environment, userHooks, sessionFolder, rehearsal: true, trial: true } as const;
  const context = makeEventContext(hook.event, {
    ...given,
    settings: { ...settings, grants: { ...settings.grants, network: undefined } },
  });
  // Nobody has reviewed a repository's hook yet, so it never has both a way out and something to send.
  const mayBeShown = !SCOPES[scope].inRepository || indexes.length === 0;
  const transcript = join(sessionFolder, scope, "transcript.jsonl");
  const needs = new Map<string, Need>();
  let failure: string | undefined;
  try {
    makePrivateFolder(dirname(transcript));
    writeAtomically(transcript, EXAMPLE_TRANSCRIPT, { durable: false });
    for (const event of exampleEvents(hook, code, locations.workspace, transcript)) {
      for (let round = 0; round < MOST_ROUNDS; round++) {
        const { read, write } = mergeGrants([...needs.values()].flatMap(({ grants }) => grants ?? []));
        const sandbox: Grants = {
          ...(indexes.length > 0 && { network: indexes }),
          ...(mayBeShown && { read, write, env: variables }),
        };
        const handler = { ...hook.handler, sandbox, timeout: Math.min(timeoutOf(hook.handler), LONGEST_RUN_SECONDS) };
        const { run, verdict } = await runJob(
          { hook: { ...hook, handler, line: 0, column: 0 }, scope, event },
          context,
          { loadBuiltin },
        );
        const found = (run.needs ?? []).filter(({ id }) => !needs.has(id));
        for (const need of found) needs.set(need.id, need);
        failure = verdict.failure;
        if (!mayBeShown || !found.some(({ grants }) => grants?.read || grants?.write)) break;
      }
    }
    return { needs: [...needs.values()], failure };
  } finally {
    removeTree(sessionFolder);
  }
}
