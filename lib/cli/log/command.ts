import { HookcageError, hasCode, messageOf, UsageError } from "../../base/errors.ts";
import { print, printJson } from "../../base/system/streams.ts";
import { count } from "../../base/text/count.ts";
import { labelOf } from "../../core/config/handler.ts";
import { loadSources } from "../../core/config/sources.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import { currentLog } from "../../core/state/log-files.ts";
import { type Locations, locationsFor } from "../../core/workspace/locations.ts";
import { type Arguments, type Command, EXIT, valueOption } from "../common/command.ts";
import { locateHere } from "../common/workspace.ts";
import { OUTCOME_TONES } from "../output/outcome.ts";
import { Page, printNotice } from "../output/page.ts";
import { type LogFilter, parseTime, passes } from "./filter.ts";
import { type LogBatch, type LogEntry, readLog } from "./read.ts";
import { LogTable, printStatsTable } from "./render.ts";
import { Stats } from "./stats.ts";

/** `hookcage test` records its runs too. */
const RECORDED_HOSTS = [...PROFILES.map(({ name }) => name), "test"];

export const command: Command = {
  summary: "Show the audit log",
  description:
    "Shows the records of every workspace, oldest first, in local time. A TIME is an age, such as 30m, 2h or 7d, " +
    "or a date, such as 2026-01-31 or 2026-01-31T14:00.",
  examples: [
    "hookcage log --workspace . --last 20 --follow",
    "hookcage log --outcome block --since 1d",
    "hookcage log --stats",
  ],
  options: {
    session: { value: "ID", summary: "Only the session whose id starts with this" },
    event: { value: "EVENT", summary: "Only this event" },
    tool: { value: "NAME", summary: "Only calls of this tool" },
    outcome: { value: "NAME", choices: Object.keys(OUTCOME_TONES), summary: "Only this outcome" },
    hook: { value: "TEXT", summary: "Only hooks whose name contains TEXT, or whose id in this workspace is TEXT" },
    host: { value: "NAME", choices: RECORDED_HOSTS, summary: "Only this agent" },
    workspace: { value: "FOLDER", summary: "Only the workspace that contains this folder" },
    since: { value: "TIME", summary: "Only from this time on" },
    until: { value: "TIME", summary: "Only before this time" },
    last: { value: "COUNT", summary: "Only this many of the newest records" },
    follow: { summary: "Keep printing records as they are written" },
    stats: { summary: "Show each hook's runs, blocks, failures and durations" },
    json: { summary: "Print one JSON record a line, or with --stats one object" },
  },

  run(args) {
    const { follow, stats, json } = args.options;
    if (follow && stats) throw new UsageError("--stats sums up the log once, so it cannot go with --follow");
    const last = valueOption(args, "last");
    if (last !== undefined && !/^\d+$/.test(last)) throw new UsageError(`--last must be a whole number, not "${last}"`);
    const locations = locateHere();
    const filter = filterFrom(args, locations);
    const { stateFolder } = locations;
    const all = readLog(stateFolder, follow === true);
    const batches = selected(all, filter, last === undefined ? undefined : Number(last));
    try {
      const any = stats ? printStats(batches, json === true) : printEntries(batches, json === true);
      if (!any && !json) printNotice(`There are no such records in ${currentLog(stateFolder)}`);
    } catch (error) {
      if (!hasCode(error, "EACCES", "EISDIR", "ELOOP")) throw error;
      throw new HookcageError(`Cannot read the audit log in ${stateFolder}: ${messageOf(error)}. Run: hookcage doctor`);
    }
    return EXIT.ok;
  },
};

function filterFrom(args: Arguments, here: Locations): LogFilter {
  const time = (name: string): number | undefined => {
    const text = valueOption(args, name);
    const parsed = text === undefined ? undefined : parseTime(text, Date.now());
    if (text === undefined || parsed !== undefined) return parsed;
    throw new UsageError(`--${name} must be an age such as 2h or a date such as 2026-01-31, not "${text}"`);
  };
  const [folder, hook] = [valueOption(args, "workspace"), valueOption(args, "hook")];
  return {
    session: valueOption(args, "session"),
    event: valueOption(args, "event"),
    tool: valueOption(args, "tool"),
    outcome: valueOption(args, "outcome"),
    hook: hook === undefined ? undefined : { part: hook, names: labelsWithId(hook, here) },
    host: valueOption(args, "host"),
    withoutTests: args.options.stats === true && args.options.host === undefined,
    workspace: folder && locationsFor(folder, process.env).workspace,
    since: time("since"),
    until: time("until"),
  };
}

/** The labels of the hooks here with this `id`. Records name a hook by its label, not its id. */
function labelsWithId(id: string, here: Locations): string[] {
  const hooks = loadSources(here).flatMap(({ file }) => file.hooks);
  return hooks.filter(({ handler }) => handler.id === id).map(({ handler }) => labelOf(handler));
}

/** The entries that pass `filter`. `last` limits the entries already written, but not those that `--follow` adds. */
function* selected(batches: Iterable<LogBatch>, filter: LogFilter, last?: number): Generator<readonly LogEntry[]> {
  let backlog: LogEntry[] | undefined = last === undefined ? undefined : [];
  let skipped = 0;
  for (const { entries, damaged, caughtUp } of batches) {
    const wanted = entries.filter((entry) => passes(entry, filter));
    skipped += damaged;
    if (!backlog) yield wanted;
    else backlog.splice(0, backlog.push(...wanted) - (last ?? 0));
    if (!caughtUp) continue;
    if (backlog) yield backlog;
    if (skipped > 0) printNotice(`Skipped ${count(skipped, "damaged line")} of the audit log`);
    [backlog, skipped] = [undefined, 0];
  }
}

function printEntries(batches: Iterable<readonly LogEntry[]>, json: boolean): boolean {
  let rows = "";
  const table = new LogTable(new Page({ write: (lines) => (rows += lines) }));
  let any = false;
  for (const entries of batches) {
    if (json) print(entries.map(({ line }) => `${line}\n`).join(""));
    else for (const entry of entries) table.printRow(entry);
    print(rows);
    rows = "";
    any ||= entries.length > 0;
  }
  return any;
}

function printStats(batches: Iterable<readonly LogEntry[]>, json: boolean): boolean {
  const stats = new Stats();
  for (const entries of batches) for (const entry of entries) stats.add(entry);
  const hooks = stats.summary();
  if (json) printJson({ hooks });
  else if (hooks.length > 0) printStatsTable(hooks, new Page());
  return hooks.length > 0;
}
