import { isatty } from "node:tty";
import { HookcageError, UsageError } from "../../base/errors.ts";
import { printJson } from "../../base/system/streams.ts";
import { choicesFor, choicesInForce } from "../../core/allowed/choices.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import type { Source } from "../../core/config/source.ts";
import { assessTrust } from "../../core/trust/assess.ts";
import { leftInMainCheckout } from "../../core/trust/left-in-main-checkout.ts";
import { type Snapshot, takeSnapshot, trySnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { approve, declineVersion, reviewableSources } from "../common/approve.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { type OpenWorkspace, openWorkspace } from "../common/workspace.ts";
import { Page, printNotice, terminalWidth } from "../output/page.ts";
import { showInPager } from "../output/pager.ts";
import { paint } from "../output/text.ts";
import { layOutReview } from "./render.ts";
import { requireValid, reviewOf } from "./review.ts";
import type { Findings } from "./try-hooks.ts";
import { grantFindings, printFindings, tryHooks } from "./try-hooks.ts";

export const command: Command = {
  summary: "Review this repository's hooks and approve them",
  description:
    "Shows what has changed since the last approval, then asks you to approve it. The first review shows every " +
    "hook, grant and pinned file. Without a terminal, it prints the review and the digest, and fails. Without " +
    "--try, nothing in the repository is run.",
  options: {
    digest: { value: "SHA256", summary: "Approve without asking, if the hooks have exactly this digest" },
    decline: { summary: "Decline the hooks that the repository requires, so that tool calls are no longer held" },
    full: { summary: "Show every hook and every pinned file whole, in $PAGER on a terminal" },
    try: { summary: "Run the hooks in a confined trial first, and grant what they need with the approval" },
    json: { summary: "Print the review, or with --digest the audit record, as JSON" },
  },

  async run(args) {
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const reviewable = reviewableSources(sources, locations);
    if (args.options.decline) return declineRequired(reviewable, locations);
    // One pack that cannot be reviewed must not keep the others, or the repository, from being approved.
    const faults: string[] = [];
    const snapshots = reviewable.flatMap((source) => {
      try {
        requireValid(source);
        return takeSnapshot(source, locations);
      } catch (error) {
        if (!(source.root || source.takenOver) || !(error instanceof HookcageError)) throw error;
        faults.push(error.message);
        return [];
      }
    });
    for (const fault of faults) printNotice(fault);
    if (faults.length > 0 && snapshots.length === 0) return EXIT.failed;
    const digest = valueOption(args, "digest");
    const json = args.options.json === true;
    const tries = args.options.try === true;
    if (json && digest === undefined) {
      if (tries) throw new UsageError("With --json, --try also needs --digest");
      printJson({
        workspace: locations.workspace,
        reviews: snapshots.map((snapshot) => reviewOf(snapshot)),
      });
      return EXIT.ok;
    }
    if (snapshots.length === 0) {
      throw new HookcageError(
        `${locations.workspace} has no .hookcage/hooks.json. To create one, run: hookcage new NAME`,
      );
    }
    if (digest !== undefined) return approveDigest(digest, snapshots, workspace, { json, tries });
    let exitCode: number = faults.length > 0 ? EXIT.failed : EXIT.ok;
    for (const snapshot of snapshots) {
      const left = leftInMainCheckout(snapshot.source.name, locations);
      // Do not ask: the file was never in this worktree, and approving its absence would disable the inherited hooks.
      if (left) new Page().line(`${left}. Review it there, or copy it here with its scripts and data.`);
      else if (snapshot.unapprovable.length > 0) exitCode = refuse(snapshot.unapprovable);
      else if (!(await reviewAndAsk(snapshot, workspace, { full: args.options.full === true, tries })))
        exitCode = EXIT.failed;
    }
    return exitCode;
  },
};

async function approveDigest(
  digest: string,
  snapshots: readonly Snapshot[],
  workspace: OpenWorkspace,
  { json, tries }: { json: boolean; tries: boolean },
): Promise<number> {
  const snapshot = snapshots.find((candidate) => candidate.digest === digest.toLowerCase());
  // A package that is not installed yet changes the digest too, and is the more useful cause to name.
  const causes = (snapshot ? [snapshot] : snapshots).flatMap(({ unapprovable }) => unapprovable);
  if (causes.length > 0) return refuse(causes);
  if (!snapshot) {
    throw new HookcageError(`Nothing was approved: the hooks do not have the digest ${digest}. Run: hookcage trust`);
  }
  const findings = tries
    ? await runTrial(snapshot, workspace, new Page(json ? { stream: process.stderr } : {}))
    : undefined;
  confirm(snapshot, json, findings);
  return EXIT.ok;
}

function declineRequired(sources: readonly Source[], locations: Locations): number {
  const waiting = sources.filter((it) => it.file.declared.required && assessTrust(it, locations).state !== "trusted");
  for (const source of waiting)
    confirmDecline(source, source.error ? undefined : trySnapshot(source, locations), locations);
  if (waiting.length === 0) new Page().line("No required hooks wait for your review here.");
  return EXIT.ok;
}

function confirmDecline(source: Source, snapshot: Snapshot | undefined, locations: Locations): void {
  for (const notice of declineVersion(source, snapshot, locations).notices) printNotice(notice);
  const earlier = assessTrust(source, locations).state === "changed" ? " The version that you approved runs on." : "";
  new Page().line(`You have declined this version of ${source.path}. It does not run, and holds no calls.${earlier}`);
}

function refuse(causes: readonly string[]): number {
  for (const cause of causes) printNotice(cause);
  return EXIT.failed;
}

async function reviewAndAsk(
  snapshot: Snapshot,
  workspace: OpenWorkspace,
  { full, tries }: { full: boolean; tries: boolean },
): Promise<boolean> {
  const { locations } = workspace;
  const review = reviewOf(snapshot);
  // An event may not have told this version from another approved one, which differs only in a large pack's files.
  if (review.approved && snapshot.source.packs) assessTrust(snapshot.source, locations, { remember: true });
  // Packs come up in every repository, so one that is approved gets a line and no review.
  if (review.approved && (snapshot.source.root || snapshot.source.workspace) && !full && !tries) {
    new Page().line(`The pack ${snapshot.source.name} is already trusted.`);
    return true;
  }
  const { printBody, printClosing } = layOutReview(review, workspace, full);
  const onTerminal = isatty(0) && isatty(1);
  // When the output is piped to a pager, only standard error can tell how wide the screen is.
  const page = new Page({ width: Math.min(terminalWidth(), terminalWidth(process.stderr)) });
  const paged = full && onTerminal && (await showInPager(printBody, process.env, locations));
  if (!paged) printBody(page);
  printClosing(page);
  printPersonalGrants(snapshot, locations, page);
  let findings = tries ? await runTrial(snapshot, workspace, page) : undefined;
  if (review.approved && !findings?.needing.length) {
    page.line("These hooks are already trusted.");
    return true;
  }

  // The author of a pack or of an agent's own hooks seldom knows of hookcage, and so has written no grants.
  const offersTrial = !tries && review.hooks.length > 0 && (review.packs.length > 0 || snapshot.source.takenOver);
  if (!onTerminal) {
    printNotice("Nothing was approved, as there is no terminal to ask on. To approve what is shown, run:");
    new Page({ stream: process.stderr }).unwrapped(
      `  hookcage trust --digest ${snapshot.digest}${tries ? " --try" : ""}`,
    );
    if (offersTrial) printNotice("To also grant what the hooks need in a confined trial, add --try.");
    if (review.required) printNotice("To go on without these hooks, run: hookcage trust --decline");
    return false;
  }
  if (offersTrial) page.line('Answer "try" to run the hooks confined first, and see which grants they need.');
  let answer = prompt(
    `Trust these hooks${findings?.needing.length ? ", with those grants" : ""}? [y/N${offersTrial ? "/try" : ""}]`,
  )?.trim();
  if (offersTrial && answer === "try") {
    findings = await runTrial(snapshot, workspace, page);
    answer = prompt(`Trust these hooks${findings.needing.length > 0 ? ", with those grants" : ""}? [y/N]`)?.trim();
  }
  if (!/^y(es)?$/i.test(answer ?? "")) {
    page.line(`Not approved: ${snapshot.source.path}`);
    if (review.required) confirmDecline(snapshot.source, snapshot, locations);
    return false;
  }
  confirm(snapshot, false, findings);
  return true;
}

async function runTrial({ source }: Snapshot, workspace: OpenWorkspace, page: Page): Promise<Findings> {
  const findings = await tryHooks(source, workspace);
  printFindings(findings, page);
  return findings;
}

/** Shows personal grants too. They are keyed by the command or the pack, so they still apply after a script has changed. */
function printPersonalGrants({ source }: Snapshot, locations: Locations, page: Page): void {
  const all = choicesInForce(source.scope, locations);
  const choices = source.root
    ? new Set(source.file.hooks.flatMap(({ handler }) => choicesFor(handler, all)))
    : Object.values(all);
  for (const { hook, grants, canApprove } of choices) {
    const given = { ...grants, ...(canApprove && { canApprove }) };
    if (Object.keys(given).length > 0) page.quote(paint("warning", "you allowed"), `${snippet(given)} to ${hook}`);
  }
}

function confirm(snapshot: Snapshot, json: boolean, findings: Findings | undefined): void {
  const { record, notices } = approve(snapshot);
  for (const notice of notices) printNotice(notice);
  const hasGranted = findings !== undefined && grantFindings(findings);
  const { path, file } = snapshot.source;
  const restart = file.mods?.length || file.agentHandlers?.length ? ". Restart Claude Code to load all of it." : "";
  if (json) printJson({ record });
  else new Page().line(`Trusted ${path}${hasGranted ? ", with the grants from its trial" : ""}${restart}`);
}
