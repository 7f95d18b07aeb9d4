import { descendsFrom, isAlive, processField } from "./descendants.ts";
import { CLD_EXITED, CLD_KILLED, SIGKILL } from "./kernel.ts";

/** The traced threads that one process has started, however far they have detached since. */
export class ProcessTree {
  /** The non-zero exit codes of its processes. */
  readonly failedWith = new Set<number>();
  /** Whether one of its processes outlived the first, and was then killed. */
  hasLostSurvivor = false;
  readonly #threads = new Set<number>();
  #first: number | undefined;

  /** `root` is our own child, which under bwrap is an ancestor of the first traced process. */
  constructor(private readonly root: number) {}

  /** Whether any process has outlived the first. Meaningful once that has ended. */
  get hasSurvivors(): boolean {
    return this.#threads.values().some((thread) => thread !== this.#first && this.#isTraced(thread) && isAlive(thread));
  }

  begin(first: number): void {
    this.#first = first;
    this.#threads.add(first);
  }

  /** Whether a process or thread belongs to the tree. */
  has(pid: number): boolean {
    return descendsFrom(pid, this.root) || this.#isTraced(pid);
  }

  noteStart(parent: number, child: number): void {
    if (this.#threads.has(parent)) this.#threads.add(child);
  }

  /** `status` is an exit code or a signal, as `cause` says. */
  noteEnd(thread: number, cause: number, status: number): void {
    if (cause === CLD_EXITED && status !== 0 && descendsFrom(thread, this.root)) this.failedWith.add(status);
    const isSurvivor = this.#threads.delete(thread) && thread !== this.#first && !this.#threads.has(this.#first ?? 0);
    this.hasLostSurvivor ||= isSurvivor && cause === CLD_KILLED && status === SIGKILL && !isAlive(this.root);
  }

  /** We can miss a thread's end, and its number may have gone to a stranger since. */
  #isTraced(thread: number): boolean {
    return this.#threads.has(thread) && Number(processField(thread, "TracerPid")) === process.pid;
  }
}
