import { HookcageError } from "../../../base/errors.ts";
import { close } from "../../../base/system/descriptor.ts";
import { tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { openRealPath } from "../../../base/system/open-path.ts";
import { ARCHITECTURE } from "../../../base/system/syscall.ts";
import { CHANNELS, FIRST_HANDLE } from "../../launch/channels.ts";
import { HookProcess } from "../../launch/hook-process.ts";
import type { Locations } from "../../workspace/locations.ts";
import { BACKEND_CHANNELS, type Backend } from "../policy/backend.ts";
import { compileFilter } from "../seccomp/bpf.ts";
import { commonRefusals } from "../seccomp/common.ts";
import { PendingNames } from "./pending-names.ts";
import { type Bind, planBwrap } from "./plan.ts";
import { probeBwrap, rememberProbe } from "./probe.ts";
import { postWatchdog } from "./watchdog.ts";
import { watchNames } from "./watched-names.ts";

export function bwrapBackend(bwrap: string, { stateFolder, workspace }: Locations): Backend {
  return {
    name: "bwrap",
    gaps: [],
    async start(launch) {
      const pending = new PendingNames(stateFolder, workspace);
      const pendingBefore = pending.read();
      const policy = await launch.policy();
      const { steps, watched } = planBwrap(policy, listEntries);
      const handles = new Map<string, number>();
      let endWatch = (): string[] => [];
      const restore = (): string[] => {
        try {
          return endWatch();
        } finally {
          handles.forEach(close);
        }
      };
      try {
        const options = steps.flatMap((step) => (typeof step === "string" ? step : bindOptions(step, handles)));
        endWatch = watchNames(watched, policy, handles, pending, pendingBefore);
        const spec = {
          argv: commandLine(bwrap, launch.argv),
          cwd: "/",
          environment: {},
          handles: [...handles.values()],
          watchdog: postWatchdog,
        };
        const child = new HookProcess(spec, [...launch.channels, ...BACKEND_CHANNELS]);
        child.send("plan", Buffer.from(`${options.join("\0")}\0`));
        child.send("filter", compileFilter(commonRefusals(policy.network), ARCHITECTURE));
        return { child, policy, restore };
      } catch (error) {
        restore();
        throw error;
      }
    },
    // bwrap reports an exit code only for a program that it managed to start.
    reachedHook: (status, killed) => status.includes(killed ? "child-pid" : "exit-code"),
    isBroken() {
      const works = probeBwrap(bwrap) === undefined;
      rememberProbe(bwrap, stateFolder, works);
      return !works;
    },
  };
}

/** The plan goes through a descriptor because it holds granted variables, and anyone can read a command line. */
function commandLine(bwrap: string, hook: readonly string[]): string[] {
  return [
    ...[bwrap, "--die-with-parent", "--json-status-fd", String(CHANNELS.status)],
    // bwrap refuses this without the namespaces that the plan asks for last, so a plan cut short starts nothing.
    ...["--hostname", tryReadText("/proc/sys/kernel/hostname")?.trim() || "localhost"],
    ...["--args", String(CHANNELS.plan), "--seccomp", String(CHANNELS.filter), "--", ...hook],
  ];
}

/** Mounts by handle, never by name: a hook that is already running could swap the name for a link to anywhere. */
function bindOptions({ path, writable, protects }: Bind, handles: Map<string, number>): string[] {
  const handle = openRealPath(path);
  if (handle < 0 && protects) throw new HookcageError(`${path} changed while its sandbox was being set up`);
  if (handle < 0) return [];
  const descriptor = FIRST_HANDLE + handles.size;
  handles.set(path, handle);
  return [writable ? "--bind-fd" : "--ro-bind-fd", String(descriptor), path];
}
