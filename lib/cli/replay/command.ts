import { HookcageError, UsageError } from "../../base/errors.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { printError, printJson } from "../../base/system/streams.ts";
import type { EventContext } from "../../core/config/context.ts";
import type { Scope } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { openEvent } from "../../core/engine/open-event.ts";
import type { PlannedFile } from "../../core/engine/planned.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import type { Decision } from "../../core/event/verdict.ts";
import { plain } from "../../core/hosts/plain/adapter.ts";
import type { PastCall, TranscriptFile } from "../../core/hosts/transcript.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { hookFolderOf } from "../init/hook-folder.ts";
import { Page, printNotice } from "../output/page.ts";
import { type Guards, guardsToReplay } from "./guards.ts";
import { judgeCalls } from "./judge-calls.ts";
import { withSecretsMasked } from "./mask.ts";
import { printReplay, type ReplayedCall, type ReplayReport } from "./report.ts";
import { saveCase } from "./save-case.ts";
import { findTranscripts, idOfCall, type PastSession, pastSessions } from "./sessions.ts";

/** Off a terminal, progress is a line after this many calls. */
const CALLS_PER_LINE = 1000;

export const command: Command = {
  summary: "Run the guards over the tool calls of past sessions",
  description:
    "Reads this workspace's sessions from the agents' own transcripts, and shows what the working copy's guards " +
    "would have blocked or asked about. No call is carried out. The guards cannot write or use the network.",
  examples: ["hookcage replay", "hookcage replay --save 3f9a1c07be --expect continue"],
  options: {
    show: { summary: "Print one call's event, with secrets masked", value: "ID" },
    save: { summary: "Save one call as a test case, with secrets masked", value: "ID" },
    expect: {
      summary: "The decision that the saved case expects, if not the present one",
      value: "DECISION",
      choices: ["continue", "block", "ask", "allow"],
    },
    json: { summary: "Print the results as JSON" },
  },

  async run(args) {
    const [show, save, expected] = ["show", "save", "expect"].map((name) => valueOption(args, name));
    if (show !== undefined && save !== undefined) throw new UsageError("Give either --show or --save, not both");
    if (expected && save === undefined) throw new UsageError("--expect needs --save ID");
    const { locations, sources } = openWorkspace();
    const context = contextFor(locations);
    const guards = guardsToReplay(sources, context.settings, locations);
    if ([...guards.working, ...(guards.approved ?? [])].every(({ hooks }) => hooks.length === 0))
      throw new HookcageError("There is no PreToolUse guard to replay", { run: "hookcage new NAME" });
    const drafts = guards.working.filter(({ source, hooks }) => hooks.length > 0 && guards.unapproved.includes(source));
    for (const { source } of drafts)
      printNotice(`The guards in ${source.path} are not trusted as they are now. They run confined, with no grants.`);
    const files = findTranscripts(locations, process.env);

    const id = show ?? save;
    if (id === undefined) {
      const report = await withSecretsMasked(await replayAll(files, guards, context), locations);
      if (args.options.json) printJson(report);
      else printReplay(report, new Page());
      return EXIT.ok;
    }
    const session = sessionUpTo(id, files, locations.workspace);
    const judgements = await Array.fromAsync(judgeCalls(session, guards.working, context, abortOnTermination()));
    const { event: real, decision, hook } = judgements.reduce((_earlier, last) => last);
    const event = await withSecretsMasked(shownPartOf(real), locations);
    if (show !== undefined) {
      printJson(event);
      return EXIT.ok;
    }
    const { scope } = fileForCase(sources, hook?.scope, id);
    const { hookFile } = hookFolderOf(scope === "user" ? "user" : "repo", locations);
    const saved = { id, event, decision: (expected as Decision | undefined) ?? decision };
    const path = saveCase(saved, hookFile, locations.workspace);
    if (!Bun.deepEquals(event, shownPartOf(real))) printNotice("A secret was masked, which may change the decision.");
    if (args.options.json) printJson({ path });
    else new Page().line(`Saved ${path}. Read it, then run: hookcage test${scope === "user" ? " --user" : ""}`);
    return EXIT.ok;
  },
};

function contextFor({ workspace }: Locations): EventContext {
  const open = { host: plain, environment: process.env, cwd: workspace, projectFolder: workspace, readOnly: true };
  return openEvent({ event: { hook_event_name: "PreToolUse" }, views: [] }, open).context;
}

async function replayAll(
  files: readonly TranscriptFile[],
  guards: Guards,
  context: EventContext,
): Promise<ReplayReport> {
  const signal = abortOnTermination();
  const calls: ReplayedCall[] = [];
  let [opened, sessions, replayed] = [0, 0, 0];
  try {
    for (const session of pastSessions(files, context.locations.workspace)) {
      opened++;
      if (session.calls.length === 0) continue;
      sessions++;
      const judged = (some: readonly PlannedFile[]) => judgeCalls(session, some, context, signal);
      await using before = guards.approved && judged(guards.approved);
      let index = 0;
      for await (const { decision, reason, failures, event } of judged(guards.working)) {
        const past = session.calls[index++] as PastCall;
        const was: Decision = (await before?.next())?.value.decision ?? decision;
        const approved = was === decision ? undefined : was;
        if (decision === "block" || decision === "ask" || approved || failures.length > 0) {
          const { time } = past;
          calls.push({ id: idOfCall(past), time, decision, reason, approved, failures, event: shownPartOf(event) });
        }
        const progress = `Replaying session ${opened} of ${files.length}: ${++replayed} calls so far`;
        if (process.stderr.isTTY) printError(`\r${progress}`);
        else if (replayed % CALLS_PER_LINE === 0) printNotice(progress);
      }
    }
  } finally {
    if (process.stderr.isTTY) printError("\r\x1b[K");
  }
  if (replayed === 0) {
    const cause = `No agent's transcript has a tool call in ${context.locations.workspace}`;
    throw new HookcageError(`${cause}. To try the guards on cases of your own, run: hookcage test`);
  }
  return { sessions, replayed, trusted: !guards.approved, calls };
}

/** The session with a call, cut after it. The calls before it are replayed too, for guards that keep state. */
function sessionUpTo(id: string, files: readonly TranscriptFile[], workspace: string): PastSession {
  for (const { entries, calls } of pastSessions(files, workspace)) {
    const index = calls.findIndex((call) => idOfCall(call) === id);
    if (index >= 0) return { entries, calls: calls.slice(0, index + 1) };
  }
  throw new HookcageError(`No past call in ${workspace} has the ID "${id}"`, { run: "hookcage replay" });
}

/** The hook file whose guard decided. If none did, the repository's, or else the user's. */
function fileForCase(sources: readonly Source[], decided: Scope | undefined, id: string): Source {
  const [source] = ["repo", "user"]
    .filter((scope) => scope === (decided ?? scope))
    .flatMap((scope) => sources.find((each) => each.scope === scope && each.text !== null) ?? []);
  if (source) return source;
  const cause = "Cannot save a case: the guard is in neither the repository's hook file nor your own";
  throw new HookcageError(cause, { run: `hookcage replay --show ${id}` });
}

/** Leaves out the fields that name the replay's scratch files, and the host's copy of the input. */
function shownPartOf({ hook_event_name, host_name, cwd, tool_name, tool_input }: AgentEvent): AgentEvent {
  return { hook_event_name, host_name, cwd, tool_name, tool_input };
}
