import { tryReadText } from "../../../base/system/files.ts";
import { CHANNELS } from "../../launch/channels.ts";
import { usableAbi } from "../landlock/backend.ts";
import type { Backend } from "../policy/backend.ts";
import { hasMountsInTmp } from "../policy/policy.ts";
import { mountsFor } from "./mounts.ts";
import { rulesetForPipes } from "./pipes.ts";
import { withPrivateTmp } from "./private-tmp.ts";
import { followsPlantedLinks, probeBwrap, rememberProbe } from "./probe.ts";

export function bwrapBackend(bwrap: string, stateFolder: string): Backend {
  return {
    name: "bwrap",
    hasOwnMounts: true,

    async start({ request, launcher, startLauncher, isSupervised, policy: getPolicy, kernelRules }) {
      const policy = withPrivateTmp(await getPolicy(), request, () => followsPlantedLinks(bwrap, stateFolder));
      const steps = mountsFor({ ...policy, rules: kernelRules(policy) });
      const mounts = [
        ...steps,
        ...Object.entries(launcher.environment).flatMap(([name, value]) => ["--setenv", name, value]),
        ...["--cap-drop", "ALL", "--unshare-all", ...(policy.network === true ? ["--share-net"] : [])],
      ];
      const ruleset = rulesetForPipes(steps, usableAbi(request.settings), isSupervised && hasMountsInTmp(policy));
      const argv = commandLine(bwrap, launcher.argv);
      return { child: startLauncher({ argv, environment: {}, channels: launcher.channels, mounts }), policy, ruleset };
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
