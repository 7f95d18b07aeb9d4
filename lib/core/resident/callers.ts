// Who may use a resident engine. The engine is unconfined, so a caller must have every right that the engine has.

import { lstat, tryReadLink } from "../../base/system/files.ts";
import { environmentOf, readProcessFile, statOfProcess } from "../../base/system/process-facts.ts";
import { agentBehind } from "./address.ts";

const NAMESPACES = ["cgroup", "ipc", "mnt", "net", "pid", "time", "user", "uts"];
/** The lines of /proc/PID/status that a child inherits and that can change what it may do. */
const INHERITED_STATUS = /^(Umask|TracerPid|Uid|Gid|Groups|Cap\w+|NoNewPrivs|Seccomp\w*|Cpus_allowed):.*/gm;

/** What an event takes from the process that it would otherwise run in. */
export interface Caller {
  readonly parent: number;
  readonly cwd: string;
  readonly environment: Readonly<Record<string, string>>;
}

/** The process `pid`, if `agent` started it from our executable and its surroundings are `ours`. */
export function callerFrom(pid: number, agent: number, ours: string): Caller | undefined {
  const parent = statOfProcess(pid)?.parent;
  if (parent === undefined || agentBehind(parent) !== agent) return undefined;
  if (surroundingsOf(pid) !== ours) return undefined;
  const [cwd, environment] = [tryReadLink(`/proc/${pid}/cwd`), environmentOf(pid)];
  // A folder that was deleted or moved has no name that we could enter.
  const isThere = typeof cwd === "string" && identityOf(cwd) === identityOf(`/proc/${pid}/cwd/`);
  return isThere && environment ? { parent, cwd, environment } : undefined;
}

/** Makes this process look like the caller to the code that answers an event. */
export function standIn({ parent, cwd, environment }: Caller): void {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, environment);
  Object.assign(process, { ppid: parent });
}

/** Everything about a process that its children inherit, apart from its variables and its working folder. */
export function surroundingsOf(pid: number): string {
  const { terminal, niceness } = statOfProcess(pid) ?? {};
  return JSON.stringify([
    ["exe", ...NAMESPACES.map((name) => `ns/${name}`)].map((name) => tryReadLink(`/proc/${pid}/${name}`)),
    ["cgroup", "limits", "attr/current"].map((name) => readProcessFile(pid, name)),
    readProcessFile(pid, "status")?.match(INHERITED_STATUS),
    [identityOf(`/proc/${pid}/root/`), terminal, niceness],
  ]);
}

function identityOf(folder: string): string {
  const status = lstat(folder);
  return `${status?.dev} ${status?.ino}`;
}
