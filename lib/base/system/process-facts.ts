// What /proc tells about a process. Every function gives `undefined` for a process that is gone or out of our reach.

import { open, readAll } from "./descriptor.ts";
import { O_RDONLY } from "./kernel.ts";
import { withDescriptor } from "./open-path.ts";

/** The fields of /proc/PID/stat that we use. */
export interface ProcessStat {
  readonly parent: number;
  readonly terminal: string;
  readonly niceness: string;
  /** Together with the pid, this names one process until the machine restarts. */
  readonly startTime: string;
}

export function readProcessFile(pid: number, name: string): string | undefined {
  try {
    const text = withDescriptor(open(`/proc/${pid}/${name}`, O_RDONLY), (file) => readAll(file).toString());
    return typeof text === "string" ? text : undefined;
  } catch {
    return undefined;
  }
}

export function statOfProcess(pid: number): ProcessStat | undefined {
  const text = readProcessFile(pid, "stat");
  if (!text) return undefined;
  // The second field is the program's name in brackets, which may hold spaces. The third has index 0 here.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  return { parent: Number(fields[1]), terminal: `${fields[4]}`, niceness: `${fields[16]}`, startTime: `${fields[19]}` };
}

/** When a process started, like `Date.now()`, to within 10 ms. /proc counts in hundredths of a second from boot. */
export function startOfProcess(pid: number): number | undefined {
  const [other, own] = [statOfProcess(pid), statOfProcess(process.pid)];
  return other && own && performance.timeOrigin - (Number(own.startTime) - Number(other.startTime)) * 10;
}

/** The variables that a process was started with. */
export function environmentOf(pid: number): Record<string, string> | undefined {
  const entries = readProcessFile(pid, "environ")
    ?.split("\0")
    .filter((entry) => entry.indexOf("=") > 0);
  return entries && Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
}
