import { CHANNELS } from "../../run/channels.ts";
import { ARCHITECTURE } from "../../system/syscall.ts";
import type { Backend } from "../backend.ts";
import { listEntries } from "../list-entries.ts";
import { compileFilter } from "../seccomp/bpf.ts";
import { commonRefusals } from "../seccomp/common.ts";
import { planBwrap } from "./plan.ts";
import { probeBwrap, rememberProbe } from "./probe.ts";
import { rememberMode, restoreWatchedNames } from "./watched-names.ts";

export function bwrapBackend(bwrap: string, stateFolder: string): Backend {
  return {
    name: "bwrap",
    // Options go through a descriptor because they hold granted variables, and anyone can read a command line.
    process: (argv) => ({
      argv: [
        bwrap,
        ...["--die-with-parent", "--new-session", "--json-status-fd", String(CHANNELS.status)],
        ...["--args", String(CHANNELS.plan), "--seccomp", String(CHANNELS.filter), "--", ...argv],
      ],
      cwd: "/",
      environment: {},
    }),
    confine(policy) {
      const { options, watched } = planBwrap(policy, listEntries);
      const restoreMode = watched.length > 0 ? rememberMode(policy.workspace) : undefined;
      return {
        plan: Buffer.from(`${options.join("\0")}\0`),
        filter: compileFilter(commonRefusals(policy.network), ARCHITECTURE),
        gaps: [],
        restore() {
          restoreMode?.();
          return restoreWatchedNames(watched);
        },
      };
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
