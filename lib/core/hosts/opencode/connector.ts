// The plugin that `install` gives OpenCode. It runs inside OpenCode, which calls every export of the module.

import { isMainThread } from "node:worker_threads";
import { type Answer, applyRewrite, askHookcage, type ContentPart, partsAfter, textInParts } from "../connector/ask.ts";
import type { BusEvent, OpenCode, OpenCodeHooks, ToolUseOf } from "./plugin-api.ts";
import { SessionCopies } from "./session-copies.ts";

interface OpenSession {
  /** The person's own session, if this one is a subagent's. */
  readonly parent?: string;
  /** Set until `SessionStart` has been sent. */
  source?: string;
  /** The agent and model of the last prompt. */
  choice?: object;
  lastAnswer?: string;
  /** Whether the model has ended its turn by itself, and not by an error or an interruption. */
  isDone?: boolean;
  keptGoing?: boolean;
}

/** `opencode run` ends when the model does. A prompt after that would run unseen, and could wait for ever for a permission. */
const ENDS_WITH_TURN = isMainThread && process.argv.includes("run");

export default async function connectOpenCode({ client, directory }: OpenCode): Promise<OpenCodeHooks> {
  const sessions = new Map<string, OpenSession>();
  const contextByCall = new Map<string, string | undefined>();
  const stops = new Set<Promise<void>>();
  const copies = new SessionCopies();

  async function open(id: string): Promise<OpenSession> {
    const known = sessions.get(id);
    if (known) return known;
    const [{ data: info }, { data: messages = [] }] = await Promise.all([
      client.session.get({ path: { id } }),
      client.session.messages({ path: { id } }),
    ]);
    for (const part of messages.flatMap(({ parts }) => parts)) copies.add(id, part);
    const parent = info?.parentID && ((await open(info.parentID)).parent ?? info.parentID);
    const session = { parent, source: messages.length > 0 ? "resume" : "startup" };
    sessions.set(id, session);
    return session;
  }

  function show(message: string): void {
    // The terminal interface runs plugins in a worker, and would be garbled by what they print.
    if (isMainThread) process.stderr.write(`${message}\n`);
    client.tui.showToast({ body: { message, variant: "warning", duration: 10_000 } }).catch(() => {});
  }

  async function send(hook_event_name: string, id: string, fields: object): Promise<Answer> {
    const { parent } = await open(id);
    const session = { session_id: parent ?? id, agent_id: parent && id, transcript_path: copies.pathOf(id) };
    return askHookcage({ hook_event_name, cwd: directory, ...session, ...fields }, show);
  }

  /** OpenCode does not wait for us here, so a block becomes a new prompt. */
  async function stop(id: string, session: OpenSession): Promise<void> {
    const fields = { stop_hook_active: session.keptGoing === true, last_assistant_message: session.lastAnswer };
    const { decision, reason } = await send("Stop", id, fields);
    session.keptGoing = decision !== undefined;
    if (!decision) return;
    if (ENDS_WITH_TURN) return show(`hookcage: A Stop hook objects, but "opencode run" cannot go on: ${reason}`);
    const parts = [{ type: "text", text: reason, metadata: { hookcage: true } }];
    await client.session.promptAsync({ path: { id }, body: { ...session.choice, parts } });
  }

  function follow({ type, properties: { sessionID, part, info } }: BusEvent): void {
    const id = sessionID ?? part?.sessionID ?? info?.sessionID ?? "";
    const session = sessions.get(id);
    if (!session) return;
    if (type === "message.part.updated" && part) {
      copies.add(id, part);
      if (part.type === "text") session.lastAnswer = part.text;
    }
    if (type === "message.updated" && info?.role === "assistant")
      session.isDone = !info.error && info.finish !== undefined && info.finish !== "tool-calls";
    if (type !== "session.idle" || !session.isDone || session.parent) return;
    session.isDone = false;
    const stopping = stop(id, session).catch(() => show("hookcage: A Stop hook could not keep the agent going."));
    stops.add(stopping);
    void stopping.then(() => stops.delete(stopping));
  }

  const toolFields = ({ tool, callID }: ToolUseOf, tool_input: unknown): object => ({
    tool_name: tool,
    tool_use_id: callID,
    tool_input,
  });

  return {
    event: async ({ event }) => follow(event),

    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await open(sessionID);
      if (session.parent || parts[0]?.metadata?.hookcage) return;
      const { source } = session;
      const started = source ? await send("SessionStart", sessionID, { source }) : {};
      const prompt = textInParts(parts.filter(({ synthetic }) => !synthetic));
      const answer = await send("UserPromptSubmit", sessionID, { prompt });
      if (answer.decision) {
        show(`hookcage blocked the prompt: ${answer.reason}`);
        throw new Error(answer.reason);
      }
      Object.assign(session, {
        source: undefined,
        keptGoing: false,
        choice: { agent: message.agent, model: message.model },
      });
      const text = [started.additionalContext, answer.additionalContext].filter(Boolean).join("\n");
      // Parts are sorted by their ids, so this one follows the person's.
      const id = `${parts.at(-1)?.id ?? "prt_"}h`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"(use, { args }) {
      const answer = await send("PreToolUse", use.sessionID, toolFields(use, args));
      if (answer.decision) throw new Error(answer.reason);
      applyRewrite(args, answer);
      if (answer.additionalContext) contextByCall.set(use.callID, answer.additionalContext);
    },

    async "tool.execute.after"(use, result) {
      // A subagent that failed has no result.
      if (!result) return;
      const before: readonly ContentPart[] = result.content ?? [{ type: "text", text: result.output }];
      const fields = {
        ...toolFields(use, use.args),
        tool_response: textInParts(before),
        failed: Boolean(result.metadata?.exit),
      };
      const after = partsAfter(before, await send("PostToolUse", use.sessionID, fields), contextByCall.get(use.callID));
      contextByCall.delete(use.callID);
      Object.assign(result, result.content ? { content: after } : { output: textInParts(after) });
    },

    async dispose() {
      await Promise.all(stops);
      for (const [id, { parent, source }] of sessions)
        if (!parent && !source) await send("SessionEnd", id, { reason: "other" });
      copies.remove();
    },
  };
}
