import { inert } from "../../../base/text/inert.ts";
import { requireEvent } from "../../event/parse.ts";
import type { Resolution } from "../../event/verdict.ts";
import { claude, claudeCall } from "../claude/adapter.ts";
import type { Host } from "../protocol/host.ts";

/** The notices plus any feedback, for output that has no way to address the model. */
export function noticesWithFeedback({ notices, feedback }: Resolution): string[] {
  return feedback ? [...notices, feedback] : [...notices];
}

/** No host at all: Claude Code's events in, and an exit code and plain text out. */
export const plain: Host = {
  name: null,
  projectFolder: () => undefined,
  eventName: claude.eventName,
  abilities(event) {
    const abilities = claude.abilities(event);
    return { ...abilities, carries: [...abilities.carries, "additionalContext"] };
  },

  normalise(payload, registeredEvent) {
    const event = requireEvent({ ...payload, hook_event_name: payload.hook_event_name || registeredEvent });
    return claudeCall(event);
  },

  answer(resolution) {
    const { decision, reason, context } = resolution;
    const isLost = resolution.updatedToolOutput !== undefined || resolution.fields !== undefined;
    const lost = isLost ? ["A hook's answer has fields that plain text cannot carry. Give --host or --json."] : [];
    const notices = [...noticesWithFeedback(resolution), ...lost].map((notice) => `hookcage: ${notice}\n`);
    if (decision === "block" || decision === "ask") {
      return { exitCode: 2, stdout: "", stderr: [`${reason}\n`, ...notices].join("") };
    }
    return { exitCode: 0, stdout: context ? `${inert(context)}\n` : "", stderr: notices.join("") };
  },
};
