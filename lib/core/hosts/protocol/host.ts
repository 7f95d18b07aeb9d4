import type { Environment } from "../../../base/system/environment.ts";
import type { AgentEvent, EventView } from "../../event/event.ts";
import type { Abilities, Resolution } from "../../event/verdict.ts";

/** What a host sent, in Claude Code's terms. */
export interface Call {
  readonly event: AgentEvent;
  /** A hook runs once for each view that it matches. */
  readonly views: readonly EventView[];
  /** Set when a hook's rewrite of the input could not be handed back to the host. */
  readonly fixedInput?: true;
  /** Set when the host keeps the fields of the input that a rewrite leaves out. */
  readonly mergesRewrite?: true;
}

export interface HostReply {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** Translates between one agent's hook protocol and Claude Code's, which is the only one that hooks see. */
export interface Host {
  /** `null` for `run` without `--host`. */
  readonly name: string | null;
  /** Set when the host has no registration of its own, and only runs another agent's. */
  readonly guestOnly?: true;
  /** The folder in which a project keeps this agent's settings, if that is not a dot followed by the name. */
  readonly dotFolder?: string;
  /** Matches the paths of the hook files that have their events at the top, with no `hooks` around them. */
  readonly bareHookFiles?: RegExp;
  /** The variable in which this host's hooks expect the workspace's path. */
  readonly projectVariable?: string;
  /** Whether a changed repository file runs nothing at all, not even its last approved version. */
  readonly dropsChangedHooks?: true;
  /** Whether a guard that is malformed or cannot start merely fails, instead of holding the call. */
  readonly passesBrokenGuards?: true;
  /** Events that the host has but never sends to hookcage, because no registration subscribes to them. */
  readonly unservedEvents?: readonly string[];
  /** Events at which the host shows the user nothing, so that notices wait for a later event. */
  readonly silentEvents?: readonly string[];
  /** Whether the host quotes a blocking hook's command to the model, unless the hook has a `statusMessage`. */
  readonly quotesCommand?: true;
  /** Shell code that sets `$hookcage` to the settings file with this host's registration. Fallback gates use it. */
  readonly findsRegistration?: string;
  /** The other agents whose settings this host also reads, and whose registrations it therefore calls. */
  readonly runsHooksOf?: readonly (string | null)[];
  /** Whether this host made a call. It is asked for any agent's registration, unless `runsHooksOf` names some. */
  isCalling?(payload: Record<string, unknown>, environment: Environment): boolean;
  /** Where the agent was started, if the host says. It must not change during a session. */
  projectFolder(environment: Environment, cwd: string): string | undefined;
  /** Claude Code's name for one of this host's events. */
  eventName(native: string): string;
  /**
   * `registeredEvent` is the registration's `--event`, in the host's spelling.
   * @throws HookcageError when the payload is not an event.
   */
  normalise(payload: Record<string, unknown>, registeredEvent: string | undefined): Call;
  abilities(event: string): Abilities;
  /** `call` is missing when the input could not be read. */
  answer(resolution: Resolution, event: string, call: Call | undefined): HostReply;
}
