import { type Node, nodeAt, propertiesOf } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import type { Diagnostic } from "../../core/config/diagnostic.ts";
import { error, quoted, warning } from "../../core/config/diagnostic.ts";
import { CommandHandlerSchema, GrantsSchema, PluginHandlerSchema, SettingsSchema } from "../../core/config/schema.ts";
import { repeatedKey } from "../../core/config/shape.ts";
import { claude } from "../../core/hosts/claude/adapter.ts";
import { GEMINI_EVENTS } from "../../core/hosts/gemini/adapter.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";

const COMMAND_FIELDS = Object.keys(CommandHandlerSchema.entries);
const PLUGIN_FIELDS = Object.keys(PluginHandlerSchema.entries);
const OUR_FIELDS = ["sandbox", "pin", "canApprove"];
/** People use these for comments, and every reader passes over them. */
const COMMENT = /^([_$#/]|(description|comments?|notes?|name|id)$)/;

export function topLevelDiagnostics(root: Node, dialect: Dialect): PlacedDiagnostic[] {
  const properties = propertiesOf(root);
  const blocks = properties.filter(({ name }) => name === "hooks");
  const repeats = blocks
    .slice(1)
    .flatMap(({ key }) => at(key, repeatIn(dialect, { ...repeatedKey("hooks"), severity: "warning" })));
  const ours = dialect === DIALECTS.hookcage;
  const known = ["hooks", ...(ours ? Object.keys(SettingsSchema.entries) : [])];
  const diagnostic = (name: string): Diagnostic | undefined => {
    // The parser reports an event that stands outside "hooks" in our own files.
    if (known.includes(name) || COMMENT.test(name) || (ours && /^[A-Z]/.test(name))) return undefined;
    if (ours) return unknownField(name, known, "hookcage");
    if (dialect.events.includes(name)) return error("misnested", `"${name}" belongs inside "hooks"`, "Move it there.");
    return blocks.length === 0 && /^hooks?$/i.test(name) ? unknownField(name, known, dialect.title) : undefined;
  };
  return [...repeats, ...properties.flatMap(({ name, key }) => at(key, diagnostic(name)))];
}

/** A repeated key is worse in an agent's own file. */
export function repeatIn(dialect: Dialect, repeat: Diagnostic): Diagnostic {
  if (dialect === DIALECTS.hookcage) return repeat;
  return error(repeat.code, `${repeat.message}, and ${dialect.title} reads only the last`, repeat.fix);
}

export function eventDiagnostic(name: string, dialect: Dialect): Diagnostic | undefined {
  const { events, title } = dialect;
  if (dialect === DIALECTS.hookcage && claude.unservedEvents?.includes(name)) {
    const message = `no agent calls hookcage for ${name}, so these hooks do not run`;
    return warning("unserved-event", message, "Keep them in the agent's own settings file.");
  }
  if (events.includes(name)) return undefined;
  const message = `${quoted(name)} is not an event of ${dialect === DIALECTS.hookcage ? "hookcage's" : title}`;
  const translated = Object.entries(GEMINI_EVENTS).find((pair) => pair.includes(name));
  const meant = translated?.find((other) => events.includes(other)) ?? closest(name, events);
  if (meant) return error("unknown-event", message, `Did you mean "${meant}"?`);
  const fix = `Use an event such as ${events.slice(0, 1)}, and narrow it with "matcher".`;
  // Agents gain events, so a name spelt like the others may simply be newer than we are.
  const plausible = /^[A-Za-z]+$/.test(name) && /^[A-Z]/.test(name) !== (dialect.flat ?? false);
  return plausible
    ? warning("unknown-event", `${message}, unless it is a new one`, fix)
    : error("unknown-event", message, fix);
}

export function groupFieldDiagnostics(group: Node, dialect: Dialect): PlacedDiagnostic[] {
  const known = ["matcher", "hooks", ...(dialect === DIALECTS.gemini ? ["sequential"] : [])];
  const isFlat = !nodeAt(group, ["hooks"]);
  return propertiesOf(group).flatMap(({ name, key }) => {
    if (known.includes(name) || COMMENT.test(name)) return [];
    if (isFlat) return closest(name, known) ? at(key, unknownField(name, known, dialect.title)) : [];
    if (!COMMAND_FIELDS.includes(name)) return at(key, unknownField(name, known, dialect.title));
    return at(
      key,
      error("misplaced-field", `"${name}" has no effect on a group`, 'Move it into each handler in "hooks".'),
    );
  });
}

export function handlerFieldDiagnostics(handler: Node, dialect: Dialect): PlacedDiagnostic[] {
  const type = nodeAt(handler, ["type"])?.value ?? "command";
  if ((type !== "command" && type !== "plugin") || nodeAt(handler, ["hooks"])) return [];
  const ours = dialect === DIALECTS.hookcage;
  const importing = "Move the hook to hookcage's own file with: hookcage import";
  if (type === "plugin" && !ours)
    return at(handler, error("hookcage-only", `${dialect.title} cannot run "plugin" handlers`, importing));

  const known = [...(type === "plugin" ? PLUGIN_FIELDS : COMMAND_FIELDS), ...(dialect.fields ?? [])];
  const diagnostic = (name: string, value: Node): Diagnostic | undefined => {
    if (!ours && OUR_FIELDS.includes(name))
      return warning("hookcage-only", `${dialect.title} ignores "${name}"`, importing);
    // Commands run in bash anyway, and the parser reports PowerShell.
    if (known.includes(name) || COMMENT.test(name) || name === "shell" || value.value === false) return undefined;
    if (name === "matcher")
      return error("misplaced-field", '"matcher" has no effect on a handler', 'Move it up, beside "hooks".');
    if (!ours || !Object.hasOwn(GrantsSchema.entries, name)) return unknownField(name, known, dialect.title);
    return error(
      "misplaced-field",
      `"${name}" is a grant, and has no effect here`,
      `Write "sandbox": { "${name}": ... }.`,
    );
  };
  return propertiesOf(handler).flatMap(({ name, key, value }) => at(key, diagnostic(name, value)));
}

function unknownField(name: string, known: readonly string[], reader: string): Diagnostic {
  const meant = closest(name, known);
  const message = `${reader} ignores ${quoted(name)}`;
  return meant
    ? error("unknown-field", message, `Did you mean "${meant}"?`)
    : warning("unknown-field", message, "Remove it.");
}
