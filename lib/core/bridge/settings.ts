import { join } from "node:path";
import * as v from "valibot";
import { projectSettingsSources } from "../config/claude-sources.ts";
import { withPreapprovals } from "../config/organisation.ts";
import { PROJECT_SETTINGS } from "../hosts/claude/drop-in.ts";
import { fieldOf } from "../hosts/claude/plugins.ts";
import { storedTakeover } from "../hosts/claude/takeover.ts";
import { isOurRegistration } from "../hosts/protocol/registration.ts";
import { approvedIn, blockOf, handlersIn, type LoadedHandler } from "./handlers.ts";
import { type Surroundings, takeOver } from "./surroundings.ts";

/** The settings that no repository or plugin can bring: the user's file, and `--settings`. */
const OWN_LAYERS = ["user", "flag"];
const MANAGED_LAYER = "policy";

export const SettingsQuestion = v.object({
  /** Lowest precedence first. */
  layers: v.array(
    v.object({
      source: v.string(),
      hooks: v.optional(v.unknown()),
      enabledPlugins: v.optional(v.record(v.string(), v.unknown())),
    }),
  ),
  /** `null` for a plugin that hookcage failed to judge. */
  plugins: v.array(v.nullable(v.string())),
});

/**
 * Gives the `hooks` that Claude Code is to use in place of its settings' own. The registration among them names all
 * that was taken out, so hookcage runs a hook exactly when Claude Code does not.
 */
export function judgeSettings(
  { layers, plugins }: v.InferOutput<typeof SettingsQuestion>,
  surroundings: Surroundings,
): object {
  const { locations } = surroundings;
  const handlersOf = (wanted: (layer: string) => boolean): LoadedHandler[] =>
    layers.flatMap(({ source, hooks }) => (wanted(source) ? handlersIn(hooks) : []));
  const own = handlersOf((layer) => OWN_LAYERS.includes(layer));
  const approved = handlersOf((layer) => ![...OWN_LAYERS, MANAGED_LAYER].includes(layer)).filter(
    approvedIn(projectSettingsSources(locations).map(withPreapprovals), locations),
  );

  const enabled = Object.assign({}, ...layers.map(({ enabledPlugins }) => enabledPlugins));
  const loaded = plugins
    .flatMap((id) => (id ? storedTakeover(id, locations.stateFolder) : []))
    .filter(({ extensions }) => extensions.every(({ name }) => enabled[name] !== false));
  const id = takeOver(
    {
      extensions: loaded.flatMap(({ extensions }) => extensions),
      ownHooks: blockOf(own.filter((each) => !isRegistration(each)).map(withoutSecrets)),
      notices: [...loaded.flatMap(({ notices = [] }) => notices), ...hooksInSubfolder(surroundings)],
    },
    surroundings,
  );

  const withId = (handler: LoadedHandler): LoadedHandler =>
    isRegistration(handler)
      ? { ...handler, fields: { ...handler.fields, command: `${handler.fields.command} --bridge ${id}` } }
      : handler;
  return { id, hooks: blockOf([...own.map(withId), ...approved, ...handlersOf((layer) => layer === MANAGED_LAYER)]) };
}

function isRegistration({ fields: { command } }: LoadedHandler): boolean {
  return typeof command === "string" && isOurRegistration(command);
}

/** hookcage never runs an `http` or `mcp_tool` handler, so it has no need to store what one sends. */
function withoutSecrets({ fields, ...place }: LoadedHandler): LoadedHandler {
  const { type, onFailure, if: rule } = fields;
  return { ...place, fields: type === "command" ? fields : { type, onFailure, if: rule } };
}

/** Claude Code reads the settings of the folder that it starts in, but hooks run only at the top of a workspace. */
function hooksInSubfolder({ projectFolder, locations }: Surroundings): string[] {
  const paths = projectFolder === locations.workspace ? [] : PROJECT_SETTINGS.map((name) => join(projectFolder, name));
  const fix = `To make that folder a workspace of its own, run there: hookcage init, then: hookcage trust`;
  return paths
    .filter((path) => projectFolder !== locations.home && handlersIn(fieldOf(path, "hooks")).length > 0)
    .map((path) => `The hooks in ${path} do not run, because they are below the top of the workspace. ${fix}`);
}
