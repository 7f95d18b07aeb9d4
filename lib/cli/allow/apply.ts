import { HookcageError } from "../../base/errors.ts";
import { setValue } from "../../base/jsonc/edit.ts";
import { pathTo } from "../../base/jsonc/parse.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { keyOf, readDecisions, writeDecisions } from "../../core/allowed/decisions.ts";
import { forgetNeeds } from "../../core/allowed/waiting.ts";
import { type Grants, grantsOf, labelOf, mergeGrants } from "../../core/config/handler.ts";
import { parseHookFile, parseHookTree } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { loadSource, type Source } from "../../core/config/sources.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import type { Manifest } from "../../core/trust/manifest.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { approve } from "../trust/approve.ts";
import type { RefusedHook } from "./refused-hooks.ts";

export type Answer = "yes" | "no" | "never";

/** Carries out the answers, and says what was done. */
export function applyAnswers(
  answers: readonly [RefusedHook, Answer][],
  { locations }: OpenWorkspace,
  shared: boolean,
): string[] {
  const edits = new Map<Source, Map<string, Grants>>();
  const report: string[] = [];
  for (const [hook, answer] of answers) {
    const { source, request, needs } = hook;
    const label = labelOf(request.handler);
    const offered = needs.flatMap(({ grants }) => grants ?? []);
    if (answer === "never") {
      decide(
        hook,
        {},
        needs.map(({ id }) => id),
      );
      report.push(`These refusals of ${label} will not be told again.`);
    } else if (answer === "no" || offered.length === 0) {
      report.push(`Nothing was granted to ${label}.`);
    } else if (SCOPES[source.scope].inRepository && !shared) {
      decide(hook, mergeGrants(offered), []);
      report.push(`Granted to ${label}, for you alone.`);
    } else {
      edits.getOrInsertComputed(source, () => new Map()).set(keyOf(request.handler), mergeGrants(offered));
    }
  }
  for (const [source, grants] of edits) report.push(editFile(source, grants, locations));
  for (const [{ request, needs }, answer] of answers)
    if (answer === "yes" && needs.every(({ grants }) => grants)) forgetNeeds(request);
  return report;
}

function decide(
  { request: { scope, locations, handler } }: RefusedHook,
  grants: Grants,
  wanted: readonly string[],
): void {
  const decisions = readDecisions(scope, locations);
  const before = decisions[keyOf(handler)];
  const decision = {
    hook: labelOf(handler),
    grants: mergeGrants([before?.grants ?? {}, grants]),
    wanted: [...(before?.wanted ?? []), ...wanted],
  };
  writeDecisions(scope, locations, { ...decisions, [keyOf(handler)]: decision });
}

function editFile(source: Source, grants: ReadonlyMap<string, Grants>, locations: Locations): string {
  const { path } = source;
  const trust = SCOPES[source.scope].needsApproval ? assessTrust(source, locations) : undefined;
  if (source.native)
    throw new HookcageError(`${path} is an agent's own file, which holds no grants. Run: hookcage import`);
  if (trust && trust.state !== "trusted")
    throw new HookcageError(`${path} has changes that wait for review. Run: hookcage trust`);

  const file = readSettingsFile(path);
  let { text } = file;
  for (const [node, { handler }] of parseHookTree(text, file.root, source).hooks) {
    const added = grants.get(keyOf(handler));
    if (!added || handler.sandbox === "off") continue;
    const merged = mergeGrants([grantsOf(handler), added]);
    const place = [...pathTo(node), "sandbox"];
    if (Object.keys(grantsOf(handler)).length === 0) text = setValue(text, place, merged);
    else
      for (const name of Object.keys(added) as (keyof Grants)[]) text = setValue(text, [...place, name], merged[name]);
  }
  parseHookFile(text, source);
  writeSettingsFile(file, text);
  if (trust?.state !== "trusted") return `Granted in ${path}.`;

  // The person has seen all that differs from the approved version, unless something else changed meanwhile.
  const snapshot = takeSnapshot(loadSource(source, source.name), locations);
  const isOurEdit = file.bytes && sha256(file.bytes) === source.sha256 && snapshot.source.text === text;
  const others = ({ pins }: Manifest): string => JSON.stringify(pins.filter((pin) => pin.path !== source.name));
  if (!isOurEdit || others(snapshot.manifest) !== others(trust.approval.manifest) || snapshot.unapprovable.length > 0) {
    return `Granted in ${path}. To put it in force, run: hookcage trust`;
  }
  approve(snapshot, locations);
  return `Granted in ${path}, and trusted. Others will be asked to review it.`;
}
