import { HookcageError } from "../../../base/errors.ts";
import { close } from "../../../base/system/descriptor.ts";
import { tryReadText } from "../../../base/system/files.ts";
import { encodeName } from "../../../base/system/names.ts";
import { openRealPath } from "../../../base/system/open-path.ts";
import { CHANNELS, FIRST_HANDLE } from "../../launch/channels.ts";
import { HookProcess } from "../../launch/hook-process.ts";
import { usableAbi } from "../landlock/backend.ts";
import type { Backend } from "../policy/backend.ts";
import { hasMountsInTmp } from "../policy/policy.ts";
import { rulesetForPipes } from "./pipes.ts";
import type { Bind } from "./plan.ts";
import { planMounts } from "./plan.ts";
import { withPrivateTmp } from "./private-tmp.ts";
import { followsPlantedLinks, probeBwrap, rememberProbe } from "./probe.ts";

export function bwrapBackend(bwrap: string, stateFolder: string): Backend {
  return {
    name: "bwrap",

    async start({ request, launcher, channels, isSupervised, policy: planPolicy, kernelRules }) {
      const policy = withPrivateTmp(await planPolicy(), request, () => followsPlantedLinks(bwrap, stateFolder));
      const steps = planMounts({ ...policy, rules: kernelRules(policy) });
      const handles: number[] = [];
      try {
        const options = [
          ...steps.flatMap((step) => (typeof step === "string" ? step : bindOptions(step, handles))),
          ...Object.entries(launcher.environment).flatMap(([name, value]) => ["--setenv", name, value]),
          ...["--cap-drop", "ALL", "--unshare-all", ...(policy.network === true ? ["--share-net"] : [])],
        ];
        const spec = { argv: commandLine(bwrap, launcher.argv), cwd: "/", environment: {}, handles };
        const child = new HookProcess(spec, [...channels, "mounts"]);
        child.send("mounts", encodeName(`${options.join("\0")}\0`));
        return {
          child,
          policy,
          ruleset: rulesetForPipes(steps, usableAbi(request.settings), isSupervised && hasMountsInTmp(policy)),
        };
      } finally {
        handles.forEach(close);
      }
    },

    isBroken() {
      const works = probeBwrap(bwrap) === undefined;
      rememberProbe(bwrap, stateFolder, works);
      return !works;
    },
  };
}

/** The options go through a descriptor because they hold variables, and anyone can read a command line. */
function commandLine(bwrap: string, launcher: readonly string[]): string[] {
  return [
    ...[bwrap, "--die-with-parent"],
    // bwrap refuses this without the namespaces that the options ask for last, so a list cut short starts nothing.
    ...["--hostname", tryReadText("/proc/sys/kernel/hostname")?.trim() || "localhost"],
    ...["--args", String(CHANNELS.mounts), "--", ...launcher],
  ];
}

/** Mounts by handle, never by name: a hook that is already running could swap the name for a link to anywhere. */
function bindOptions({ path, real, writable, protects }: Bind, handles: number[]): string[] {
  const handle = openRealPath(real);
  if (handle < 0 && protects) throw new HookcageError(`${path} changed while its sandbox was being set up`);
  if (handle < 0) return [];
  return [writable ? "--bind-fd" : "--ro-bind-fd", String(FIRST_HANDLE + handles.push(handle) - 1), path];
}
