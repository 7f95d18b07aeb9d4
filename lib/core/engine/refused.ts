import { resolve } from "node:path";
import { isWithin } from "../../base/system/paths.ts";
import { clip } from "../../base/text/inert.ts";
import type { RunRecord } from "../audit/record.ts";
import type { EventContext } from "../config/context.ts";
import { SCOPES } from "../config/scopes.ts";
import type { Run } from "../sandbox/describe-run.ts";
import type { Need, Refusal } from "../sandbox/refusals/refusal.ts";
import type { Locations } from "../workspace/locations.ts";
import { describeDropped } from "./dropped.ts";
import type { FinishedJob } from "./run-job.ts";

const MOST_NAMED = 3;

/** Such as "The sandbox did not let hook `a.sh` read ~/rules.txt. To change that, run: hookcage allow". */
export function describeNeeds({ hook, source }: RunRecord, needs: readonly Need[]): string {
  const named = needs.slice(0, MOST_NAMED).map(({ action }) => clip(action, 300));
  const more = needs.length > MOST_NAMED ? ` (and ${needs.length - MOST_NAMED} more)` : "";
  const aim = needs.some(({ grants }) => grants) ? "To allow that" : "To see why";
  const next = SCOPES[source].overrulesUser
    ? "It is your organisation's, so ask whoever manages this machine."
    : `${aim}, run: hookcage allow`;
  return `The sandbox did not let hook \`${hook}\` ${named.join(" or ")}${more}. ${next}`;
}

export function describeMissed(
  { missed: [file] = [] }: Run,
  { workspace, checkouts = [] }: Locations,
): string | undefined {
  if (!file) return undefined;
  const around = checkouts.filter((folder) => isWithin(resolve(workspace, file), folder));
  const [innermost = workspace] = around.sort((one, other) => other.length - one.length);
  const advice =
    innermost === workspace
      ? "The user can run"
      : `Hooks see the code of ${workspace}. The user can copy it there, or move the worktree out of what is pinned, and run`;
  return `It was not shown ${file}, which is not approved. ${advice}: hookcage trust`;
}

/** For a complaint about a file that the hook sees as approved, which no edit can answer. */
export function describeStaleFile({ stale = [] }: Run, complaint: string): string | undefined {
  const file = stale.find((path) => new RegExp(`(?<![\\w.-])${RegExp.escape(path)}(?![\\w-])`).test(complaint));
  return file && `It saw the approved version of ${file}, not the edited one. The user can run: hookcage trust`;
}

/** What the user has yet to hear about a run, apart from its verdict. */
export function noticesForRun(
  { job, run: { needs = [], onceNotices = [] }, record }: FinishedJob,
  { abilities }: EventContext,
  firstTime: (topic: string) => boolean,
): string[] {
  const untold = needs.filter(({ id }) => firstTime(`${record.hook} ${id}`));
  const dropped = record.ignored.flatMap((name) => describeDropped(name, job, abilities) ?? []);
  return [
    ...(untold.length > 0 ? [describeNeeds(record, untold)] : []),
    ...[...onceNotices, ...dropped].filter(firstTime),
  ];
}

export function countRefusals(refusals: readonly Refusal[] = []): Pick<RunRecord, "refused"> {
  const count = (wanted: Refusal["kind"]): number => refusals.filter(({ kind }) => kind === wanted).length;
  return refusals.length > 0
    ? { refused: { read: count("read"), write: count("write"), network: count("network") } }
    : {};
}
