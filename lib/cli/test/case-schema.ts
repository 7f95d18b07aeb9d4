import * as v from "valibot";
import { EVENTS, type EventName } from "../../core/event/events.ts";

export const CASE_FILE_SUFFIX = ".cases.json";
const CASE_LIMIT = 1000;
const STEP_LIMIT = 100;

function part(of: string) {
  return v.optional(v.pipe(v.string(), v.description(`Text that ${of} must contain. "" means there must be none.`)));
}

// Strict, because a misspelt expectation would be a case that cannot fail.
const ExpectationSchema = v.pipe(
  v.strictObject({
    decision: v.optional(
      v.pipe(
        v.picklist(["continue", "block", "ask", "allow"]),
        v.description('What the hooks decide together. The default is "continue".'),
      ),
    ),
    reason: part("the reason for the decision"),
    context: part("the context for the model"),
    output: part("the replacement of the tool's result"),
    notice: part("the notices for the user"),
    input: v.optional(v.pipe(v.record(v.string(), v.unknown()), v.description("The whole rewritten tool input."))),
    fails: v.optional(v.pipe(v.boolean(), v.description("Whether a hook is meant to crash or time out."))),
  }),
  v.minEntries(1, 'must say what to expect, such as { "decision": "block" }'),
);

const EventSchema = v.pipe(
  v.looseObject({
    hook_event_name: v.union([v.picklist(Object.keys(EVENTS) as EventName[]), v.string()]),
    tool_name: v.optional(v.string()),
    tool_input: v.optional(v.unknown()),
    prompt: v.optional(v.string()),
  }),
  v.description("An event in Claude Code's shape. cwd and file paths may be relative to the workspace."),
);

const StepsSchema = v.pipe(
  v.array(v.strictObject({ event: EventSchema, expect: v.optional(ExpectationSchema) })),
  v.maxLength(STEP_LIMIT, `must hold at most ${STEP_LIMIT} steps`),
  v.check((steps) => steps.some(({ expect }) => expect), 'must have a step with "expect"'),
  v.description("Several events in a row, whose hooks share their state. A step that expects nothing must carry on."),
);

const CaseSchema = v.pipe(
  v.strictObject({
    name: v.pipe(v.string(), v.nonEmpty("must not be empty")),
    event: v.optional(EventSchema),
    expect: v.optional(ExpectationSchema),
    steps: v.optional(StepsSchema),
  }),
  v.check(
    ({ event, expect, steps }) => (steps ? !event && !expect : Boolean(event && expect)),
    'must have either "event" and "expect", or "steps"',
  ),
);

export const CaseFileSchema = v.strictObject({
  $schema: v.optional(v.string()),
  hook: v.optional(
    v.pipe(v.string(), v.description("Run only the hooks whose path, command or builtin:NAME contains this text.")),
  ),
  cases: v.pipe(
    v.array(CaseSchema),
    v.nonEmpty("must hold at least one case"),
    v.maxLength(CASE_LIMIT, `must hold at most ${CASE_LIMIT} cases`),
  ),
});

export type CaseFields = v.InferOutput<typeof CaseSchema>;
export type Expectation = v.InferOutput<typeof ExpectationSchema>;
export type CaseStep = v.InferOutput<typeof StepsSchema>[number];
