import { entryOf } from "../../../base/entry-of.ts";
import { isRecord } from "../../../base/json.ts";
import type { AgentEvent } from "../../event/event.ts";
import { claude } from "../claude/adapter.ts";
import { abilitiesAt, type Obeys } from "../protocol/abilities.ts";
import type { Call, Host } from "../protocol/host.ts";
import { resultOr } from "../protocol/reply.ts";
import { asShellOutput, eventFrom, nativeInput, payloadOf, type Tool } from "../protocol/translate.ts";

/** What every connector does with an answer. */
const OBEYS: Obeys = {
  block: ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "Stop"],
  approve: ["PreToolUse"],
  context: ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart"],
  replaces: "all",
};

interface Differences {
  readonly name: string;
  readonly tools: Readonly<Record<string, Tool>>;
  readonly obeys?: Partial<Obeys>;
  callFor(event: AgentEvent, tool: Tool | undefined, input: Readonly<Record<string, unknown>>): Call;
}

/** A host whose events come from hookcage's own connector, which sends and takes a tool's result as one text. */
export function connectedHost({ name, tools, obeys, callFor }: Differences): Host {
  return {
    name,
    // The connector starts hookcage in the session's folder.
    projectFolder: (_environment, cwd) => cwd,
    eventName: (native) => native,
    abilities: (event) => abilitiesAt(event, { ...OBEYS, ...obeys }),

    normalise(payload, registeredEvent) {
      const { tool_name, tool_input, tool_response } = payload;
      const tool = entryOf(tools, tool_name);
      const event = eventFrom(name, payload, {
        hook_event_name: payload.hook_event_name || registeredEvent,
        ...(tool?.name === "Bash" && asShellOutput(tool_response)),
      });
      return callFor(event, tool, isRecord(tool_input) ? tool_input : {});
    },

    answer(resolution, event, call) {
      const tool = entryOf(tools, payloadOf(call).tool_name);
      const updatedInput = resolution.updatedInput && nativeInput(resolution.updatedInput, tool);
      const decision = resolution.decision === "allow" ? "continue" : resolution.decision;
      const updatedToolOutput = resultOr(undefined, resolution, call);
      return claude.answer({ ...resolution, decision, updatedInput, updatedToolOutput }, event, call);
    },
  };
}
