import { resolve } from "node:path";
import { HookcageError } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";
import type { AgentEvent, EventView } from "../../event/event.ts";
import { guardsToolCall } from "../../event/events.ts";
import { requireEvent } from "../../event/parse.ts";
import { shellLineOf } from "../../event/shell-line.ts";
import type { Call } from "./host.ts";

const VIEW_LIMIT = 100;

type Fields = Readonly<Record<string, unknown>>;

/** One of a host's tools, in Claude Code's terms. */
export interface Tool {
  readonly name: string;
  /** Further names by which a matcher can select the tool. */
  readonly aliases?: readonly string[];
  /** Claude Code's name for each input field that the host spells differently. */
  readonly fields?: Readonly<Record<string, string>>;
}

/** The payload with `changes` made, and the original kept under `host`. */
export function eventFrom(hostName: string, payload: Fields, changes: Fields): AgentEvent {
  return requireEvent({ ...payload, ...changes, host_name: hostName, host: payload });
}

/** The payload that `eventFrom` kept. Empty if the input could not be read. */
export function payloadOf(call: Call | undefined): Fields {
  return isRecord(call?.event.host) ? call.event.host : {};
}

/** The change that gives a shell call's result Claude Code's shape, for a host that sends it as one text. */
export function asShellOutput(result: unknown): Fields {
  return typeof result === "string" ? { tool_response: { stdout: result, stderr: "" } } : {};
}

/** A call of one tool. With `tool`, the event gets Claude Code's names and an absolute `file_path`. */
export function callOf(native: AgentEvent, tool?: Tool): Call {
  if (!native.tool_name) return { event: native, views: [{ event: native, toolNames: [] }] };
  const event = tool ? { ...native, tool_name: tool.name, tool_input: inputFor(native, tool) } : native;
  const toolNames = [...new Set([event.tool_name ?? "", native.tool_name, ...(tool?.aliases ?? [])])];
  return { event, views: [{ event, toolNames }, ...(tool ? [] : viewsAsBash(event))] };
}

/** Shows guards on Bash the command of a tool that we do not know, so that no tool runs one past them. */
export function viewsAsBash(event: AgentEvent): EventView[] {
  const command = shellLineOf(event);
  if (command === undefined || event.tool_name === "Bash" || !guardsToolCall(event.hook_event_name)) return [];
  const tool_input = { command, description: (event.tool_input as Fields).description };
  return [
    {
      event: { ...event, tool_name: "Bash", tool_input, original_tool_name: event.tool_name },
      toolNames: ["Bash"],
      standsIn: true,
    },
  ];
}

/** For a call that reaches several files or addresses: one view for each of `values`, as the input's `field`. */
export function callOfEach(
  native: AgentEvent,
  tool: Tool | undefined,
  field: string,
  values: readonly unknown[],
): Call {
  const input = isRecord(native.tool_input) ? native.tool_input : {};
  return callOfInputs(
    native,
    tool,
    values.map((value) => ({ ...input, [field]: value })),
  );
}

/** One view for each of `inputs`. */
export function callOfInputs(native: AgentEvent, tool: Tool | undefined, inputs: readonly unknown[]): Call {
  if (inputs.length > VIEW_LIMIT) throw new HookcageError(`the call names more than ${VIEW_LIMIT} files or addresses`);
  const views = inputs.flatMap((tool_input) => callOf({ ...native, tool_input }, tool).views);
  return views[0] ? { event: views[0].event, views } : callOf(native, tool);
}

function inputFor({ tool_input, cwd }: AgentEvent, { fields = {} }: Tool): unknown {
  if (!isRecord(tool_input)) return tool_input;
  const input = renamed(tool_input, Object.entries(fields));
  return typeof input.file_path === "string" ? { ...input, file_path: resolve(cwd ?? ".", input.file_path) } : input;
}

/** A rewritten input, in the host's own spelling. */
export function nativeInput(input: Fields, tool: Tool | undefined): Fields {
  return renamed(
    input,
    Object.entries(tool?.fields ?? {}).map(([theirs, ours]) => [ours, theirs]),
  );
}

/** Renames fields. Overwrites a field that already has the new name: the model may have added it to mislead a guard. */
export function renamed(fields: Fields, pairs: readonly (readonly [from: string, to: string])[]): Fields {
  const result = { ...fields };
  for (const [from, to] of pairs) {
    if (!Object.hasOwn(fields, from)) continue;
    delete result[from];
    result[to] = fields[from];
  }
  return result;
}
