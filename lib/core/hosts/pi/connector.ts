// The extension that `install` gives Pi. It runs inside Pi.

import { visible } from "../../../base/text/visible.ts";
import { type Answer, applyRewrite, askHookcage, type ContentPart, partsAfter, textInParts } from "../connector/ask.ts";

/** The parts of Pi's API that we use. Each event has only some of the fields. */
interface Pi {
  on(name: string, handler: (event: PiEvent, context: PiContext) => unknown): void;
  sendMessage(message: object, options: { deliverAs: string }): void;
}

interface PiEvent {
  readonly reason: string;
  readonly text: string;
  readonly streamingBehavior?: string;
  readonly toolName: string;
  readonly toolCallId: string;
  readonly input: Record<string, unknown>;
  readonly content: readonly ContentPart[];
  readonly structuredContent?: unknown;
  readonly isError: boolean;
  readonly message: { readonly role: string; readonly content: readonly ContentPart[] };
  readonly outcome: string;
  readonly entries: readonly object[];
}

interface PiContext {
  readonly cwd: string;
  readonly hasUI: boolean;
  readonly signal?: AbortSignal;
  readonly ui: {
    notify(text: string, level: string): void;
    select(title: string, choices: string[]): Promise<string | undefined>;
    setStatus(name: string, text: string | undefined): void;
  };
  readonly sessionManager: {
    getSessionId(): string;
    getSessionFile(): string | undefined;
    getEntries(): { type: string }[];
  };
}

/** Claude Code's word for each reason why Pi ends a session. A reload does not end it. */
const ENDS: Readonly<Record<string, string>> = { quit: "other", new: "clear", resume: "resume", fork: "resume" };

const LONGEST_FIELD = 400;

export default function connectPi(pi: Pi): void {
  const contextByCall = new Map<string, string | undefined>();
  let lastAnswer = "";
  let keptGoing = false;
  /** Why a hook has ended this turn. Pi goes on unless every call of a batch says so, and a Stop hook could prolong it. */
  let halt: string | undefined;

  const tellModel = ({ additionalContext: content }: Answer, deliverAs = "nextTurn"): void => {
    if (content) pi.sendMessage({ customType: "hookcage", content, display: false }, { deliverAs });
  };

  pi.on("session_start", async ({ reason }, context) => {
    const hasPast = context.sessionManager.getEntries().some(({ type }) => type === "message");
    const source = hasPast ? "resume" : reason === "new" ? "clear" : "startup";
    if (reason !== "reload") tellModel(await send("SessionStart", { source }, context));
  });
  pi.on("session_compact", async (_event, context) => {
    tellModel(await send("SessionStart", { source: "compact" }, context), "steer");
  });
  pi.on("session_shutdown", async ({ reason }, context) => {
    if (ENDS[reason]) await send("SessionEnd", { reason: ENDS[reason] }, context);
  });

  pi.on("input", async ({ text, streamingBehavior }, context) => {
    const answer = await send("UserPromptSubmit", { prompt: text }, context);
    keptGoing = false;
    if (!answer.decision) return tellModel(answer, streamingBehavior);
    show(`hookcage blocked the prompt: ${answer.reason}`, context);
    return { action: "handled" };
  });

  pi.on("tool_call", async (event, context) => {
    if (halt) return { block: true, reason: halt, terminate: true };
    const answer = await send("PreToolUse", toolFields(event), context);
    if (answer.continue === false) halt = answer.reason;
    const reason = answer.permissionDecision === "ask" ? await whyRefused(event, answer, context) : answer.reason;
    if (reason !== undefined) return { block: true, reason, terminate: answer.continue === false };
    applyRewrite(event.input, answer);
    contextByCall.set(event.toolCallId, answer.additionalContext);
    return undefined;
  });

  pi.on("tool_result", async (event, context) => {
    const text = textInParts(event.content);
    // A command that fails has still run, and its output may hold a secret that a hook must be able to replace.
    const answer =
      event.isError && event.toolName !== "bash"
        ? await send("PostToolUseFailure", { ...toolFields(event), error: text }, context)
        : await send(
            "PostToolUse",
            { ...toolFields(event), tool_response: text, failed: event.isError },
            context,
            false,
          );
    const content = partsAfter(event.content, answer, contextByCall.get(event.toolCallId));
    contextByCall.delete(event.toolCallId);
    return { content, structuredContent: answer.updatedToolOutput === undefined ? event.structuredContent : undefined };
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastAnswer = textInParts(message.content);
  });
  pi.on("agent_settled", () => {
    halt = undefined;
  });
  pi.on("agent_before_settle", async ({ outcome, entries }, context) => {
    if (outcome !== "completed" || halt) return undefined;
    context.ui.setStatus("hookcage", "Stop hooks are running");
    const answer = await send("Stop", { stop_hook_active: keptGoing, last_assistant_message: lastAnswer }, context);
    context.ui.setStatus("hookcage", undefined);
    keptGoing = answer.decision !== undefined;
    const feedback = { type: "custom_message", customType: "hookcage", content: answer.reason, display: true };
    return keptGoing ? { entries: [...entries, feedback], continue: true } : undefined;
  });
}

/** Asks the person. Gives the reason for the model, unless they agree. */
async function whyRefused(
  { toolName, input }: PiEvent,
  answer: Answer,
  context: PiContext,
): Promise<string | undefined> {
  const reason = answer.permissionDecisionReason ?? "";
  if (!context.hasUI) return reason;
  // Short fields come first, so that a path is never lost behind a file's content.
  const fields = Object.entries(answer.updatedInput ?? input)
    .map(([name, value]) => visible(`${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`))
    .sort((one, other) => one.length - other.length)
    .map((line) =>
      line.length > LONGEST_FIELD
        ? `${line.slice(0, LONGEST_FIELD)}… [NOT SHOWN: ${line.length - LONGEST_FIELD} more characters]`
        : line,
    );
  // "No" is selected, since the Enter that ends a prompt may land here.
  const choice = await context.ui.select([reason, ...fields, `Run this call of ${visible(toolName)}?`].join("\n"), [
    "No",
    "Yes",
  ]);
  return choice === "Yes" ? undefined : `The person was asked, and refused. ${reason}`;
}

/** An interrupted command still has a result, so the hooks that may mask it must not be interrupted with it. */
function send(hook_event_name: string, fields: object, context: PiContext, isInterruptible = true): Promise<Answer> {
  const { cwd, sessionManager, signal } = context;
  const session = { session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
  const payload = { hook_event_name, cwd, ...session, ...fields };
  return askHookcage(payload, (notice) => show(notice, context), isInterruptible ? signal : undefined);
}

function toolFields({ toolName, toolCallId, input }: PiEvent): object {
  return { tool_name: toolName, tool_use_id: toolCallId, tool_input: input };
}

function show(notice: string, { hasUI, ui }: PiContext): void {
  if (hasUI) ui.notify(notice, "warning");
  else process.stderr.write(`${notice}\n`);
}
