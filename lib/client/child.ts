import { spawn } from "node:child_process";
import { HookcageError } from "../base/errors.ts";
import type { Environment } from "../base/system/environment.ts";

export interface ChildOptions {
  readonly cwd: string;
  readonly environment: Environment;
  readonly input?: string;
  /** Aborting sends SIGTERM. We still wait for the child, which must end and record its hooks. */
  readonly signal?: AbortSignal;
}

export interface ChildResult {
  readonly stdout: string;
  /** The lines on standard error, without the program's name. */
  readonly messages: readonly string[];
  /** The exit code, or the name of the signal that ended it. */
  readonly status: number | string | null;
}

/** Runs a program to its end, in the same way under Bun and Deno. */
export function runChild(program: string, args: readonly string[], options: ChildOptions): Promise<ChildResult> {
  const { cwd, environment, input = "", signal } = options;
  signal?.throwIfAborted();
  // BUN_OPTIONS, BUN_BE_BUN and similar variables can take over any executable that Bun compiled.
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => !name.startsWith("BUN_")));
  const child = spawn(program, args, { cwd, env });
  const terminate = (): boolean => child.kill("SIGTERM");
  signal?.addEventListener("abort", terminate);

  return new Promise<ChildResult>((resolve, reject) => {
    let [stdout, stderr] = ["", ""];
    child.on("error", (cause) => reject(new HookcageError(`Cannot start ${program}: ${cause.message}`, { cause })));
    child.on("close", (code, signalName) => {
      const messages = stderr.split(/^hookcage: /m).map((message) => message.trim());
      resolve({ stdout, messages: messages.filter(Boolean), status: code ?? signalName });
    });
    child.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
    // Ignore write errors: a child that stops reading, as hookcage does at its size limit, says why in its answer.
    child.stdin.on("error", () => {}).end(input);
  }).finally(() => signal?.removeEventListener("abort", terminate));
}

export function failureOf(program: string, { messages, status }: ChildResult): HookcageError {
  return new HookcageError(messages.join("\n") || `${program} gave no answer, and ended with ${status}`);
}
