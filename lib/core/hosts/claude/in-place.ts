// The protocol for an event at which the bridge has stopped all of Claude Code's hooks, and hookcage answers alone.

import type { Resolution } from "../../event/verdict.ts";
import type { Host } from "../protocol/host.ts";
import { wordsOf } from "../protocol/reply.ts";
import { claude, decisionFields } from "./adapter.ts";

export const claudeInPlace: Host = {
  ...claude,
  silentEvents: undefined,

  abilities(event) {
    const abilities = claude.abilities(event);
    const lacking = ["terminalSequence", ...(event === "PreCompact" ? ["additionalContext"] : [])];
    return { ...abilities, carries: abilities.carries.filter((name) => !lacking.includes(name)) };
  },

  answer(resolution, event) {
    const { objection, additionalContext, systemMessage } = wordsOf(resolution);
    const answer = {
      ...(event === "PreToolUse" ? beforeTool(resolution) : atOtherEvent(resolution, event, objection)),
      additionalContext: additionalContext && [additionalContext],
    };
    // Claude Code puts the plugin's name before each line itself.
    const notices = systemMessage?.replaceAll(/^hookcage: /gm, "").split("\n") ?? [];
    return { exitCode: 0, stdout: `${JSON.stringify({ answer, notices })}\n`, stderr: "" };
  },
};

function beforeTool({ decision, reason, updatedInput }: Resolution): object {
  const verdicts = { block: { deny: reason }, ask: { ask: reason }, allow: { allow: true }, continue: {} };
  return { ...verdicts[decision], updatedInput };
}

function atOtherEvent(resolution: Resolution, event: string, objection: string | undefined): object {
  const { endTurn, reason, updatedToolOutput, fields = {} } = resolution;
  const decides = event === "PermissionRequest" || event === "PreModelSwitch";
  return {
    ...(decides ? decisionFields(resolution, event) : { block: objection }),
    ...(endTurn && { preventContinuation: true, stopReason: reason }),
    ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== false)),
    updatedToolOutput,
  };
}
