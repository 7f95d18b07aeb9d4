import { HookcageError } from "../../base/errors.ts";
import { appendValue, setValue } from "../../base/jsonc/edit.ts";
import type { Node } from "../../base/jsonc/parse.ts";
import { nodeAt, pathTo, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { programKey } from "../../core/allowed/choices.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { parseHookFile, parseHookTree } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { sourceContent } from "../../core/config/source-content.ts";
import { LOCAL_FILE, loadSources } from "../../core/config/sources.ts";
import type { Need } from "../../core/policy/refusals/need.ts";
import { plainGrantsOf } from "../../core/policy/refusals/need.ts";
import { forgetNeeds } from "../../core/policy/refusals/waiting.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import type { Manifest } from "../../core/trust/manifest.ts";
import { takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { takenFromClaude } from "../common/agent-hooks.ts";
import { approve } from "../common/approve.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import { createFoldersFor, grantPersonally, silenceNeeds } from "./personal.ts";
import type { RefusedHook } from "./refused-hooks.ts";
import { isGrantedPersonally } from "./refused-hooks.ts";

/** The needs that the user grants, or that they want to hear no more of any. */
export type AllowAnswer = readonly Need[] | "never";

/** Carries out the answers. Yields a message as soon as each step is done, because a later step may fail. */
export function* applyAnswers(
  answers: readonly [RefusedHook, AllowAnswer][],
  { locations }: OpenWorkspace,
  shared: boolean,
): Generator<string> {
  const edits = new Map<Source, Map<string, readonly Need[]>>();
  for (const [hook, answer] of answers) {
    const { source, request, needs } = hook;
    const { label, handler } = request.hook;
    if (answer === "never") {
      silenceNeeds(needs, request);
      yield `These refusals of ${label} will not be told again.`;
      continue;
    }
    // A separate choice is never made for a whole team.
    const isPersonal = (need: Need): boolean => isGrantedPersonally(hook, shared && !need.choice);
    const [personal, written] = [answer.filter(isPersonal), answer.filter((need) => !isPersonal(need))];
    createFoldersFor(answer);
    grantPersonally(personal, request);
    if (written.length > 0) edits.getOrInsertComputed(source, () => new Map()).set(programKey(handler), written);
    const whom = handler.pack && plainGrantsOf(personal).length > 0 ? `every hook of ${handler.pack.name}` : label;
    if (personal.length > 0) yield `Granted to ${whom}, for you alone.`;
    if (answer.length === 0) yield `Nothing was granted to ${label}.`;
  }
  for (const [source, needs] of edits) yield editFile(source, needs, locations);
  for (const [{ request }, answer] of answers)
    if (answer !== "never" && answer.length > 0) forgetNeeds(answer, request);
}

function editFile(source: Source, granted: ReadonlyMap<string, readonly Need[]>, locations: Locations): string {
  const { path } = source;
  const trust = SCOPES[source.scope].needsApproval ? assessTrust(source, locations) : undefined;
  if (trust && trust.state !== "trusted")
    throw new HookcageError(`${path} has changes that wait for review. Run: hookcage trust`);

  const file = readSettingsFile(path);
  let { text } = file;
  for (const [node, { handler }] of parseHookTree(text, file.root, source).hooks) {
    const needs = granted.get(programKey(handler)) ?? [];
    const added = mergeGrants(needs.flatMap(({ grants }) => grants ?? []));
    if (needs.some(({ choice }) => choice === "canApprove"))
      text = setValue(text, [...pathTo(node), "canApprove"], true);
    if (Object.keys(added).length > 0 && handler.sandbox !== "off") text = withGrants(text, node, added);
  }
  parseHookFile(text, source);
  writeSettingsFile(file, text);
  if (trust?.state !== "trusted") return `Granted in ${path}.`;

  // Approve the edited file only if these grants, which the person has seen, are the sole change since its approval.
  const edited = loadSources(locations, takenFromClaude(locations)).find(({ name }) => name === source.name);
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
