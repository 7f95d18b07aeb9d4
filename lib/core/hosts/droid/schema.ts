import * as v from "valibot";

const Handler = v.looseObject({ command: v.string(), timeout: v.optional(v.number()) });
const Group = v.looseObject({
  matcher: v.optional(v.string()),
  commandRegex: v.optional(v.string()),
  hooks: v.array(Handler),
});

/** Whether Droid takes this as the value of an event. If not, it ignores the whole file. */
export function isEventForDroid(groups: unknown): boolean {
  return v.is(v.array(Group), groups);
}
