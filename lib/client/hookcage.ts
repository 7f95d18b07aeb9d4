import { resolve } from "node:path";
import process from "node:process";
import type { AuditRecord } from "../core/audit/record.ts";
import { type ChildOptions, failureOf, runChild } from "./child.ts";
import { findExecutable } from "./executable.ts";
import type { Explanation } from "./explanation.ts";
import type {
  Approval,
  DispatchOptions,
  DispatchResult,
  HookcageOptions,
  Listing,
  Reviews,
  Revocation,
  WithNotices,
} from "./types.ts";

/**
 * The hooks of one workspace, for an agent to embed. Each call starts the executable, so the files are read afresh
 * and this process is never confined. A call that cannot be answered rejects with a HookcageError.
 *
 * @example
 * const hooks = new Hookcage({ cwd: "/work/project" });
 * const { decision, reason } = await hooks.dispatch({ hook_event_name: "UserPromptSubmit", prompt: "hello" });
 */
export class Hookcage {
  readonly #options: HookcageOptions;
  readonly #cwd: string;
  #executable: Promise<string> | undefined;

  constructor(options: HookcageOptions = {}) {
    this.#options = options;
    this.#cwd = resolve(options.cwd ?? ".");
  }

  /** The hook files, their state and their hooks. */
  load(): Promise<Listing> {
    return this.#ask(["list"]);
  }

  /** What `dispatch` would do with an event, and why. Runs nothing. */
  async match(event: object): Promise<Explanation> {
    return this.#ask(["explain", ...this.#eventArguments()], { input: JSON.stringify(event) });
  }

  /** What a person should see before approving the repository's hooks. Runs nothing. */
  review(): Promise<Reviews> {
    return this.#ask(["trust"]);
  }

  /** Approves the version that was reviewed. Rejects, approving nothing, if the files have changed since. */
  async trust(digest: string): Promise<Approval> {
    const approval = await this.#ask<Approval>(["trust", `--digest=${digest}`]);
    this.#report([approval.record]);
    return approval;
  }

  /** Drops every approval of the repository. */
  async revoke(): Promise<Revocation> {
    const revocation = await this.#ask<Revocation>(["revoke"]);
    this.#report([revocation.record]);
    return revocation;
  }

  /** Runs the approved hooks that match an event, confined, and combines their verdicts. */
  async dispatch(event: object, { signal }: DispatchOptions = {}): Promise<DispatchResult> {
    try {
      const args = ["run", ...this.#eventArguments()];
      const result = await this.#ask<DispatchResult>(args, { input: JSON.stringify(event), signal });
      this.#report([...result.runs, ...result.notRun].sort((a, b) => Date.parse(a.time) - Date.parse(b.time)));
      // An aborted guard has not allowed the call, so a partial answer must not pass for a verdict.
      signal?.throwIfAborted();
      return result;
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    }
  }

  #eventArguments(): string[] {
    const { host, sessionKind = "desk", toolsUser } = this.#options;
    const optional = [...(host === undefined ? [] : [`--host=${host}`]), ...(toolsUser ? ["--tools-user"] : [])];
    return [`--project-dir=${this.#cwd}`, `--session-kind=${sessionKind}`, ...optional];
  }

  #report(records: readonly AuditRecord[]): void {
    for (const record of records) this.#options.onRecord?.(record);
  }

  async #ask<T extends WithNotices>(args: string[], call: Pick<ChildOptions, "input" | "signal"> = {}): Promise<T> {
    const { executable: named, environment = process.env } = this.#options;
    this.#executable ??= findExecutable(named, this.#cwd, environment).catch((error) => {
      this.#executable = undefined;
      throw error;
    });
    const executable = await this.#executable;
    const result = await runChild(executable, [...args, "--json"], { cwd: this.#cwd, environment, ...call });
    // Ignore the exit code, since a block is an answer too. An answer is one whole line of JSON.
    if (!/^\{.*\}\n$/s.test(result.stdout)) throw failureOf(executable, result);
    const answer = JSON.parse(result.stdout);
    return { ...answer, notices: [...result.messages, ...(answer.notices ?? [])] };
  }
}
