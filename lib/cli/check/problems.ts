import type { JsoncError } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import { BUILTINS } from "../../core/config/builtins.ts";
import { GrantsSchema } from "../../core/config/schema.ts";
import { isRecord } from "../../core/event/event.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { type Diagnostic, error, snippet, warning } from "./finding.ts";
import type { PlacedProblem } from "./outline.ts";

const EXAMPLE_HANDLER = { type: "command", command: "./check.sh" };
const EXAMPLE_FILE = `{ "hooks": { "PreToolUse": [${snippet({ matcher: "Bash", hooks: [EXAMPLE_HANDLER] })}] } }`;

interface Remedy {
  /** Matches the parser's message. */
  readonly when: RegExp;
  readonly code: string;
  /** `value` is the group or handler that the problem is about; `word` is the first group of `when`. */
  readonly fix: string | ((value: unknown, word: string) => string);
  /** Whether it is only hookcage that objects. */
  readonly oursOnly?: true;
}

const REMEDIES: readonly Remedy[] = [
  { when: /^only the agent/, code: "host-only", fix: "Move it to the agent's own settings file.", oursOnly: true },
  {
    when: /only the user file may/,
    code: "user-only",
    fix: "Remove it, or move it to your own hook file.",
    oursOnly: true,
  },
  { when: /appears more than once/, code: "duplicate-key", fix: "Merge the two into one." },
  { when: /^the file is empty/, code: "empty", fix: 'Write { "hooks": {} }, or delete the file.' },
  { when: /belongs inside "hooks"/, code: "misnested", fix: `Nest it as in: ${EXAMPLE_FILE}` },
  { when: /must be a list of|^expected a group/, code: "misnested", fix: nestingFix },
  { when: /^expected a handler/, code: "misnested", fix: (value) => `Write ${snippet(handlerLike(value))}.` },
  { when: /^"matcher" must be/, code: "invalid-field", fix: 'Join several names with |, as in "Edit|Write".' },
  { when: /^"type" /, code: "invalid-field", fix: typeFix },
  {
    when: /^"command" must be string/,
    code: "invalid-field",
    fix: 'Write one line of shell, or put the arguments in "args".',
  },
  { when: /^"command" is missing/, code: "invalid-field", fix: 'Add "command", with the line of shell to run.' },
  {
    when: /^a plugin needs/,
    code: "invalid-field",
    fix: 'Give "path" for a file of your own, or "name" for a built-in.',
  },
  { when: /no built-in plugin "(.*)"/s, code: "invalid-field", fix: (_, name) => choose(name, Object.keys(BUILTINS)) },
  {
    when: /"sandbox\.(.*)" is not a known/s,
    code: "unknown-field",
    fix: (_, name) => choose(name, Object.keys(GrantsSchema.entries)),
  },
];

/** Gives one of the parser's problems its fix. `undefined` when the file's own reader would not object. */
export function problemDiagnostic(problem: PlacedProblem, value: unknown, dialect: Dialect): Diagnostic | undefined {
  const { message, skipped, hostOnlyType } = problem;
  if (hostOnlyType && dialect !== DIALECTS.hookcage) return undefined;
  const remedy = REMEDIES.find(({ when }) => when.test(message));
  if (!remedy) return error("invalid-field", message, "Correct the field. Until then this hook does not run.");
  const { when, code, fix, oursOnly } = remedy;
  if (dialect !== DIALECTS.hookcage && oursOnly) return undefined;
  if (dialect !== DIALECTS.hookcage && code === "duplicate-key")
    return repeatedKey(message.replace(/;.*/, ""), dialect);
  const text = typeof fix === "string" ? fix : fix(value, when.exec(message)?.[1] ?? "");
  return (skipped ? error : warning)(code, message, text);
}

export function repeatedKey(message: string, dialect: Dialect): Diagnostic {
  const fix = "Merge the two into one.";
  if (dialect === DIALECTS.hookcage) return warning("duplicate-key", message, fix);
  return error("duplicate-key", `${message}, and ${dialect.title} reads only the last`, fix);
}

/** For a file that cannot be used at all. */
export function refusalDiagnostic({ reason }: JsoncError): Diagnostic {
  if (/must be an object|^expected an object/.test(reason))
    return error("misnested", reason, `Nest it as in: ${EXAMPLE_FILE}`);
  const consequence = "Until then no hook in this file runs.";
  if (reason.startsWith('"')) return error("invalid-setting", reason, `Correct the setting. ${consequence}`);
  if (reason.startsWith("more than")) return error("too-large", reason, `Remove some. ${consequence}`);
  return error("syntax", reason, `Correct the JSON at or just before this place. ${consequence}`);
}

export function choose(word: string, choices: readonly string[]): string {
  const meant = closest(word, choices);
  return meant ? `Did you mean "${meant}"?` : `Use one of: ${choices.join(", ")}.`;
}

function nestingFix(value: unknown): string {
  if (isRecord(value) && Array.isArray(value.hooks)) return "Put the group in a list: [ ... ].";
  if (isRecord(value) && ("type" in value || "command" in value) && snippet(value).length > 200) {
    return 'Move every field but "matcher" into a handler: { "matcher": ..., "hooks": [{ "type": "command", ... }] }.';
  }
  const matcher = isRecord(value) ? value.matcher : undefined;
  return `Each event takes a list of groups, such as: ${snippet({ matcher, hooks: [handlerLike(value)] })}`;
}

/** The handler that someone meant by a bare string or a flat entry. */
function handlerLike(value: unknown): object {
  if (typeof value === "string" && value.length < 200) return { type: "command", command: value };
  if (!isRecord(value) || !("type" in value || "command" in value)) return EXAMPLE_HANDLER;
  const { matcher: _matcher, ...fields } = value;
  return { type: "command", ...fields };
}

function typeFix(value: unknown): string {
  if (isRecord(value) && "hooks" in value) return "This is a group inside a group. Move it up, into the event's list.";
  if (isRecord(value) && typeof value.type === "string") return choose(value.type, ["command", "plugin"]);
  return `Add "type": "${isRecord(value) && !("command" in value) && ("path" in value || "name" in value) ? "plugin" : "command"}".`;
}
