import { dropCapabilities, hasCapabilities } from "../../base/system/capabilities.ts";
import { adoptOrphans } from "../../base/system/descendants.ts";
import { close, open, setCloseOnExec, writeAll } from "../../base/system/descriptor.ts";
import { replaceProcess } from "../../base/system/exec.ts";
import { CAP_DAC_OVERRIDE, O_WRONLY } from "../../base/system/kernel.ts";
import { openRealPath } from "../../base/system/open-path.ts";
import type { Ruleset } from "../../base/system/restrict.ts";
import { applyRuleset, forgoNewPrivileges, installFilter } from "../../base/system/restrict.ts";
import { checked } from "../../base/system/syscall.ts";
import { messageForDescriptor } from "../../base/system/unix-sockets.ts";
import { CHANNELS, readChannel } from "./channels.ts";

/** What hookcage sends to the copy of itself that becomes the hook. */
export interface LaunchInstructions {
  /** Absent on a kernel without Landlock, where bwrap's namespaces are around the launcher already. */
  readonly ruleset?: Ruleset;
  /** The seccomp program, in base64. */
  readonly filter: string;
  /** Whether the filter stops calls for a supervisor. */
  readonly supervised: boolean;
  readonly cwd: string;
  readonly argv: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
  readonly isPlugin: boolean;
  /** Whether root keeps its right to read files whatever their modes say. */
  readonly overridesModes: boolean;
  /** Whether a plugin may be loaded in this process, saving the exec of `argv`. */
  readonly maySkipExec: boolean;
}

/** What the launcher writes to its status channel, which is closed before any code of the hook runs. */
export const STATUS = { confined: "confined", noListener: "no listener" } as const;

/**
 * Confines this process and turns it into the hook. The launcher is a separate process because a hook can reach
 * whatever shares its Landlock domain: confining one of hookcage's own threads would expose hookcage.
 *
 * Returns only when every thread is confined and the caller is to load the plugin.
 */
export function becomeHook(): void {
  const instructions: LaunchInstructions = JSON.parse(readChannel(CHANNELS.instructions).toString());
  process.chdir(instructions.cwd);
  // The hook adopts its own orphans while it runs, so any orphan that reaches hookcage is from a hook that has ended.
  adoptOrphans();

  const privileged = hasCapabilities();
  if (privileged) dropCapabilities(instructions.overridesModes ? CAP_DAC_OVERRIDE : undefined);
  const stays = instructions.maySkipExec && !privileged;
  forgoNewPrivileges();
  if (instructions.ruleset) applyRuleset(instructions.ruleset, stays);
  const failure = installFilter(
    Buffer.from(instructions.filter, "base64"),
    stays,
    instructions.supervised ? CHANNELS.status : undefined,
  );
  if (instructions.supervised && failure) writeAll(CHANNELS.status, STATUS.noListener);
  checked("installing the seccomp filter", failure);
  // Test the supervisor with one call before the hook runs. A supervisor that cannot serve it ends this process.
  if (instructions.supervised) close(checked("meeting the supervisor", open("/dev/null", O_WRONLY)));

  writeAll(CHANNELS.status, STATUS.confined);
  if (stays) close(CHANNELS.status);
  else execute(instructions);
}

/** Runs the parts of `becomeHook` that are slow to load and change nothing. */
export function rehearseConfining(): void {
  process.chdir("/");
  hasCapabilities();
  close(openRealPath("/"));
  messageForDescriptor();
  JSON.parse(Buffer.from(btoa("{}"), "base64").toString());
}

/** Replaces this process, which ends Bun's other, unconfined threads before any code of the hook runs. */
function execute({ argv, environment, isPlugin }: LaunchInstructions): void {
  // Bun marks the descriptors it inherits close-on-exec.
  for (const channel of isPlugin ? [CHANNELS.plugin, CHANNELS.verdict] : []) setCloseOnExec(channel, false);
  setCloseOnExec(CHANNELS.status, true);
  const failure = replaceProcess(argv, environment);
  writeAll(CHANNELS.status, ", but not started");
  checked(`starting ${argv[0]}`, failure);
}
