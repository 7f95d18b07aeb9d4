import { holdsCapability } from "../../../base/system/capabilities.ts";
import { tryReadText } from "../../../base/system/files.ts";
import { CAP_SYS_ADMIN } from "../../../base/system/kernel.ts";
import { CHANNELS } from "../../launch/channels.ts";
import type { Backend } from "../cage/backend.ts";
import { hasMountsInTmp } from "../cage/policy.ts";
import { withPrivateTmp } from "../cage/private-tmp.ts";
import { usableAbi } from "../landlock/backend.ts";
import { leaveReads, resolverMounts } from "./kernel-reads.ts";
import { mountsFor } from "./mounts.ts";
import { rulesetForPipes } from "./pipes.ts";
import { followsPlantedLinks, probeBwrap, rememberProbe } from "./probe.ts";

export function bwrapBackend(bwrap: string, stateFolder: string): Backend {
  return {
    name: "bwrap",
    hasOwnMounts: true,

    start({ cage, launcher, startLauncher, kernelRules }) {
      // In a user namespace, other users' files appear as owned by nobody, and no capability applies to them.
      const needsUserNamespace = process.getuid?.() !== 0 || !holdsCapability(CAP_SYS_ADMIN);
      const overridesModes = cage.overridesModes && !needsUserNamespace;
      const policy = withPrivateTmp(cage, () => followsPlantedLinks(bwrap, stateFolder));
      const resolver = cage.isSupervised ? resolverMounts(policy) : undefined;
      const links = [
        ...new Map([...policy.links, ...(resolver?.links ?? [])].map((link) => [link.path, link])).values(),
      ];
      const steps = mountsFor({ ...policy, links, rules: kernelRules(policy) }, resolver?.masks);
      const mounts = [
        ...steps,
        ...Object.entries(launcher.environment).flatMap(([name, value]) => ["--setenv", name, value]),
        ...["--cap-drop", "ALL", ...(overridesModes ? ["--cap-add", "CAP_DAC_OVERRIDE"] : [])],
        ...(needsUserNamespace ? ["--unshare-user-try"] : []),
        ...(policy.network === true ? [] : ["--unshare-net"]),
        ...["--unshare-ipc", "--unshare-pid", "--unshare-cgroup-try", "--unshare-uts"],
      ];
      const ruleset = rulesetForPipes(steps, usableAbi(cage.backends), cage.isSupervised && hasMountsInTmp(policy));
      const argv = commandLine(bwrap, launcher.argv, cage.isSupervised);
      const reads = cage.mayGoUnwatched && resolver ? leaveReads(policy, resolver, ruleset) : { ruleset };
      const child = startLauncher({ argv, environment: {}, channels: launcher.channels, mounts });
      return { child, policy, overridesModes, ...reads };
    },

    isBroken() {
      const works = probeBwrap(bwrap) === undefined;
      rememberProbe(bwrap, stateFolder, works);
      return !works;
    },
  };
}

/** Options go through a descriptor because they hold environment variables, and anyone can read a command line. */
function commandLine(bwrap: string, launcher: readonly string[], isSupervised: boolean): string[] {
  return [
    bwrap,
    // This would end the sandbox with the hook's first process. A supervisor ends it later, and its death does too.
    ...(isSupervised ? [] : ["--die-with-parent"]),
    // --hostname requires --unshare-uts, the last option sent. So bwrap starts nothing if the options are cut short.
    ...["--hostname", tryReadText("/proc/sys/kernel/hostname")?.trim() || "localhost"],
    ...["--args", String(CHANNELS.mounts), "--", ...launcher],
  ];
}
