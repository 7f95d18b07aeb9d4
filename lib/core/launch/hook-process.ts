import type { Subprocess } from "bun";
import { Capture } from "../../base/process/capture.ts";
import { drain, readRemainder, sendAndClose } from "../../base/process/pipe.ts";
import type { RunResult } from "../../base/process/result.ts";
import { adoptOrphans, killGroup, killGroupOnExit } from "../../base/system/descendants.ts";
import { close, makePipe, setNonBlocking } from "../../base/system/descriptor.ts";
import { CHANNELS, FIRST_HANDLE } from "./channels.ts";

export interface ProcessSpec {
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
  /** Open descriptors of ours, which the process gets in order from `FIRST_HANDLE`. */
  readonly handles?: readonly number[];
  /** Posts a further guard on the process group, and gives the function that calls it off. */
  readonly watchdog?: (group: number) => () => Promise<void>;
  /** Wraps the moment of spawning, to change what the process inherits. */
  readonly around?: <T>(spawn: () => T) => T;
}

export type Channel = keyof typeof CHANNELS;

export interface Ending extends RunResult {
  /** What the backend wrote to its status channel. */
  readonly status: string;
}

const OUTPUTS: readonly Channel[] = ["stdout", "stderr", "status", "verdict"];
/** Only a hook without a sandbox can pass its pipes to a process that outlives it. */
const STRAGGLER_PATIENCE_MS = 200;

/** A hook's process, in a session of its own, with pipes of its own and nothing else of ours. */
export class HookProcess {
  readonly pid: number;
  readonly #child: Subprocess;
  readonly #ours = new Map<Channel, number>();
  readonly #endDescendants: () => void;
  readonly #callOffWatchdog: (() => Promise<void>) | undefined;
  readonly #startedAt = performance.now();

  constructor(spec: ProcessSpec, channels: readonly Channel[]) {
    const { argv, cwd, environment, handles = [], around = (spawn) => spawn() } = spec;
    const theirs = new Array<number | "ignore">(FIRST_HANDLE).fill("ignore");
    try {
      for (const channel of channels) {
        const [readEnd, writeEnd] = makePipe();
        const [ours, other] = OUTPUTS.includes(channel) ? [readEnd, writeEnd] : [writeEnd, readEnd];
        setNonBlocking(ours);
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
    this.#endDescendants = killGroupOnExit(this.pid);
    try {
      this.#callOffWatchdog = spec.watchdog?.(this.pid);
    } catch (error) {
      void this.finish(0);
      throw error;
    }
  }

  /** Writes all of an input channel, without waiting for it to be read. */
  send(channel: Channel, bytes: Uint8Array): void {
    void sendAndClose(this.#take(channel), bytes);
  }

  kill(): void {
    killGroup(this.pid);
    this.#child.kill("SIGKILL");
  }

  /** Waits for the hook, killing it at its timeout or when `signal` aborts, and then ends all that it started. */
  async finish(timeoutMs: number, signal?: AbortSignal): Promise<Ending> {
    const [stdout, stderr, verdict] = [new Capture(true), new Capture(false), new Capture(true)];
    const drains = [drain(this.#take("stdout"), stdout), drain(this.#take("stderr"), stderr)];
    if (this.#ours.has("verdict")) drains.push(drain(this.#take("verdict"), verdict));

    let timedOut = false;
    const expire = (): void => {
      timedOut = true;
      this.kill();
    };
    const timer = setTimeout(expire, signal?.aborted ? 0 : timeoutMs);
    signal?.addEventListener("abort", expire);
    await this.#child.exited;
    const durationMs = performance.now() - this.#startedAt;
    clearTimeout(timer);
    signal?.removeEventListener("abort", expire);
    const calledOff = this.#callOffWatchdog?.();
    this.#endDescendants();

    const patience = setTimeout(() => drains.map(({ stop }) => stop()), STRAGGLER_PATIENCE_MS);
    await Promise.all([calledOff, ...drains.map(({ done }) => done)]);
    clearTimeout(patience);
    const status = this.#ours.has("status") ? readRemainder(this.#take("status")) : "";
    this.#ours.forEach(close);

    const { exitCode, signalCode } = this.#child;
    const returned = verdict.finish();
    return {
      exitCode,
      signal: signalCode === null ? null : String(signalCode),
      timedOut: timedOut && exitCode === null,
      durationMs,
      stdout: stdout.finish(),
      stderr: stderr.finish(),
      returned: returned.bytes > 0 ? returned : undefined,
      status,
    };
  }

  #take(channel: Channel): number {
    const descriptor = this.#ours.get(channel);
    if (descriptor === undefined) throw new Error(`the ${channel} channel is not open`);
    this.#ours.delete(channel);
    return descriptor;
  }
}
