import { dirname } from "node:path";
import { quote } from "../../base/shell/quote.ts";
import { LONGEST_TIMEOUT_SECONDS } from "../../core/config/handler.ts";
import type { Target } from "../../core/hosts/targets.ts";
import type { UserLocations } from "../../core/workspace/locations.ts";

/** Each of these runs other code in the executable, or makes it wait for a debugger. Empty, they do nothing. */
export const CLEARED_VARIABLES = [
  "BUN_OPTIONS",
  "BUN_BE_BUN",
  "BUN_INSPECT",
  "BUN_INSPECT_CONNECT_TO",
  "BUN_INSPECT_NOTIFY",
  "BUN_INSPECT_PRELOAD",
  "LD_PRELOAD",
  "LD_AUDIT",
  "LD_LIBRARY_PATH",
];

/** A handler for each event, by the host's name for the event. */
export type Handlers = ReadonlyMap<string, object>;

/** What `install` writes. It depends on no hook file, since Codex asks for approval again whenever it changes. */
export function handlersFor(target: Target, executable: string, user: UserLocations): Handlers {
  const variables = [
    ...CLEARED_VARIABLES.map((name) => `${name}=`),
    `HOME=${quote(user.home)}`,
    `HOOKCAGE_HOOKS_FILE=${quote(user.userFile)}`,
    `XDG_STATE_HOME=${quote(dirname(user.stateFolder))}`,
  ];
  return eachEvent(target, (args, guard) => {
    const call = [...variables, quote(executable), ...args].join(" ");
    const fallback = target.onFailure?.(guard);
    return { command: fallback ? `${call} || ${fallback}` : call };
  });
}

/** `call` gives the fields that start hookcage with `args`. */
export function eachEvent(target: Target, call: (args: readonly string[], guard: boolean) => object): Handlers {
  return new Map(
    target.events.map((event) => {
      const timeout = target.timeouts?.[event] ?? LONGEST_TIMEOUT_SECONDS + 30;
      // Hosts let a call run when a hook times out, so hookcage must have answered by then.
      const deadline = timeout - Math.min(20, Math.ceil(timeout / 10));
      // A failure at PermissionRequest leaves the host's own prompt, which is closed enough.
      const guard = ["PreToolUse", "PreSkillShellCommand"].includes(target.host.eventName(event));
      const args = ["run", "--host", target.name, "--event", event, "--deadline", String(deadline)];
      return [event, { type: "command", ...call(args, guard), ...target.handlerFields(timeout, guard) }];
    }),
  );
}
