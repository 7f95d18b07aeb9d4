import { close, makePipe } from "./descriptor.ts";
import { listFolder, tryReadText } from "./files.ts";
import {
  F_SETFL,
  F_SETOWN,
  F_SETSIG,
  O_ASYNC,
  P_ALL,
  P_PID,
  PR_SET_CHILD_SUBREAPER,
  SIGKILL,
  WALL,
  WEXITED,
  WNOHANG,
  WNOWAIT,
} from "./kernel.ts";
import { syscall } from "./syscall.ts";

/** The processes we started that are still meant to run. Each leads a session of its own. */
const wanted = new Set<number>();

/** Makes us the parent of whatever a hook leaves behind, however far it detached. */
export function adoptOrphans(): void {
  syscall("prctl", PR_SET_CHILD_SUBREAPER, 1);
}

/** Keeps a process, and the rest of its session, from being taken for a leftover. */
export function spare(pid: number): void {
  wanted.add(pid);
}

export function isSpared(pid: number): boolean {
  return wanted.has(pid);
}

export function stopSparing(pid: number): void {
  wanted.delete(pid);
}

/**
 * Ties a process group's life to ours, and gives the function that ends it.
 *
 * We hold both ends of a pipe that signals the group with SIGKILL when either closes. The kernel closes them however
 * we die, so the group ends even when we get no chance to act.
 */
export function killGroupOnExit(pid: number): () => void {
  const ends = makePipe();
  for (const end of ends) {
    syscall("fcntl", end, F_SETOWN, -pid);
    syscall("fcntl", end, F_SETSIG, SIGKILL);
    syscall("fcntl", end, F_SETFL, O_ASYNC);
  }
  return () => ends.forEach(close);
}

/** Kills and reaps our unwanted children. Each death hands us that child's children, so it repeats until none is left. */
export function endLeftovers(): void {
  while (isChild(P_ALL, 0)) {
    // Asking the kernel about each pid is cheaper than reading /proc/*/stat, and /proc/*/children may not exist.
    const leftovers = allProcesses().filter(
      (pid) => !wanted.has(pid) && isChild(P_PID, pid) && !wanted.has(syscall("getsid", pid)),
    );
    if (leftovers.length === 0) return;
    for (const pid of leftovers) {
      // The group too, or a chain of short-lived forks could stay ahead of us.
      const group = syscall("getpgid", pid);
      if (group > 1 && group !== syscall("getpgid", 0)) killGroup(group);
      syscall("kill", pid, SIGKILL);
    }
    for (const pid of leftovers) syscall("waitid", P_PID, pid, 0, WEXITED | WALL, 0);
  }
}

function isChild(kind: number, pid: number): boolean {
  return syscall("waitid", kind, pid, 0, WEXITED | WNOHANG | WNOWAIT | WALL, 0) === 0;
}

export function killGroup(leader: number): void {
  syscall("kill", -leader, SIGKILL);
}

/** A descriptor that becomes readable when a process ends, or a negative errno. */
export function openProcess(pid: number): number {
  return syscall("pidfd_open", pid, 0);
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

/** A process of the group, which need not be its leader, as that may have ended. */
export function memberOfGroup(group: number): number | undefined {
  return [group, ...allProcesses()].find((pid) => syscall("getpgid", pid) === group);
}

function allProcesses(): number[] {
  return listFolder("/proc").flatMap(({ name }) => Number(name) || []);
}
