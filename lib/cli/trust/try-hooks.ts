import { realPath, tryReadText } from "../../base/system/files.ts";
import { clip } from "../../base/text/inert.ts";
import { choicesInForce, programKey, withPersonalGrants } from "../../core/allowed/choices.ts";
import { grantsOf } from "../../core/config/handler.ts";
import type { Source } from "../../core/config/source.ts";
import { inParallel } from "../../core/engine/pool.ts";
import { expandGrant } from "../../core/policy/reach/granted-paths.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { plainGrantsOf } from "../../core/policy/refusals/need.ts";
import { whyNeverOffered } from "../../core/policy/refusals/never-offered.ts";
import { includesGrants, keepNeeds, withoutSilenced } from "../../core/policy/refusals/waiting.ts";
import { packFilesNamedBy } from "../../core/scripts/pack-code.ts";
import { createFoldersFor, grantPersonally } from "../allow/personal.ts";
import type { RefusedHook } from "../allow/refused-hooks.ts";
import { isFirstOf } from "../allow/refused-hooks.ts";
import { printRefused } from "../allow/render.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { requestFor } from "../common/workspace.ts";
import type { Page } from "../output/page.ts";
import { tryHook } from "../trial/trial.ts";

/** What the trial of a file's hooks has found. */
export interface Findings {
  readonly needing: readonly RefusedHook[];
  /** How hooks failed once they had all that they were seen to need. */
  readonly failures: readonly string[];
}

/**
 * Runs each command of a file in a confined trial, with no network and no change to the disk.
 * @throws HookcageError where no supervised sandbox can run.
 */
export async function tryHooks(source: Source, workspace: OpenWorkspace): Promise<Findings> {
  const choices = choicesInForce(source.scope, workspace.locations);
  const commands = source.file.hooks.flatMap(({ event, matcher, handler }) => {
    const granted = withPersonalGrants(handler, choices);
    return granted.type === "command" && granted.enabled !== false ? { event, matcher, handler: granted } : [];
  });
  // Handlers that differ only in their `if` rule would have the same trial.
  const distinct = new Map(
    commands.map((hook) => [JSON.stringify([hook.event, hook.matcher, programKey(hook.handler)]), hook]),
  );
  const origin = { path: source.path, scope: source.scope, locations: workspace.locations };
  const trials = await inParallel([...distinct.values()], async (hook) => {
    const { workspace: access, read, write, helpers } = grantsOf(hook.handler);
    const code = [hook.handler.command, ...packFilesNamedBy(hook.handler).map(tryReadText)].join("\n");
    // No one has approved these grants yet, and what a failing hook prints is shown.
    const mayBeShown = (grant: string): boolean =>
      !whyNeverOffered(realPath(expandGrant(grant, workspace.locations)), "read", {
        locations: workspace.locations,
        environment: process.env,
      });
    const granted = { workspace: access, read: read?.filter(mayBeShown), write: write?.filter(mayBeShown), helpers };
    return { hook, ...(await tryHook({ hook, code, origin, environment: process.env, granted })) };
  });

  const seen = new Set<string>();
  const needing = trials.flatMap(({ hook, needs, wishes }) => {
    const request = requestFor(hook, source, workspace);
    const isLacking = (need: Need): boolean =>
      need.choice === "canApprove"
        ? !request.hook.approvesCalls
        : !need.grants || !includesGrants(grantsOf(hook.handler), need.grants);
    const lacking = withoutSilenced([...needs, ...wishes], request)
      .filter(isLacking)
      .filter((need) => isFirstOf(need, request.hook, seen));
    return lacking.length > 0 ? { source, events: [hook.event], request, needs: lacking } : [];
  });
  return { needing, failures: [...new Set(trials.flatMap(({ failure }) => failure ?? []))] };
}

export function printFindings({ needing, failures }: Findings, page: Page): void {
  page.heading(
    needing.length > 0
      ? "In their trial, the hooks needed more than they have"
      : "In their trial, the hooks needed no grant",
  );
  for (const hook of needing) printRefused(page, hook, { shared: false, offers: true });
  for (const failure of failures) page.quoteLines("  failed", clip(failure, 500));
}

/** Gives the grants that a plain yes covers, and leaves the others waiting for `allow`. Gives whether there were any. */
export function grantFindings({ needing }: Findings): boolean {
  for (const { request, needs } of needing) {
    createFoldersFor(needs);
    grantPersonally(
      needs.filter(({ choice }) => !choice),
      request,
    );
    keepNeeds(
      needs.filter(({ choice }) => choice),
      request,
    );
  }
  return needing.some(({ needs }) => plainGrantsOf(needs).length > 0);
}
