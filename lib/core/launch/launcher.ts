import { dropCapabilities, hasCapabilities } from "../../base/system/capabilities.ts";
import { adoptOrphans } from "../../base/system/descendants.ts";
import { close, open, setCloseOnExec, writeAll } from "../../base/system/descriptor.ts";
import { replaceProcess } from "../../base/system/exec.ts";
import { O_WRONLY } from "../../base/system/kernel.ts";
import type { Ruleset } from "../../base/system/restrict.ts";
import { applyRuleset, forgoNewPrivileges, installFilter } from "../../base/system/restrict.ts";
import { checked } from "../../base/system/syscall.ts";
import { CHANNELS, readChannel } from "./channels.ts";

/** What hookcage sends to the copy of itself that becomes the hook. */
export interface LaunchPlan {
  /** Absent on a kernel without Landlock, where bwrap's namespaces are around the launcher already. */
  readonly ruleset?: Ruleset;
  /** The seccomp program, in base64. */
  readonly filter: string;
  /** Whether that program stops calls for a supervisor. */
  readonly supervised: boolean;
  readonly cwd: string;
  readonly argv: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly isPlugin: boolean;
  /** Whether a plugin may be loaded in this process, saving the exec of `argv`. */
  readonly maySkipExec: boolean;
}

/** What the launcher writes to its status channel, which is closed before any code of the hook runs. */
export const STATUS = { confined: "confined", noListener: "no listener" } as const;

/**
 * Confines this process and turns it into the hook. It is a process of its own because a hook can reach whatever
 * shares its Landlock domain, which would be hookcage if a thread of ours were confined instead.
 *
 * Returns only when every thread is confined and the caller is to load the plugin.
 */
export function becomeHook(): void {
  const plan: LaunchPlan = JSON.parse(readChannel(CHANNELS.plan).toString());
  process.chdir(plan.cwd);
  // Orphans stay with the hook while it runs, so any that reach hookcage belong to a hook that has ended.
  adoptOrphans();

  const privileged = hasCapabilities();
  if (privileged) dropCapabilities();
  const stays = plan.maySkipExec && !privileged;
  forgoNewPrivileges();
  if (plan.ruleset) applyRuleset(plan.ruleset, stays);
  const failure = installFilter(
    Buffer.from(plan.filter, "base64"),
    stays,
    plan.supervised ? CHANNELS.status : undefined,
  );
  if (plan.supervised && failure) writeAll(CHANNELS.status, STATUS.noListener);
  checked("installing the seccomp filter", failure);
  // One stopped call, before any of the hook's. A supervisor that cannot serve it ends this process.
  if (plan.supervised) close(checked("meeting the supervisor", open("/dev/null", O_WRONLY)));

  writeAll(CHANNELS.status, STATUS.confined);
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
