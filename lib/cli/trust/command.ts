import { isatty } from "node:tty";
import { HookcageError } from "../../base/errors.ts";
import { printJson } from "../../base/system/streams.ts";
import { decisionsInForce } from "../../core/allowed/decisions.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import { type Snapshot, takeSnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { type OpenWorkspace, openWorkspace } from "../common/workspace.ts";
import { Page, printNotice, terminalWidth } from "../output/page.ts";
import { showInPager } from "../output/pager.ts";
import { paint } from "../output/text.ts";
import { approve, reviewableSources } from "./approve.ts";
import { layOutReview } from "./render.ts";
import { requireValid, reviewOf } from "./review.ts";

export const command: Command = {
  summary: "Review this repository's hooks and approve them",
  description:
    "Shows what has changed since the last approval, or the first time every hook, grant and pinned file, then " +
    "asks. Without a terminal, it prints the review and the digest, and fails. Nothing in the repository is run.",
  options: {
    digest: { value: "SHA256", summary: "Approve without asking, if the hooks have exactly this digest" },
    full: { summary: "Show every hook and every pinned file whole, in $PAGER on a terminal" },
    json: { summary: "Print the review, or with --digest the audit record, as JSON" },
  },

  async run(args) {
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const reviewable = reviewableSources(sources, locations);
    reviewable.forEach(requireValid);
    const snapshots = reviewable.map((source) => takeSnapshot(source, locations));
    const digest = valueOption(args, "digest");
    const json = args.options.json === true;
    if (json && digest === undefined) {
      printJson({
        workspace: locations.workspace,
        reviews: snapshots.map((snapshot) => reviewOf(snapshot, locations)),
      });
      return EXIT.ok;
    }
    if (snapshots.length === 0) {
      throw new HookcageError(`${locations.workspace} has no .hookcage/hooks.json. To create one, run: hookcage init`);
    }
    if (digest !== undefined) return approveDigest(digest, snapshots, locations, json);
    let exitCode: number = EXIT.ok;
    for (const snapshot of snapshots) {
      if (snapshot.unapprovable.length > 0) exitCode = refuse(snapshot.unapprovable);
      else if (!(await reviewAndAsk(snapshot, workspace, args.options.full === true))) exitCode = EXIT.failed;
    }
    return exitCode;
  },
};

function approveDigest(digest: string, snapshots: readonly Snapshot[], locations: Locations, json: boolean): number {
  const snapshot = snapshots.find((candidate) => candidate.digest === digest.toLowerCase());
  // A package that is not installed yet changes the digest too, and is the more useful cause to name.
  const causes = (snapshot ? [snapshot] : snapshots).flatMap(({ unapprovable }) => unapprovable);
  if (causes.length > 0) return refuse(causes);
  if (!snapshot) {
    throw new HookcageError(`Nothing was approved: the hooks do not have the digest ${digest}. Run: hookcage trust`);
  }
  confirm(snapshot, locations, json);
  return EXIT.ok;
}

function refuse(causes: readonly string[]): number {
  for (const cause of causes) printNotice(cause);
  return EXIT.failed;
}

async function reviewAndAsk(snapshot: Snapshot, workspace: OpenWorkspace, full: boolean): Promise<boolean> {
  const { locations } = workspace;
  const review = reviewOf(snapshot, locations);
  const { printBody, printClosing } = layOutReview(review, workspace, full);
  const onTerminal = isatty(0) && isatty(1);
  // When the output is piped to a pager, only standard error can tell how wide the screen is.
  const page = new Page({ width: Math.min(terminalWidth(), terminalWidth(process.stderr)) });
  const paged = full && onTerminal && (await showInPager(printBody, process.env, locations));
  if (!paged) printBody(page);
  printClosing(page);
  // They are bound to a command, so they hold for whatever its script has become.
  for (const { hook, grants } of Object.values(decisionsInForce(snapshot.source.scope, locations))) {
    if (Object.keys(grants).length > 0) page.quote(paint("warning", "you allowed"), `${snippet(grants)} to ${hook}`);
  }
  if (review.approved) {
    page.line("These hooks are already trusted.");
    return true;
  }
  if (!onTerminal) {
    printNotice("Nothing was approved, as there is no terminal to ask on. To approve what is shown, run:");
    new Page({ stream: process.stderr }).unwrapped(`  hookcage trust --digest ${snapshot.digest}`);
    return false;
  }
  if (!/^y(es)?$/i.test(prompt("Trust these hooks? [y/N]")?.trim() ?? "")) {
    page.line("Nothing was approved.");
    return false;
  }
  confirm(snapshot, locations, false);
  return true;
}

function confirm(snapshot: Snapshot, locations: Locations, json: boolean): void {
  const { record, notices } = approve(snapshot, locations);
  for (const notice of notices) printNotice(notice);
  if (json) printJson({ record });
  else new Page().line(`Trusted ${snapshot.source.path}`);
}
