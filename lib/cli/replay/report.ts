import { isRecord } from "../../base/json.ts";
import { clip } from "../../base/text/inert.ts";
import type { AgentEvent } from "../../core/event/event.ts";
import type { Decision } from "../../core/event/verdict.ts";
import type { Page } from "../output/page.ts";
import { dim, paint } from "../output/text.ts";

const SHOWN_OF_EACH = 5;
const LONGEST_LINE = 160;

/** A call that a guard objected to or failed on, or that the approved version decides differently. */
export interface ReplayedCall {
  readonly id: string;
  readonly time: string;
  readonly decision: Decision;
  readonly reason: string;
  /** Set only if it differs. */
  readonly approved?: Decision;
  readonly failures: readonly string[];
  readonly event: AgentEvent;
}

export interface ReplayReport {
  readonly sessions: number;
  readonly replayed: number;
  /** Whether the working copy is what was approved, so that there is nothing to compare. */
  readonly trusted: boolean;
  readonly calls: readonly ReplayedCall[];
}

export function printReplay({ sessions, replayed, trusted, calls }: ReplayReport, page: Page): void {
  const section = (title: string, some: readonly ReplayedCall[], keyOf: (call: ReplayedCall) => string): void => {
    if (some.length > 0) page.heading(`${title}: ${some.length}`);
    for (const [key, group] of [...Map.groupBy(some, keyOf)].sort(([, one], [, other]) => other.length - one.length)) {
      page.quoteLines(`  ${group.length}`, clip(key, 4 * LONGEST_LINE), 8);
      for (const { id, time, event } of group.slice(0, SHOWN_OF_EACH))
        page.code(
          [paint("code", id), dim(`  ${time.slice(0, 10)} ${event.host_name}  `), summaryOf(event)],
          " ".repeat(10),
        );
      if (group.length > SHOWN_OF_EACH) page.line(dim(`and ${group.length - SHOWN_OF_EACH} more`), " ".repeat(10));
    }
  };
  const decided = (wanted: Decision): ReplayedCall[] => calls.filter(({ decision }) => decision === wanted);
  const failed = calls.filter(({ failures }) => failures.length > 0);
  const changed = calls.filter(({ approved }) => approved);

  page.line(`Replayed ${counted(replayed, "call")} from ${counted(sessions, "session")}.`);
  section("Blocked", decided("block"), ({ reason }) => reason);
  section("Asked", decided("ask"), ({ reason }) => reason);
  section("A guard failed", failed, ({ failures }) => failures.join("\n").replace(/\n\s+at .*/g, ""));
  section("Different from the approved version", changed, (call) => `was ${call.approved}, now ${call.decision}`);
  if (!trusted && changed.length === 0) page.paragraph("The approved version decides every call the same way.");
  page.paragraph(
    calls.length > 0
      ? "To print a call, run: hookcage replay --show ID. To keep it as a test case, run: hookcage replay --save ID"
      : "No call would have been blocked or asked about.",
  );
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function summaryOf({ tool_name, tool_input }: AgentEvent): string {
  const subject = isRecord(tool_input) && (tool_input.command ?? tool_input.file_path ?? tool_input.url);
  const text = typeof subject === "string" ? subject : JSON.stringify(tool_input);
  return clip(`${tool_name} ${text}`, LONGEST_LINE).replace(/\s*\n\s*/g, " ↵ ");
}
