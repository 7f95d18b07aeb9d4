import { context, defineHook, type Hook, type HookEvent, notice, replaceOutput } from "hookcage";
import * as v from "valibot";
import { PLACEHOLDER, TOKEN_SHAPES } from "./tokens.ts";

type Shape = readonly [name: string, patterns: readonly RegExp[]];

const OWN_NAME = "secret";

const Options = v.strictObject({
  patterns: v.optional(
    v.array(v.pipe(v.string(), v.check(isPattern, "must be a regular expression that needs some text"))),
    [],
  ),
  disable: v.optional(v.array(v.picklist(Object.keys(TOKEN_SHAPES))), []),
});

/** Otherwise the model may write a mask back into the file that it read. */
const EXPLANATION =
  "Each [redacted NAME] in this result stands for a secret that is really there. Do not write it to a file, " +
  "and do not try to read the secret in another way.";

const hook = defineHook("PostToolUse", Options, (event, { options: { patterns, disable } }) => {
  const known = Object.entries(TOKEN_SHAPES).filter(([name]) => !disable.includes(name));
  return redact(event, [...known, ...patterns.map((source): Shape => [OWN_NAME, [new RegExp(source, "dgm")]])]);
});

/** A plugin that throws leaves the result as it is, so a slip in the options must not cost the well-known masks. */
export default Object.assign(
  (...[event, given]: Parameters<Hook>): Promise<unknown> =>
    hook(event, given).catch((error) => {
      if (event.hook_event_name !== "PostToolUse") throw error;
      const masked = redact(event as HookEvent<"PostToolUse">, Object.entries(TOKEN_SHAPES));
      return { ...masked, ...notice(`The built-in "redact" masks only well-known tokens. ${error.message}`) };
    }),
  hook,
);

function redact(event: HookEvent<"PostToolUse">, shapes: readonly Shape[]): ReturnType<typeof replaceOutput> {
  const replaced = replaceOutput(event, (text) => mask(text, shapes));
  if (!replaced) return undefined;
  return { hookSpecificOutput: { ...replaced.hookSpecificOutput, ...context(EXPLANATION).hookSpecificOutput } };
}

/** All shapes are looked for in the original, so that one mask cannot hide half of a longer secret from another. */
function mask(text: string, shapes: readonly Shape[]): string {
  const found = shapes.flatMap(([name, patterns]) =>
    patterns
      .flatMap((pattern) => [...text.matchAll(pattern)])
      .map(({ indices }) => indices?.groups?.secret ?? indices?.[0] ?? [0, 0])
      .filter(
        ([start, end]) => name === OWN_NAME || name === "private-key" || !PLACEHOLDER.test(text.slice(start, end)),
      )
      .map(([start = 0, end = 0]) => ({ name, start, end })),
  );
  let masked = "";
  let done = 0;
  for (const { name, start, end } of found.filter((it) => it.end > it.start).sort((a, b) => a.start - b.start)) {
    if (start >= done) masked += `${text.slice(done, start)}[redacted ${name}]`;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

function isPattern(source: string): boolean {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}
