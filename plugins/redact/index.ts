import { context, defineHook, type Hook, type HookContext, type HookEvent, notice, replaceOutput } from "hookcage";
import * as v from "valibot";
import { PLACEHOLDER } from "../shared/credentials.ts";
import { type Finder, type Span, valueFinder } from "./find-values.ts";
import { TOKEN_SHAPES } from "./tokens.ts";
import { workspaceValues } from "./workspace-values.ts";

type Shape = readonly [name: string, patterns: readonly (RegExp | Finder)[]];

interface Secret {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

const OWN_NAME = "secret";
const WORKSPACE_SECRET = "workspace-secret";
const PRIVATE_KEY = "private-key";
const NEVER_PLACEHOLDERS = [OWN_NAME, WORKSPACE_SECRET, PRIVATE_KEY];
/** A run of base64. A leading plus is left out, since it may be a diff's marker. */
const BASE64_RUN = /[A-Za-z0-9/][A-Za-z0-9+/=]{3,}/g;
/** Most keys have lines of 64 or 70 characters. Names and commit hashes are shorter. */
const SHORTEST_FULL_LINE = 56;
const SHORTEST_LINE = 16;
const LONGEST_PREFIX = 300;

const Options = v.strictObject({
  patterns: v.optional(
    v.array(v.pipe(v.string(), v.check(isPattern, "must be a regular expression that needs some text"))),
    [],
  ),
  disable: v.optional(v.array(v.picklist([...Object.keys(TOKEN_SHAPES), WORKSPACE_SECRET])), []),
});

/** Sent to the model, which might otherwise write a mask back into the file that it read. */
const EXPLANATION =
  "Each [redacted NAME] in this result stands for a secret that is really there. Do not write it to a file, " +
  "and do not try to read the secret in another way.";

const hook = defineHook("PostToolUse", Options, (event, given) => {
  const { patterns, disable } = given.options;
  const known = knownShapes(event, given, disable);
  return redact(event, [...known, ...patterns.map((source): Shape => [OWN_NAME, [new RegExp(source, "dgm")]])]);
});

/** If the options are invalid, still masks what it knows: a throw would leave the whole result unmasked. */
export default Object.assign(
  (...[event, given]: Parameters<Hook>): Promise<unknown> =>
    hook(event, given).catch((error) => {
      if (event.hook_event_name !== "PostToolUse") throw error;
      const result = event as HookEvent<"PostToolUse">;
      const masked = redact(result, knownShapes(result, given, []));
      return { ...masked, ...notice(`The built-in "redact" runs without its options. ${error.message}`) };
    }),
  hook,
);

function knownShapes(event: HookEvent<"PostToolUse">, given: HookContext, disable: readonly string[]): Shape[] {
  const values = disable.includes(WORKSPACE_SECRET) ? [] : workspaceValues(given, event.cwd ?? "");
  return [
    ...Object.entries(TOKEN_SHAPES).filter(([name]) => !disable.includes(name)),
    [WORKSPACE_SECRET, [valueFinder(values)]],
  ];
}

function redact(event: HookEvent<"PostToolUse">, shapes: readonly Shape[]): ReturnType<typeof replaceOutput> {
  const keyLines = keyLinesIn(event.tool_response, shapes);
  const maskKeyLine = (run: string): string => (keyLines.has(run) ? `[redacted ${PRIVATE_KEY}]` : run);
  const replaced = replaceOutput(event, (text) => {
    const masked = mask(text, shapes);
    return keyLines.size === 0 ? masked : masked.replace(BASE64_RUN, maskKeyLine);
  });
  if (!replaced) return undefined;
  return { hookSpecificOutput: { ...replaced.hookSpecificOutput, ...context(EXPLANATION).hookSpecificOutput } };
}

/**
 * The base64 lines of each private key in a result. They match no pattern alone, and may be repeated away from the key:
 * an edit gives the whole file, and then its patch as a list of lines.
 */
function keyLinesIn(result: unknown, shapes: readonly Shape[]): Set<string> {
  const keyShapes = shapes.filter(([name]) => name === PRIVATE_KEY);
  const lines = textsIn(result).flatMap((text) =>
    secretsIn(text, keyShapes).flatMap(({ start, end }) => {
      // Text before the key's first line, such as grep's file name, precedes every line and is not part of the key.
      const prefix =
        text
          .slice(Math.max(start - LONGEST_PREFIX, 0), start)
          .split("\n")
          .at(-1) ?? "";
      const runs = (text.slice(start, end).match(BASE64_RUN) ?? []).filter(
        (run) => /\D/.test(run) && !prefix.includes(run),
      );
      // Without an END line, this may only mention a key and go on as ordinary text. Take only full-length lines.
      if (!text.startsWith("-----END", end)) return runs.filter(({ length }) => length >= SHORTEST_FULL_LINE);
      // The last line is short, and in PGP a checksum follows it. Other short words are headers.
      return runs.filter(({ length }, index) => length >= SHORTEST_LINE || index >= runs.length - 2);
    }),
  );
  return new Set(lines);
}

/** The strings in a value. A list of strings is joined as the lines of one text. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return [value.join("\n")];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The secrets by position. All shapes search the unmasked text, so that no mask hides part of another secret. */
function secretsIn(text: string, shapes: readonly Shape[]): Secret[] {
  const found = shapes.flatMap(([name, patterns]) =>
    patterns
      .flatMap((pattern) => spansOf(pattern, text))
      .filter(([start, end]) => NEVER_PLACEHOLDERS.includes(name) || !PLACEHOLDER.test(text.slice(start, end)))
      .map(([start, end]) => ({ name, start, end })),
  );
  return found.filter(({ start, end }) => end > start).sort((one, other) => one.start - other.start);
}

function spansOf(pattern: RegExp | Finder, text: string): Span[] {
  if (typeof pattern === "function") return pattern(text);
  return [...text.matchAll(pattern)].map(({ indices }) => indices?.groups?.secret ?? indices?.[0] ?? [0, 0]);
}

function mask(text: string, shapes: readonly Shape[]): string {
  let masked = "";
  let done = 0;
  for (const { name, start, end } of secretsIn(text, shapes)) {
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
