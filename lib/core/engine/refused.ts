import { resolve } from "node:path";
import { clip } from "../../base/text/inert.ts";
import type { RunRecord } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import type { ResolvedHook } from "../config/resolved-hook.ts";
import type { Run } from "../policy/describe-run.ts";
import type { Need } from "../policy/refusals/need.ts";
import { NEEDS_TO_APPROVE } from "../policy/refusals/need.ts";
import type { Refusal } from "../sandbox/refusals/refusal.ts";
import { isUnitTest } from "../trust/hook-folders.ts";
import { NO_HOOK_FOLDERS } from "../trust/manifest.ts";
import { locate } from "../workspace/checkouts.ts";
import type { Locations } from "../workspace/locations.ts";
import { describeDropped } from "./dropped.ts";
import type { FinishedJob } from "./run-job.ts";

const MOST_NAMED = 3;

/** Such as "The sandbox did not let hook `a.sh` read ~/rules.txt. To change that, run: hookcage allow". */
export function describeNeeds({ label, isOrganisations }: ResolvedHook, needs: readonly Need[]): string {
  const named = needs.slice(0, MOST_NAMED).map(({ action }) => clip(action, 300));
  const more = needs.length > MOST_NAMED ? ` (and ${needs.length - MOST_NAMED} more)` : "";
  const aim = needs.some(({ grants }) => grants) ? "To allow that" : "To see why";
  const next = isOrganisations
    ? "It is your organisation's, so ask whoever manages this machine."
    : `${aim}, run: hookcage allow`;
  return `The sandbox did not let hook \`${label}\` ${named.join(" or ")}${more}. ${next}`;
}

/** Describes the files that a hook could not change or read because they are not approved. */
export function describeUnapproved(
  { missed: [file] = [], withheld = [] }: Run,
  { workspace, checkouts = [] }: Locations,
): string | undefined {
  if (withheld.length > 0) return `It ${describeWithheld(withheld)} The user can run: hookcage trust`;
  if (!file) return undefined;
  if (isUnitTest(file, NO_HOOK_FOLDERS))
    return `It could not read ${file}, as hooks see only pinned unit tests. The user can list it under "pin", and run: hookcage trust`;
  const innermost = locate(resolve(workspace, file), checkouts)?.checkout ?? workspace;
  const advice =
    innermost === workspace
      ? "The user can run"
      : `Hooks see the code of ${workspace}. The user can copy it there, or move the worktree out of what is pinned, and run`;
  return `It could not read ${file}, which is not approved. ${advice}: hookcage trust`;
}

function describeWithheld(files: readonly string[]): string {
  return `could not change ${listed(files)}, because it sees only the approved version and the disk has a newer one.`;
}

/** Warns that a hook ran on an old version of the project's code, so its result says nothing about the current code. */
export function describeOldCode({ oldCode = [] }: Run, label: string): string | undefined {
  if (oldCode.length === 0) return undefined;
  return `Hook ${label} ran on the approved version of ${listed(oldCode)}, not on what is on the disk. The user can run: hookcage trust`;
}

function listed(files: readonly string[]): string {
  const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "";
  return files.slice(0, MOST_NAMED).join(", ") + more;
}

/** Explains a complaint about a file that the hook saw in its approved version. No edit can fix such a complaint. */
export function describeStaleFile({ stale = [] }: Run, complaint: string): string | undefined {
  const file = stale.find((path) => new RegExp(`(?<![\\w.-])${RegExp.escape(path)}(?![\\w-])`).test(complaint));
  return file && `It saw the approved version of ${file}, not the edited one. The user can run: hookcage trust`;
}

/** The notices about a run that the user has not yet been given, apart from its verdict. */
export function noticesForRun(
  { job, run, record }: FinishedJob,
  context: EventContext,
  firstTime: (topic: string) => boolean,
): string[] {
  const { needs = [], lacks = [], onceNotices = [], withheld = [] } = run;
  const aboutApproval = [
    describeOldCode(run, record.hook) ?? [],
    withheld.length > 0 ? `Hook ${record.hook} ${describeWithheld(withheld)} To review that, run: hookcage trust` : [],
  ].flat();
  // An ignored approval has a notice of its own.
  const untold = [...needs, ...lacks].filter((need) => need !== NEEDS_TO_APPROVE && firstTime(topicOf(need, job.hook)));
  const dropped = record.ignored.flatMap((name) => describeDropped(name, job, context) ?? []);
  return [
    ...(untold.length > 0 ? [describeNeeds(job.hook, untold)] : []),
    ...[...onceNotices, ...aboutApproval, ...dropped].filter(firstTime),
  ];
}

/** The hooks of a pack share their grants, so one notice is enough for all of them. */
export function topicOf({ id }: Need, { handler, label }: ResolvedHook): string {
  return `${handler.pack?.name ?? label} ${id}`;
}

export function countRefusals(refusals: readonly Refusal[] = []): Pick<RunRecord, "refused"> {
  const count = (wanted: Refusal["kind"]): number => refusals.filter(({ kind }) => kind === wanted).length;
  if (refusals.length === 0) return {};
  const counts = { read: count("read"), write: count("write"), network: count("network") + count("socket") };
  return { refused: count("call") > 0 ? { ...counts, calls: count("call") } : counts };
}
