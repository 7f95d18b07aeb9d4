import type { Subprocess } from "bun";
import { Capture } from "../../base/process/capture.ts";
import type { Drain } from "../../base/process/pipe.ts";
import { drain, sendAndClose } from "../../base/process/pipe.ts";
import type { RunResult } from "../../base/process/result.ts";
import {
  adoptOrphans,
  endLeftovers,
  isAlive,
  killGroupOnExit,
  sendSignal,
  spare,
  stopSparing,
} from "../../base/system/descendants.ts";
import { close, makePipe, setStatusFlags } from "../../base/system/descriptor.ts";
import { O_NONBLOCK, POLLIN, SIGKILL } from "../../base/system/kernel.ts";
import { watch } from "../../base/system/poll.ts";
import { resumeThreads } from "../../base/system/traced-threads.ts";
import { makeSocketPair, receiveMessage } from "../../base/system/unix-sockets.ts";
import { CHANNELS, FIRST_HANDLE } from "./channels.ts";
import { askToEnd } from "./stop-hook.ts";

export interface ProcessSpec {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
  /** Open descriptors of ours, which the process gets in order from `FIRST_HANDLE`. */
  readonly handles?: readonly number[];
  /** Wraps the moment of spawning, to change what the process inherits. */
  readonly around?: <T>(spawn: () => T) => T;
  readonly isBwrap?: boolean;
}

export type Channel = keyof typeof CHANNELS;

export interface ProcessResult extends RunResult {
  /** What the launcher wrote to its status channel. */
  readonly status: string;
}

const OUTPUTS: readonly Channel[] = ["stdout", "stderr", "status", "verdict"];
const KILL_PATIENCE_MS = 1000;

/** A hook's process. It has its own session and pipes, and inherits no other descriptor but `handles`. */
export class HookProcess {
  readonly pid: number;
  readonly #child: Subprocess;
  readonly #isBwrap: boolean;
  readonly #ours = new Map<Channel, number>();
  #endGroup: ((fate?: "spare") => void) | undefined;
  /** What to do once the hook has ended. */
  readonly #closers: (() => void)[] = [];
  readonly #drains: Drain[] = [];
  readonly #output = { stdout: new Capture(true), stderr: new Capture(false), verdict: new Capture(true) };
  #status = "";
  #stopping: Promise<string> | undefined;
  #ending: Pick<RunResult, "timedOut" | "durationMs"> & { readonly stoppedBy?: string } = {
    timedOut: false,
    durationMs: 0,
  };

  constructor(spec: ProcessSpec, channels: readonly Channel[]) {
    const { argv, cwd, environment, handles = [], around = (spawn) => spawn() } = spec;
    const theirs = new Array<number | "ignore">(FIRST_HANDLE).fill("ignore");
    try {
      for (const channel of channels) {
        // Only a socket can carry a descriptor.
        const [readEnd, writeEnd] = channel === "status" ? makeSocketPair() : makePipe();
        const [ours, other] = OUTPUTS.includes(channel) ? [readEnd, writeEnd] : [writeEnd, readEnd];
        setStatusFlags(ours, O_NONBLOCK);
        this.#ours.set(channel, ours);
        theirs[CHANNELS[channel]] = other;
      }
      const [stdin, stdout, stderr, ...more] = theirs;
      adoptOrphans();
      this.#child = around(() =>
        Bun.spawn([...argv], {
          cwd,
          env: environment,
          stdio: [stdin, stdout, stderr, ...more, ...handles],
          detached: true,
        }),
      );
    } catch (error) {
      this.#ours.forEach(close);
      throw error;
    } finally {
      for (const descriptor of theirs) if (typeof descriptor === "number") close(descriptor);
    }
    this.pid = this.#child.pid;
    this.#isBwrap = spec.isBwrap === true;
    spare(this.pid);
    // Delay this for bwrap until its launcher reports. If bwrap were killed during setup, its first child, which as a
    // namespace's init ignores the signal, would wait for ever. Until then, bwrap ends by itself when we do.
    if (!spec.isBwrap) this.#endGroup = killGroupOnExit(this.pid);
  }

  /** Writes all of an input channel, without waiting for it to be read. */
  send(channel: Channel, bytes: Uint8Array): void {
    this.#closers.push(sendAndClose(this.#take(channel), bytes));
  }

  /** Follows the status channel. `onListener` gets the seccomp listener, if the launcher sends one. */
  followStatus(onListener: (listener: number) => void): void {
    const socket = this.#take("status");
    const receive = (): void => {
      const { text, descriptor } = receiveMessage(socket);
      this.#status += text;
      if (descriptor !== undefined) onListener(descriptor);
    };
    const unwatch = watch(socket, POLLIN, () => {
      unwatch();
      this.#endGroup ??= killGroupOnExit(this.pid);
      receive();
    });
    this.#drains.push({ flush: receive, close: () => close(socket) });
    this.#closers.push(unwatch);
  }

  get isRunning(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null && isAlive(this.pid);
  }

  kill(): void {
    sendSignal(-this.pid, SIGKILL);
    this.#child.kill("SIGKILL");
  }

  /** Stops the hook now, with only the short grace period for cleaning up. */
  terminate(): void {
    this.#stopping ??= this.#stop(AbortSignal.abort());
  }

  /** Ends a launcher that has had no instructions. */
  async discard(): Promise<void> {
    // The pid of a launcher that ended long ago may be another process's by now.
    if (this.isRunning) this.kill();
    await this.wait(KILL_PATIENCE_MS);
    await this.end();
  }

  /**
   * Waits for the hook's first process, stopping the hook at its timeout or when `signal` aborts. Gives whether the
   * hook ended by itself. Whatever it started keeps running until `end` is called.
   */
  async wait(timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const startedAt = performance.now();
    for (const name of ["stdout", "stderr", "verdict"] as const)
      if (this.#ours.has(name)) this.#drains.push(drain(this.#take(name), this.#output[name]));

    let durationMs: number | undefined;
    let timedOut = false;
    const expire = (): void => {
      durationMs ??= performance.now() - startedAt;
      // On a busy machine, the hook may have ended in time without our having seen the exit yet.
      timedOut ||= isAlive(this.pid);
      if (timedOut) this.#stopping ??= this.#stop(signal);
      else this.kill();
    };
    const timer = setTimeout(expire, signal?.aborted ? 0 : timeoutMs);
    signal?.addEventListener("abort", expire);
    await this.#child.exited;
    durationMs ??= performance.now() - startedAt;
    clearTimeout(timer);
    signal?.removeEventListener("abort", expire);

    resumeThreads();
    this.#ending = { timedOut, durationMs, stoppedBy: await this.#stopping };
    return this.#stopping === undefined;
  }

  /** Ends all that the hook started, and closes its channels. "spare" leaves an unconfined hook's processes running. */
  async end(fate?: "spare"): Promise<void> {
    this.#endGroup?.(fate);
    stopSparing(this.pid);
    await endLeftovers();
    for (const closer of this.#closers) closer();
    for (const each of this.#drains.splice(0)) {
      each.flush();
      each.close();
    }
    this.#ours.forEach(close);
  }

  /** How the hook ended, with its output so far. Call it once, after `wait`. */
  result(): ProcessResult {
    for (const each of this.#drains) each.flush();
    const { stdout, stderr, verdict } = this.#output;
    const { timedOut, durationMs, stoppedBy } = this.#ending;
    const { exitCode, signalCode } = this.#child;
    const returned = verdict.finish();
    return {
      // The exit code of a hook that we stopped is not a verdict.
      exitCode: stoppedBy ? null : exitCode,
      signal: stoppedBy ?? (signalCode === null ? null : String(signalCode)),
      timedOut,
      durationMs,
      stdout: stdout.finish(),
      stderr: stderr.finish(),
      returned: returned.bytes > 0 ? returned : undefined,
      status: this.#status.trim(),
    };
  }

  /** Stops the hook, and gives the name of the signal that was needed. */
  async #stop(hurry: AbortSignal | undefined): Promise<string> {
    const hasEnded = await askToEnd(this.pid, this.#isBwrap ? "bwrap" : "hook", hurry);
    this.kill();
    return hasEnded ? "SIGTERM" : "SIGKILL";
  }

  #take(channel: Channel): number {
    const descriptor = this.#ours.get(channel);
    if (descriptor === undefined) throw new Error(`the ${channel} channel is not open`);
    this.#ours.delete(channel);
    return descriptor;
  }
}
