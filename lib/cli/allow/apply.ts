import { HookcageError } from "../../base/errors.ts";
import { appendValue, setValue } from "../../base/jsonc/edit.ts";
import type { Node } from "../../base/jsonc/parse.ts";
import { nodeAt, pathTo, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { programKey, readChoices, writeChoices } from "../../core/allowed/choices.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { labelOf } from "../../core/config/handler.ts";
import { parseHookFile, parseHookTree } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { sourceContent } from "../../core/config/source-content.ts";
import { LOCAL_FILE, loadSources } from "../../core/config/sources.ts";
import { forgetNeeds } from "../../core/policy/refusals/waiting.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import type { Manifest } from "../../core/trust/manifest.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { approve } from "../trust/approve.ts";
import type { RefusedHook } from "./refused-hooks.ts";
import { isGrantedPersonally } from "./refused-hooks.ts";

export type AllowAnswer = "yes" | "no" | "never";

/** Carries out the answers. Yields a message as soon as each step is done, because a later step may fail. */
export function* applyAnswers(
  answers: readonly [RefusedHook, AllowAnswer][],
  { locations }: OpenWorkspace,
  shared: boolean,
): Generator<string> {
  const edits = new Map<Source, Map<string, Grants>>();
  for (const [hook, answer] of answers) {
    const { source, request, needs } = hook;
    const label = request.hook.label;
    const offered = needs.flatMap(({ grants }) => grants ?? []);
    if (answer === "never") {
      decide(
        hook,
        {},
        needs.map(({ id }) => id),
      );
      yield `These refusals of ${label} will not be told again.`;
    } else if (answer === "no" || offered.length === 0) {
      yield `Nothing was granted to ${label}.`;
    } else if (isGrantedPersonally(hook, shared)) {
      decide(hook, mergeGrants(offered), []);
      yield `Granted to ${label}, for you alone.`;
    } else {
      edits.getOrInsertComputed(source, () => new Map()).set(programKey(request.hook.handler), mergeGrants(offered));
    }
  }
  for (const [source, grants] of edits) yield editFile(source, grants, locations);
  for (const [{ request, needs }, answer] of answers)
    if (answer === "yes" && needs.every(({ grants }) => grants)) forgetNeeds(request);
}

function decide(
  {
    request: {
      hook: { scope, handler },
      locations,
    },
  }: RefusedHook,
  grants: Grants,
  wanted: readonly string[],
): void {
  const decisions = readChoices(scope, locations);
  const before = decisions[programKey(handler)];
  const decision = {
    hook: labelOf(handler),
    grants: mergeGrants([before?.grants ?? {}, grants]),
    wanted: [...(before?.wanted ?? []), ...wanted],
  };
  writeChoices(scope, locations, { ...decisions, [programKey(handler)]: decision });
}

function editFile(source: Source, grants: ReadonlyMap<string, Grants>, locations: Locations): string {
  const { path } = source;
  const trust = SCOPES[source.scope].needsApproval ? assessTrust(source, locations) : undefined;
  if (trust && trust.state !== "trusted")
    throw new HookcageError(`${path} has changes that wait for review. Run: hookcage trust`);

  const file = readSettingsFile(path);
  let { text } = file;
  for (const [node, { handler }] of parseHookTree(text, file.root, source).hooks) {
    const added = grants.get(programKey(handler));
    if (!added || handler.sandbox === "off") continue;
    text = withGrants(text, node, added);
  }
  parseHookFile(text, source);
  writeSettingsFile(file, text);
  if (trust?.state !== "trusted") return `Granted in ${path}.`;

  // Approve the edited file only if these grants, which the person has seen, are the sole change since its approval.
  const edited = loadSources(locations, { managed: source.native }).find(({ name }) => name === source.name);
  const snapshot = takeSnapshot(edited as Source, locations);
  const approvalText = (whole: string): string | null => sourceContent(Buffer.from(whole), source).text;
  const isOurEdit =
    approvalText(file.text) === source.text &&
    snapshot.source.text === approvalText(text) &&
    Bun.deepEquals(snapshot.source.packs, source.packs);
  const others = ({ pins }: Manifest): string => JSON.stringify(pins.filter((pin) => pin.path !== source.name));
  if (!isOurEdit || others(snapshot.manifest) !== others(trust.approval.manifest) || snapshot.unapprovable.length > 0) {
    return `Granted in ${path}. To put it in force, run: hookcage trust`;
  }
  approve(snapshot);
  const forOthers = source.name === LOCAL_FILE ? "" : " Others will be asked to review it.";
  return `Granted in ${path}, and trusted.${forOthers}`;
}

/** Adds grants to a handler's `sandbox`. Lists are extended in place, to keep the comments in them. */
function withGrants(original: string, handler: Node, added: Grants): string {
  const place = [...pathTo(handler), "sandbox"];
  if (nodeAt(handler, ["sandbox"])?.type !== "object") return setValue(original, place, added);
  let text = original;
  for (const [name, value] of Object.entries(added)) {
    const node = nodeAt(handler, ["sandbox", name]);
    const had = [node && valueAt(node)].flat();
    const items = Array.isArray(value) ? value.filter((item) => !had.includes(item)) : undefined;
    if (items?.length === 0 || had[0] === true) continue;
    if (items && node?.type === "array") text = appendValue(text, [...place, name], ...items);
    else
      text = setValue(
        text,
        [...place, name],
        items ? [...had.filter((item) => typeof item === "string"), ...items] : value,
      );
  }
  return text;
}

/** Forgets the user's decisions for hooks with `part` in their label, and gives the number of those hooks. */
export function resetDecisions(part: string, { locations, sources }: OpenWorkspace): number {
  let count = 0;
  for (const scope of new Set(sources.map((source) => source.scope))) {
    const decisions = Object.entries(readChoices(scope, locations));
    const kept = decisions.filter(([, { hook }]) => !hook.includes(part));
    if (kept.length < decisions.length) writeChoices(scope, locations, Object.fromEntries(kept));
    count += decisions.length - kept.length;
  }
  return count;
}
