import { close, setCloseOnExec, writeAll } from "../../../base/system/descriptor.ts";
import { addressOf, checked, syscall } from "../../../base/system/syscall.ts";
import { CHANNELS, readChannel } from "../../launch/channels.ts";
import { dropCapabilities, hasCapabilities } from "../../../base/system/capabilities.ts";
import type { Ruleset } from "./plan.ts";
import { restrictSelf } from "../../../base/system/restrict.ts";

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

const PR_SET_CHILD_SUBREAPER = 36;
const [SIGPIPE, SIGXFSZ, SIG_SETMASK] = [13, 25, 2];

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
  syscall("prctl", PR_SET_CHILD_SUBREAPER, 1);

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
  // Bun ignores these two, and an ignored signal would stay so in the hook.
  for (const signal of [SIGPIPE, SIGXFSZ]) syscall("rt_sigaction", signal, new Uint8Array(32), 0, 8);
  syscall("rt_sigprocmask", SIG_SETMASK, new Uint8Array(8), 0, 8);
  // Bun also marks the descriptors it inherits close-on-exec.
  for (const channel of isPlugin ? [CHANNELS.plugin, CHANNELS.verdict] : []) setCloseOnExec(channel, false);
  const [program = ""] = argv;
  const variables = Object.entries(environment).map(([name, value]) => `${name}=${value}`);
  setCloseOnExec(CHANNELS.status, true);
  const failure = syscall("execve", program, stringArray(argv), stringArray(variables));
  writeAll(CHANNELS.status, ", but not started");
  checked(`starting ${program}`, failure);
}

/** A C array of strings. The text follows the pointers in one buffer, so none of it can be collected early. */
function stringArray(strings: readonly string[]): Buffer {
  let offset = (strings.length + 1) * 8;
  const buffer = Buffer.alloc(offset + Buffer.byteLength(strings.join("\0")) + 1);
  const address = addressOf(buffer);
  strings.forEach((text, index) => {
    buffer.writeBigUInt64LE(BigInt(address + offset), index * 8);
    offset += buffer.write(text, offset) + 1;
  });
  return buffer;
}
