import { HookcageError } from "../../errors.ts";
import { CHANNELS, FIRST_HANDLE } from "../../run/channels.ts";
import { HookProcess } from "../../run/hook-process.ts";
import { close } from "../../system/descriptor.ts";
import { openRealPath } from "../../system/open-path.ts";
import { ARCHITECTURE } from "../../system/syscall.ts";
import { BACKEND_CHANNELS, type Backend } from "../backend.ts";
import { listEntries } from "../list-entries.ts";
import { compileFilter } from "../seccomp/bpf.ts";
import { commonRefusals } from "../seccomp/common.ts";
import { type Bind, planBwrap } from "./plan.ts";
import { probeBwrap, rememberProbe } from "./probe.ts";
import { watchNames } from "./watched-names.ts";

export function bwrapBackend(bwrap: string, stateFolder: string): Backend {
  return {
    name: "bwrap",
    gaps: [],
    async start(launch) {
      const policy = await launch.policy();
      const { steps, watched } = planBwrap(policy, listEntries);
      const handles = new Map<string, number>();
      try {
        const options = steps.flatMap((step) => (typeof step === "string" ? step : bindOptions(step, handles)));
        const restoreNames = watchNames(watched, policy, handles);
        // The options go through a descriptor because they hold granted variables, and anyone can read a command line.
        const argv = [
          ...[bwrap, "--die-with-parent", "--new-session", "--json-status-fd", String(CHANNELS.status)],
          ...["--args", String(CHANNELS.plan), "--seccomp", String(CHANNELS.filter), "--", ...launch.argv],
        ];
        const spec = { argv, cwd: "/", environment: {}, handles: [...handles.values()] };
        const child = new HookProcess(spec, [...launch.channels, ...BACKEND_CHANNELS]);
        child.send("plan", Buffer.from(`${options.join("\0")}\0`));
        child.send("filter", compileFilter(commonRefusals(policy.network), ARCHITECTURE));
        const restore = (): string[] => {
          const notices = restoreNames();
          handles.forEach(close);
          return notices;
        };
        return { child, policy, restore };
      } catch (error) {
        handles.forEach(close);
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

/** Mounts by handle, never by name: a hook that is already running could swap the name for a link to anywhere. */
function bindOptions({ path, writable, protects }: Bind, handles: Map<string, number>): string[] {
  const handle = openRealPath(path);
  if (handle < 0 && protects) throw new HookcageError(`${path} changed while its sandbox was being set up`);
  if (handle < 0) return [];
  const descriptor = FIRST_HANDLE + handles.size;
  handles.set(path, handle);
  return [writable ? "--bind-fd" : "--ro-bind-fd", String(descriptor), path];
}
