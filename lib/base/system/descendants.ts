import { close, makePipe } from "./descriptor.ts";
import { listFolder, tryReadText } from "./files.ts";
import {
  F_SETFL,
  F_SETOWN,
  F_SETSIG,
  O_ASYNC,
  P_ALL,
  P_PID,
  POLLIN,
  PR_SET_CHILD_SUBREAPER,
  SIGKILL,
  WALL,
  WEXITED,
  WNOHANG,
  WNOWAIT,
} from "./kernel.ts";
import { watch } from "./poll.ts";
import { syscall } from "./syscall.ts";

/** The processes we started that are still meant to run. Each leads a session of its own. */
const wanted = new Set<number>();

/** Makes us the parent of whatever a hook leaves behind, however far it detached. */
export function adoptOrphans(): void {
  syscall("prctl", PR_SET_CHILD_SUBREAPER, 1);
}

/** Keeps `endLeftovers` from killing a process and the rest of its session. */
export function spare(pid: number): void {
  wanted.add(pid);
}

/** Spares a child that is no hook until it ends. After that, its pid may go to a process that a hook leaves behind. */
export function spareWhileRunning({ pid, exited }: Pick<Bun.Subprocess, "pid" | "exited">): void {
  spare(pid);
  void exited.then(() => stopSparing(pid));
}

export function isSpared(pid: number): boolean {
  return wanted.has(pid);
}

export function stopSparing(pid: number): void {
  wanted.delete(pid);
}

/**
 * Makes a process group die with us. Gives a function that ends the arrangement, and by default kills the group.
 *
 * We hold both ends of a pipe that sends the group SIGKILL when either end closes. The kernel closes them however we
 * die, so the group ends even when we get no chance to act.
 */
export function killGroupOnExit(pid: number): (fate?: "spare") => void {
  const ends = makePipe();
  for (const end of ends) {
    syscall("fcntl", end, F_SETOWN, -pid);
    syscall("fcntl", end, F_SETSIG, SIGKILL);
    syscall("fcntl", end, F_SETFL, O_ASYNC);
  }
  return (fate) => {
    if (fate === "spare") for (const end of ends) syscall("fcntl", end, F_SETFL, 0);
    ends.forEach(close);
  };
}

/**
 * Kills what confined hooks have left behind, and reaps what has ended. We inherit the children of those that we kill,
 * so this repeats until none is left.
 */
export async function endLeftovers(): Promise<void> {
  while (canWaitFor(P_ALL, 0)) {
    const leftovers = allProcesses().filter(isLeftover);
    if (leftovers.length === 0) return;
    for (const pid of leftovers.filter(isConfined)) {
      // Kill the group too, or a chain of short-lived forks could stay ahead of us.
      const group = syscall("getpgid", pid);
      if (group > 1 && group !== syscall("getpgid", 0)) sendSignal(-group, SIGKILL);
      sendSignal(pid, SIGKILL);
    }
    // Wait without blocking: a process cannot end until we have reaped its traced threads.
    await Promise.all(leftovers.map(endOf));
    for (const pid of leftovers) syscall("waitid", P_PID, pid, 0, WEXITED | WNOHANG | WALL, 0);
  }
}

/** Asking the kernel about each pid is cheaper than reading /proc, and /proc/PID/task/PID/children may not exist. */
function isLeftover(pid: number): boolean {
  if (wanted.has(pid) || !canWaitFor(P_PID, pid) || wanted.has(syscall("getsid", pid))) return false;
  return Number(processField(pid, "PPid")) === process.pid && (isConfined(pid) || !isAlive(pid));
}

/** Every sandbox changes one of these fields, and no process can change them back. */
function isConfined(pid: number): boolean {
  const fields = ["NoNewPrivs", "Seccomp", "Seccomp_filters"];
  return fields.some((name) => processField(pid, name) !== processField(process.pid, name));
}

/** True of our children, and of the threads that we trace. */
function canWaitFor(kind: number, pid: number): boolean {
  return syscall("waitid", kind, pid, 0, WEXITED | WNOHANG | WNOWAIT | WALL, 0) === 0;
}

async function endOf(pid: number): Promise<void> {
  const handle = openProcess(pid);
  if (handle < 0) return Bun.sleep(0);
  const { promise, resolve } = Promise.withResolvers<number>();
  const unwatch = watch(handle, POLLIN, (events) => {
    unwatch();
    resolve(events);
  });
  await promise;
  close(handle);
}

/** Leaves our parent's process group, so that a signal to that group, such as Ctrl-C, does not reach us. */
export function leaveProcessGroup(): void {
  syscall("setpgid", 0, 0);
}

/** A negative `pid` is a process group. */
export function sendSignal(pid: number, signal: number): number {
  return syscall("kill", pid, signal);
}

/** A descriptor that stands for a process and becomes readable when it ends, or a negative errno. */
export function openProcess(pid: number): number {
  return syscall("pidfd_open", pid, 0);
}

/** The living processes of the session that `leader` started. */
export function sessionOf(leader: number): number[] {
  return allProcesses().filter((pid) => syscall("getsid", pid) === leader && isAlive(pid));
}

/** `root` and all that descend from it, whichever session they are in. */
export function descendantsOf(root: number): number[] {
  return allProcesses().filter((pid) => descendsFrom(pid, root));
}

export function isAlive(pid: number): boolean {
  return /^[^ZX]/.test(processField(pid, "State") ?? "");
}

/** One field of /proc/PID/status, such as `Tgid` or `Umask`. */
export function processField(pid: number, name: string): string | undefined {
  return tryReadText(`/proc/${pid}/status`)?.split(`\n${name}:\t`)[1]?.split("\n", 1)[0];
}

/** Whether a process or thread is `root` or descends from it. */
export function descendsFrom(pid: number, root: number): boolean {
  let current = Number(processField(pid, "Tgid"));
  while (current > 1 && current !== root) current = Number(processField(current, "PPid"));
  return current === root;
}

/** Any member of a process group. The leader may have ended. */
export function memberOfGroup(group: number): number | undefined {
  return [group, ...allProcesses()].find((pid) => syscall("getpgid", pid) === group);
}

function allProcesses(): number[] {
  return listFolder("/proc").flatMap(({ name }) => Number(name) || []);
}
