import { type Node, nodeAt, propertiesOf } from "../../base/jsonc/parse.ts";
import { closest } from "../../base/text/suggest.ts";
import { DeclarationsSchema } from "../../core/config/declarations.ts";
import { type Diagnostic, error, quoted, warning } from "../../core/config/diagnostic.ts";
import { eventDiagnostic, eventMeantBy } from "../../core/config/event-names.ts";
import { isComment } from "../../core/config/meant-guards.ts";
import { CommandHandlerSchema, GrantsSchema, PluginHandlerSchema, SettingsSchema } from "../../core/config/schema.ts";
import { repeatedKey } from "../../core/config/shape.ts";
import { PROFILES } from "../../core/hosts/profiles.ts";
import type { HookFormat } from "../../core/hosts/protocol/format.ts";
import { at, type PlacedDiagnostic } from "./finding.ts";
import { OWN_FORMAT } from "./formats.ts";

const COMMAND_FIELDS = Object.keys(CommandHandlerSchema.entries);
const PLUGIN_FIELDS = Object.keys(PluginHandlerSchema.entries);
const OUR_FIELDS = ["sandbox", "pin", "canApprove", "hosts", "enabled", "from"];

export function topLevelDiagnostics(root: Node, format: HookFormat): PlacedDiagnostic[] {
  const properties = propertiesOf(root);
  const blocks = properties.filter(({ name }) => name === "hooks");
  const repeats = blocks
    .slice(1)
    .flatMap(({ key }) => at(key, repeatIn(format, { ...repeatedKey("hooks"), severity: "warning" })));
  const ours = format === OWN_FORMAT;
  const known = ["hooks", ...(ours ? Object.keys({ ...SettingsSchema.entries, ...DeclarationsSchema.entries }) : [])];
  const diagnostic = (name: string): Diagnostic | undefined => {
    // In hookcage's own files, the parser already reports an event outside "hooks".
    const isEvent = (/^[A-Z]/.test(name) || eventMeantBy(name)) && !closest(name, ["hooks"]);
    if (known.includes(name) || isHarmless(name) || (ours && isEvent)) return undefined;
    if (ours) return unknownField(name, known, "hookcage");
    if (format.events.includes(name)) return error("misnested", `"${name}" belongs inside "hooks"`, "Move it there.");
    return blocks.length === 0 && /^hooks?$/i.test(name) ? unknownField(name, known, format.title) : undefined;
  };
  return [...repeats, ...properties.flatMap(({ name, key }) => at(key, diagnostic(name)))];
}

/** Makes a repeated key an error in an agent's file, because the agent reads only the last copy. */
export function repeatIn(format: HookFormat, repeat: Diagnostic): Diagnostic {
  if (format === OWN_FORMAT) return repeat;
  return error(repeat.code, `${repeat.message}, and ${format.title} reads only the last`, repeat.fix);
}

/** Checks an event's name. In hookcage's own files this gives only warnings, as the parser reports the errors. */
export function eventKeyDiagnostic(name: string, format: HookFormat): Diagnostic | undefined {
  if (format !== OWN_FORMAT) return eventDiagnostic(name, format);
  if (PROFILES.some(({ host }) => host.unservedEvents?.includes(name))) {
    const message = `no agent calls hookcage for ${name}, so these hooks do not run`;
    return warning("unserved-event", message, "Keep them in the agent's own settings file.");
  }
  const diagnostic = eventDiagnostic(name);
  return diagnostic?.severity === "warning" ? diagnostic : undefined;
}

export function groupFieldDiagnostics(group: Node, format: HookFormat): PlacedDiagnostic[] {
  const known = ["matcher", "hooks", ...(format.groupFields ?? [])];
  const isFlat = !nodeAt(group, ["hooks"]);
  return propertiesOf(group).flatMap(({ name, key }) => {
    if (known.includes(name) || isHarmless(name)) return [];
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
    // "shell" needs no warning: commands run in bash anyway, and the parser reports PowerShell.
    if (known.includes(name) || isHarmless(name) || name === "shell" || value.value === false || value.type === "null")
      return undefined;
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

/** `name` and `id` are harmless but not in `isComment`: an entry with only a name may be an unfinished guard. */
function isHarmless(key: string): boolean {
  return isComment(key) || key === "name" || key === "id";
}

function unknownField(name: string, known: readonly string[], reader: string): Diagnostic {
  const meant = closest(name, known);
  const message = `${reader} ignores ${quoted(name)}`;
  return meant
    ? error("unknown-field", message, `Did you mean "${meant}"?`)
    : warning("unknown-field", message, "Remove it.");
}
