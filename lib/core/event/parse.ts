import * as v from "valibot";
import { HookcageError, messageOf } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import { describeIssue } from "../../base/text/describe-issue.ts";
import type { AgentEvent } from "./event.ts";
import { rulesFor } from "./events.ts";
import { parseExactJson } from "./exact-json.ts";

const optionalText = v.nullish(v.string());

const EventSchema = v.looseObject({
  hook_event_name: v.pipe(v.string(), v.nonEmpty("must not be empty")),
  session_id: optionalText,
  cwd: optionalText,
  tool_name: optionalText,
  tool_use_id: optionalText,
});

/** @throws HookcageError unless `bytes` are one JSON object. */
export function parsePayload(bytes: Uint8Array): Record<string, unknown> {
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === "") throw new HookcageError("standard input is empty; expected an event as JSON");
  let payload: unknown;
  try {
    payload = parseExactJson(text);
  } catch (error) {
    // Strip the input that the parser's message quotes, since it may be a prompt.
    throw new HookcageError(`standard input is not valid JSON (${messageOf(error).replace(/ ".*/s, "")})`);
  }
  if (!isRecord(payload)) throw new HookcageError("standard input is JSON, but not an object");
  return payload;
}

/** @throws HookcageError unless `fields` are an event in Claude Code's shape. */
export function requireEvent(fields: Record<string, unknown>): AgentEvent {
  const { issues } = v.safeParse(EventSchema, fields, { abortEarly: true });
  if (issues) throw new HookcageError(`in the event, ${describeIssue(issues[0])}`);
  const event = fields as AgentEvent;
  if (rulesFor(event.hook_event_name).matcherField === "tool_name" && !event.tool_name) {
    throw new HookcageError(`in the ${event.hook_event_name} event, "tool_name" is missing`);
  }
  return event;
}
