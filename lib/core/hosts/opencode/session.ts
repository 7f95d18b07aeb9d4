// A part of the connector, which runs inside OpenCode.

import { isMainThread } from "node:worker_threads";
import { type Answer, askHookcage } from "../connector/ask.ts";
import type { BusEvent, OpenCode } from "./plugin-api.ts";
import type { SessionCopies } from "./session-copies.ts";

/** `opencode run` ends when the model does. A prompt after that would run unseen, and could wait for ever for a permission. */
const ENDS_WITH_TURN = isMainThread && process.argv.includes("run");
const LONGEST_TOAST = 600;
/** OpenCode shows one toast at a time, and its own about a refused prompt does not give the reason. */
const TOAST_DELAY_MS = 400;
const SLOW_STOP_MS = 2000;

/** Turns what happens in one of OpenCode's sessions into Claude Code's events. */
export class ConnectedSession {
  /** Why a `SessionStart` is due with the next prompt. */
  #source: string | undefined;
  #hasStarted = false;
  #startContext: string | undefined;
  /** The agent and model of the last prompt. */
  #choice: object = {};
  #lastAnswer: string | undefined;
  /** Whether the model has ended its turn by itself, and not by an error or an interruption. */
  #isDone = false;
  #keptGoing = false;
  /** Aborted when the turn ends, since OpenCode would carry out an interrupted call once we had answered. */
  #turn = new AbortController();
  /** Aborted by a new prompt, which makes the verdict on the last turn stale. */
  #stopping: { readonly control: AbortController; readonly done: Promise<void> } | undefined;

  /** `parent` is the person's own session, if this one is a subagent's. */
  constructor(
    private readonly openCode: OpenCode,
    private readonly copies: SessionCopies,
    readonly id: string,
    readonly parent: string | undefined,
    hasPast: boolean,
  ) {
    this.#source = hasPast ? "resume" : "startup";
  }

  send(hook_event_name: string, fields: object, signal?: AbortSignal): Promise<Answer> {
    const { id, parent } = this;
    const session = { session_id: parent ?? id, agent_id: parent && id, transcript_path: this.copies.pathOf(id) };
    const payload = { hook_event_name, cwd: this.openCode.directory, ...session, ...fields };
    return askHookcage(payload, (notice) => this.#show(notice), signal);
  }

  /** @throws if the call is blocked, which is how OpenCode is told. */
  async beforeTool(fields: object): Promise<Answer> {
    const answer = await this.send("PreToolUse", fields, this.#turn.signal);
    if (!answer.decision) return answer;
    this.#toast(`hookcage blocked a call: ${answer.reason}`);
    throw new Error(answer.reason);
  }

  /**
   * Gives the context for the model.
   * @throws if the prompt is blocked.
   */
  async prompt(prompt: string, choice: object): Promise<string> {
    this.#stopping?.control.abort();
    if (this.#source)
      this.#startContext = (await this.send("SessionStart", { source: this.#source })).additionalContext;
    [this.#source, this.#hasStarted] = [undefined, true];
    const { decision, reason, additionalContext } = await this.send("UserPromptSubmit", { prompt });
    if (decision) {
      this.#show(`hookcage blocked the prompt: ${reason}`);
      throw new Error(reason);
    }
    const context = [this.#startContext, additionalContext].filter(Boolean).join("\n");
    [this.#startContext, this.#keptGoing, this.#choice] = [undefined, false, choice];
    return context;
  }

  follow({ type, properties: { part, info } }: BusEvent): void {
    if (type === "message.part.updated" && part) {
      this.copies.add(this.id, part);
      if (part.type === "text") this.#lastAnswer = part.text;
    }
    if (type === "message.updated" && info?.role === "assistant")
      this.#isDone = !info.error && !info.summary && info.finish !== undefined && info.finish !== "tool-calls";
    if (type === "session.compacted") this.#source = "compact";
    if (type !== "session.idle") return;
    this.#turn.abort();
    this.#turn = new AbortController();
    if (!this.#isDone || this.parent) return;
    this.#isDone = false;
    const control = new AbortController();
    const done = this.#stop(control.signal).catch(() => this.#show("hookcage: Cannot keep the agent going."));
    this.#stopping = { control, done };
  }

  async end(): Promise<void> {
    this.#turn.abort();
    if (!ENDS_WITH_TURN) this.#stopping?.control.abort();
    await this.#stopping?.done;
    if (this.#hasStarted) await this.send("SessionEnd", { reason: "other" });
  }

  /** OpenCode does not wait for us here, so a block becomes a new prompt. */
  async #stop(signal: AbortSignal): Promise<void> {
    const slow = setTimeout(() => this.#toast("hookcage: Stop hooks are running. A prompt ends them."), SLOW_STOP_MS);
    const fields = { stop_hook_active: this.#keptGoing, last_assistant_message: this.#lastAnswer };
    const { decision, reason } = await this.send("Stop", fields, signal);
    clearTimeout(slow);
    this.#keptGoing = decision !== undefined;
    if (!decision) return;
    if (ENDS_WITH_TURN) return this.#show(`hookcage: A Stop hook objects, but "opencode run" cannot go on: ${reason}`);
    const parts = [{ type: "text", text: reason, metadata: { hookcage: true } }];
    await this.openCode.client.session.promptAsync({ path: { id: this.id }, body: { ...this.#choice, parts } });
  }

  #show(notice: string): void {
    // The terminal interface runs plugins in a worker, and would be garbled by what they print.
    if (isMainThread) process.stderr.write(`${notice}\n`);
    this.#toast(notice);
  }

  #toast(notice: string): void {
    if (ENDS_WITH_TURN) return;
    const message = notice.length > LONGEST_TOAST ? `${notice.slice(0, LONGEST_TOAST)}…` : notice;
    const body = { message, variant: "warning", duration: 10_000 };
    setTimeout(() => this.openCode.client.tui.showToast({ body }).catch(() => {}), TOAST_DELAY_MS).unref();
  }
}
