import { close } from "../../../base/system/descriptor.ts";
import { POLLHUP, POLLIN } from "../../../base/system/kernel.ts";
import { watch } from "../../../base/system/poll.ts";
import {
  canGiveDescriptors,
  LATER,
  PROCEED,
  PROCEED_AND_WAIT,
  StoppedSyscall,
  type SyscallAnswer,
} from "../../../base/system/stopped-call.ts";
import { followTree } from "../../../base/system/traced-threads.ts";
import { answerFor } from "./calls.ts";
import {
  expectToBlock,
  forgetLastCall,
  noteOpensLeftToKernel,
  restartCall,
  retryCall,
  traceCaller,
} from "./interruptions.ts";
import type { SupervisedRun } from "./supervised-run.ts";
import { tuneWakeUps } from "./wake-ups.ts";

const RETRY_MS = 5;
/** The executable starts with the JIT held back, which is faster only while code runs a few times. */
const CALLS_BEFORE_COMPILING = 200;
let answered = 0;

/**
 * Answers the calls that a hook's seccomp filter stops. The kernel allows a hook less than its policy does, and the
 * supervisor adds the rest by making calls on the hook's behalf. So a call that is left to the kernel gains nothing,
 * even if another thread changes its arguments.
 */
export class Supervisor {
  /** Why no supervisor can work on this machine. Known before any of the hook's code runs. */
  unusable: string | undefined;
  /** The error for which the hook was ended, if one of its calls could not be answered correctly. */
  failure: unknown;
  #hasMetHook = false;
  #stop: (() => void) | undefined;

  constructor(
    private readonly run: SupervisedRun,
    private readonly endHook: () => void,
  ) {}

  listen(listener: number): void {
    if (this.run.facts.leftToKernel === "reads") noteOpensLeftToKernel(this.run.facts.pid);
    const noteCaller = tuneWakeUps(listener);
    const unwatch = watch(listener, POLLIN, (events) => {
      // The last process under the filter has gone.
      if (events & POLLHUP) return unwatch();
      const call = events & POLLIN ? StoppedSyscall.receive(listener) : undefined;
      if (call) noteCaller(call.pid);
      if (call && (this.#hasMetHook || this.#canServe(call, listener))) this.#answer(call);
    });
    const unfollow = followTree(this.run.processes);
    this.#stop = () => {
      unfollow();
      unwatch();
      close(listener);
    };
  }

  /** From here on, every stopped call fails. */
  close(): void {
    this.#stop?.();
    this.#stop = undefined;
    this.run.close();
  }

  /** Tests on the first call whether supervising works here. The launcher makes that call for this purpose. */
  #canServe(call: StoppedSyscall, listener: number): boolean {
    if (!canGiveDescriptors(listener)) this.unusable = "it takes Linux 5.9 or later";
    else if (!call.readBytes(call.instructionPointer, 1) && call.isWaiting()) {
      this.unusable = "hookcage may not read a hook's memory, as with kernel.yama.ptrace_scope above 1";
    } else if (!traceCaller(call) && call.isWaiting()) {
      this.unusable = "hookcage may not trace a hook, as when it runs under strace or a debugger";
    }
    if (this.unusable) this.endHook();
    else this.run.processes.begin(call.pid);
    this.#hasMetHook = !this.unusable;
    return this.#hasMetHook;
  }

  #answer(call: StoppedSyscall): void {
    if (++answered === CALLS_BEFORE_COMPILING) Bun.unsafe.setJITPolicy(1);
    forgetLastCall(call.pid);
    try {
      const answer = answerFor(call, this.run);
      this.run.settle(typeof answer === "number" && answer >= 0);
      this.#send(answer, call);
    } catch (error) {
      this.#fail(error);
    }
  }

  #send(answer: SyscallAnswer, call: StoppedSyscall): void {
    if (typeof answer === "number" || answer === PROCEED) {
      call.answer(answer);
    } else if (answer === PROCEED_AND_WAIT) {
      expectToBlock(call);
      call.answer(PROCEED);
    } else if (answer === LATER) {
      setTimeout(() => this.#retry(call), RETRY_MS);
    } else {
      restartCall(call, answer, (error) => this.#fail(error));
    }
  }

  #retry(call: StoppedSyscall): void {
    try {
      if (this.#stop) retryCall(call);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Ends the hook. It would otherwise go on with a wrong answer, and a guard might pass what it should block. */
  #fail(error: unknown): void {
    this.failure ??= error;
    this.endHook();
  }
}
