import { type Node, nodeAt, propertiesOf } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import { type Diagnostic, error, quoted, warning } from "../../core/config/diagnostic.ts";
import { CommandHandlerSchema, GrantsSchema, PluginHandlerSchema, SettingsSchema } from "../../core/config/schema.ts";
import { repeatedKey } from "../../core/config/shape.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";
import { OWN_FORMAT } from "./formats.ts";

const COMMAND_FIELDS = Object.keys(CommandHandlerSchema.entries);
const PLUGIN_FIELDS = Object.keys(PluginHandlerSchema.entries);
const OUR_FIELDS = ["sandbox", "pin", "canApprove"];
/** People use these for comments, and every reader passes over them. */
const COMMENT = /^([_$#/]|(description|comments?|notes?|name|id)$)/;

export function topLevelDiagnostics(root: Node, format: HookFormat): PlacedDiagnostic[] {
  const properties = propertiesOf(root);
  const blocks = properties.filter(({ name }) => name === "hooks");
  const repeats = blocks
    .slice(1)
    .flatMap(({ key }) => at(key, repeatIn(format, { ...repeatedKey("hooks"), severity: "warning" })));
  const ours = format === OWN_FORMAT;
  const known = ["hooks", ...(ours ? Object.keys(SettingsSchema.entries) : [])];
  const diagnostic = (name: string): Diagnostic | undefined => {
    // The parser reports an event that stands outside "hooks" in our own files.
    if (known.includes(name) || COMMENT.test(name) || (ours && /^[A-Z]/.test(name))) return undefined;
    if (ours) return unknownField(name, known, "hookcage");
    if (format.events.includes(name)) return error("misnested", `"${name}" belongs inside "hooks"`, "Move it there.");
    return blocks.length === 0 && /^hooks?$/i.test(name) ? unknownField(name, known, format.title) : undefined;
  };
  return [...repeats, ...properties.flatMap(({ name, key }) => at(key, diagnostic(name)))];
}

/** A repeated key is worse in an agent's own file. */
export function repeatIn(format: HookFormat, repeat: Diagnostic): Diagnostic {
  if (format === OWN_FORMAT) return repeat;
  return error(repeat.code, `${repeat.message}, and ${format.title} reads only the last`, repeat.fix);
}

export function eventDiagnostic(name: string, format: HookFormat): Diagnostic | undefined {
  const { events, title } = format;
  if (format === OWN_FORMAT && PROFILES.some(({ host }) => host.unservedEvents?.includes(name))) {
    const message = `no agent calls hookcage for ${name}, so these hooks do not run`;
    return warning("unserved-event", message, "Keep them in the agent's own settings file.");
  }
  if (events.includes(name)) return undefined;
  const message = `${quoted(name)} is not an event of ${format === OWN_FORMAT ? "hookcage's" : title}`;
  const isTranslation = (event: string): boolean =>
    PROFILES.some(({ host }) => host.eventName(name) === event || host.eventName(event) === name);
  const meant = events.find(isTranslation) ?? closest(name, events);
  if (meant) return error("unknown-event", message, `Did you mean "${meant}"?`);
  const fix = `Use an event such as ${events.slice(0, 1)}, and narrow it with "matcher".`;
  // Agents gain events, so a name spelt like the others may simply be newer than we are.
  const plausible = /^[A-Za-z]+$/.test(name) && /^[A-Z]/.test(name) !== (format.flat ?? false);
  return plausible
    ? warning("unknown-event", `${message}, unless it is a new one`, fix)
    : error("unknown-event", message, fix);
}

export function groupFieldDiagnostics(group: Node, format: HookFormat): PlacedDiagnostic[] {
  const known = ["matcher", "hooks", ...(format.groupFields ?? [])];
  const isFlat = !nodeAt(group, ["hooks"]);
  return propertiesOf(group).flatMap(({ name, key }) => {
    if (known.includes(name) || COMMENT.test(name)) return [];
    if (isFlat) return closest(name, known) ? at(key, unknownField(name, known, format.title)) : [];
    if (!COMMAND_FIELDS.includes(name)) return at(key, unknownField(name, known, format.title));
    return at(
      key,
      error("misplaced-field", `"${name}" has no effect on a group`, 'Move it into each handler in "hooks".'),
    );
  });
}

export function handlerFieldDiagnostics(handler: Node, format: HookFormat): PlacedDiagnostic[] {
  const type = nodeAt(handler, ["type"])?.value ?? "command";
  if ((type !== "command" && type !== "plugin") || nodeAt(handler, ["hooks"])) return [];
  const ours = format === OWN_FORMAT;
  const importing = "Move the hook to hookcage's own file with: hookcage import";
  if (type === "plugin" && !ours)
    return at(handler, error("hookcage-only", `${format.title} cannot run "plugin" handlers`, importing));

  const known = [...(type === "plugin" ? PLUGIN_FIELDS : COMMAND_FIELDS), ...(format.fields ?? [])];
  const diagnostic = (name: string, value: Node): Diagnostic | undefined => {
    if (!ours && OUR_FIELDS.includes(name))
      return warning("hookcage-only", `${format.title} ignores "${name}"`, importing);
    // Commands run in bash anyway, and the parser reports PowerShell.
    if (known.includes(name) || COMMENT.test(name) || name === "shell" || value.value === false) return undefined;
    if (name === "matcher")
      return error("misplaced-field", '"matcher" has no effect on a handler', 'Move it up, beside "hooks".');
    if (!ours || !Object.hasOwn(GrantsSchema.entries, name)) return unknownField(name, known, format.title);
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
