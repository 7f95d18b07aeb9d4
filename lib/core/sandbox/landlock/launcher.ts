import { dropCapabilities, hasCapabilities } from "../../../base/system/capabilities.ts";
import { adoptOrphans } from "../../../base/system/descendants.ts";
import { close, setCloseOnExec, writeAll } from "../../../base/system/descriptor.ts";
import { replaceProcess } from "../../../base/system/exec.ts";
import type { Ruleset } from "../../../base/system/restrict.ts";
import { restrictSelf } from "../../../base/system/restrict.ts";
import { checked } from "../../../base/system/syscall.ts";
import { CHANNELS, readChannel } from "../../launch/channels.ts";

/** What hookcage sends to the copy of itself that becomes the hook. */
export interface LaunchPlan {
  readonly ruleset: Ruleset;
  readonly cwd: string;
  readonly argv: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly isPlugin: boolean;
  /** Whether a plugin may be loaded in this process, saving the exec of `argv`. */
  readonly mayStay: boolean;
}

/**
 * Confines this process and turns it into the hook. It is a process of its own because a hook can reach whatever
 * shares its Landlock domain, which would be hookcage if a thread of ours were confined instead.
 *
 * Returns only when every thread is confined and the caller is to load the plugin.
 */
export function becomeHook(): void {
  const plan: LaunchPlan = JSON.parse(readChannel(CHANNELS.plan).toString());
  const filter = readChannel(CHANNELS.filter);
  process.chdir(plan.cwd);
  // Orphans stay with the hook while it runs, so any that reach hookcage belong to a hook that has ended.
  adoptOrphans();

  const privileged = hasCapabilities();
  if (privileged) dropCapabilities();
  const stays = plan.mayStay && !privileged;
  restrictSelf(plan.ruleset, filter, stays);
  writeAll(CHANNELS.status, "confined");
  if (stays) close(CHANNELS.status);
  else execute(plan);
}

/** Replaces this process, which ends Bun's other, unconfined threads before any code of the hook runs. */
function execute({ argv, environment, isPlugin }: LaunchPlan): void {
  // Bun marks the descriptors it inherits close-on-exec.
  for (const channel of isPlugin ? [CHANNELS.plugin, CHANNELS.verdict] : []) setCloseOnExec(channel, false);
  setCloseOnExec(CHANNELS.status, true);
  const failure = replaceProcess(argv, environment);
  writeAll(CHANNELS.status, ", but not started");
  checked(`starting ${argv[0]}`, failure);
}
