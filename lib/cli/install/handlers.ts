import { dirname } from "node:path";
import { quote } from "../../base/shell/quote.ts";
import { LONGEST_TIMEOUT_SECONDS } from "../../core/config/handler.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { UserLocations } from "../../core/workspace/locations.ts";

/** Unless empty, these variables make the executable run other code, wait for a debugger or overwrite a file. */
export const CLEARED_VARIABLES = [
  "BUN_OPTIONS",
  "BUN_BE_BUN",
  "BUN_INSPECT",
  "BUN_INSPECT_CONNECT_TO",
  "BUN_INSPECT_NOTIFY",
  "BUN_INSPECT_PRELOAD",
  "BUN_BYTECODE_ORDER_OUT",
  "BUN_BYTECODE_DIGEST_OUT",
  "LD_PRELOAD",
  "LD_AUDIT",
  "LD_LIBRARY_PATH",
];

/** The variables with which an agent starts hookcage, whatever a repository has set them to. */
export function fixedVariables(user: UserLocations): Record<string, string> {
  return {
    ...Object.fromEntries(CLEARED_VARIABLES.map((name) => [name, ""])),
    HOME: user.home,
    HOOKCAGE_HOOKS_FILE: user.userFile,
    XDG_STATE_HOME: dirname(user.stateFolder),
  };
}

/** How long an agent waits for hookcage, unless it allows less. */
export const REGISTERED_SECONDS = LONGEST_TIMEOUT_SECONDS + 30;

/** A handler for each event, by the host's name for the event. */
export type Handlers = ReadonlyMap<string, object>;

/** The handlers that `install` writes. They depend on no hook file, since each change needs a new approval in Codex. */
export function handlersFor(agent: Installable, executable: string, user: UserLocations): Handlers {
  const variables = Object.entries(fixedVariables(user)).map(([name, value]) => `${name}=${value && quote(value)}`);
  return eachEvent(agent, (args, guard) => {
    const call = [...variables, quote(executable), ...args].join(" ");
    const fallback = agent.registration.onFailure?.(guard);
    return { command: fallback ? `${call} || ${fallback}` : call };
  });
}

/** Builds a handler for each event that the agent sends. `call` gives the fields that start hookcage with `args`. */
export function eachEvent(agent: Installable, call: (args: readonly string[], guard: boolean) => object): Handlers {
  const { events, timeouts, handlerFields } = agent.registration;
  const label = agent.host.quotesCommand && { statusMessage: "hookcage" };
  return new Map(
    events.map((event) => {
      const seconds = timeouts?.[event] ?? REGISTERED_SECONDS;
      const timeout = agent.formats[0]?.milliseconds ? seconds * 1000 : seconds;
      // PermissionRequest is left out: if hookcage fails there, the host still shows its own prompt.
      const guard = ["PreToolUse", "PreSkillShellCommand"].includes(agent.host.eventName(event));
      const fields = call(runArguments(agent, event, seconds), guard);
      return [event, { type: "command", ...fields, timeout, ...label, ...handlerFields?.(guard) }];
    }),
  );
}

/** `seconds` is how long the agent waits. Most let a call run after that, so hookcage must have answered by then. */
export function runArguments({ name }: Installable, event: string, seconds: number): string[] {
  const deadline = seconds - Math.min(20, Math.ceil(seconds / 10));
  return ["run", "--host", name, "--event", event, "--deadline", String(deadline)];
}
