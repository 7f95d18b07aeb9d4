// Claude Code lets no mod take out the hooks of a skill or a subagent. So hookcage names the events at which the bridge
// must stop all of Claude Code's hooks while that skill or subagent is active.

import { dirname, join } from "node:path";
import * as v from "valibot";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { ancestry } from "../../base/system/paths.ts";
import { startOfProcess } from "../../base/system/process-facts.ts";
import { tracer } from "../../base/system/trace.ts";
import { type Extension, extensionsFor, skillAt, subagentsIn } from "../hosts/claude/extensions.ts";
import { frontmatterOf, withStopOfSubagent } from "../hosts/claude/frontmatter.ts";
import { PLUGIN_MANIFEST } from "../hosts/claude/plugins.ts";
import { approvedIn, handlersIn, lostHandlers } from "./handlers.ts";
import { type Surroundings, sourceOf, takeOver } from "./surroundings.ts";

export const SkillQuestion = v.object({
  /** Missing for a skill that has no file on this machine. */
  path: v.optional(v.string()),
  pluginName: v.optional(v.string()),
  /** Missing if Claude Code could not show the frontmatter. */
  hooks: v.optional(v.unknown()),
  context: v.optional(v.unknown()),
});

export const SubagentQuestion = v.object({
  name: v.string(),
  /** Missing if Claude Code has not yet said where the subagent comes from. */
  provider: v.optional(v.object({ plugin: v.string() })),
});

/** Claude Code's own subagents, and those of `--agents`. It ignores the hooks of a plugin's, whose provider has an @. */
const HARMLESS_PROVIDER = /^(engine|flag)$|@/;

export function judgeSkill(
  { path, pluginName, hooks, context }: v.InferOutput<typeof SkillQuestion>,
  where: Surroundings,
): object {
  // Claude Code ignores the hooks of a skill that runs in a fork. In case it does not, their events are still closed.
  if (context === "fork" && hooks !== undefined) return { events: eventsOf(handlersIn(hooks)) };
  if (path === undefined) {
    const notices = ["The hooks of a skill do not run, because it has no file that hookcage can review."];
    return { id: takeOver({ extensions: [], notices }, where), events: eventsOf(handlersIn(hooks)) };
  }
  const skill = skillAt(path, pluginName === undefined ? undefined : pluginAround(path, pluginName, where));
  return judge(skill, hooks ?? onDisk(path).hooks, where);
}

/** Claude Code does not show a subagent's hooks. So every event is closed, unless the disk must have what it loaded. */
export function judgeSubagent({ name, provider }: v.InferOutput<typeof SubagentQuestion>, where: Surroundings): object {
  if (provider && HARMLESS_PROVIDER.test(provider.plugin)) return { events: [] };
  const projects = [...ancestry(where.projectFolder)].map((folder) => join(folder, ".claude"));
  const folders = projects.filter((folder) => realPath(folder) !== where.userFolder);
  if (provider?.plugin !== "project") folders.push(where.userFolder);
  const searched = new Set<string>();
  // A file whose hooks are in doubt may have any name.
  const found = folders
    .flatMap((folder) => subagentsIn(folder, searched))
    .map((extension) => ({ extension, path: extension.path, ...onDisk(extension.path) }))
    .filter((each) => each.name === name || each.hooks === UNKNOWN);
  const subagent = found.find((each) => each.name === name) ?? found[0];
  if (!subagent) return { events: "all" };

  const { extension, hooks } = subagent;
  const judged = judge(extension, hooks === UNKNOWN ? UNKNOWN : withStopOfSubagent(hooks), where);
  const startedAt = startOfProcess(process.ppid) ?? 0;
  const links = [...found.map(({ path }) => path), ...folders.map((folder) => join(folder, "agents"))].flatMap((path) =>
    tracer()(path).links.map((link) => link.path),
  );
  const hasChanged = [...searched, ...links, ...found.map(({ path }) => realPath(path))].some(
    (path) => (lstat(path)?.ctimeMs ?? startedAt) >= startedAt,
  );
  const hasRival = found.some((each) => each !== subagent && each.hooks !== undefined);
  return hasChanged || hasRival ? { ...judged, events: "all" } : judged;
}

const UNKNOWN = Symbol("hooks that cannot be read");

function judge(extension: Extension, hooks: unknown, where: Surroundings): object {
  if (hooks === undefined) return { events: [] };
  const source = sourceOf(extension, where);
  const isApproved = approvedIn([source], where.locations);
  const loaded = handlersIn(hooks);
  const notices = lostHandlers(loaded.length, source, extension.path);
  return {
    id: takeOver({ extensions: [extension], notices }, where),
    events: hooks === UNKNOWN ? "all" : eventsOf(loaded.filter((each) => !isApproved(each))),
  };
}

function eventsOf(handlers: readonly { event: string }[]): string[] {
  return [...new Set(handlers.map(({ event }) => event))];
}

function onDisk(path: string): { name?: string; hooks: unknown } {
  try {
    const text = tryReadText(path);
    if (text === undefined) return { hooks: UNKNOWN };
    const { name, hooks, isGuessed } = frontmatterOf(path, text);
    return { name, hooks: isGuessed ? UNKNOWN : hooks };
  } catch {
    return { hooks: UNKNOWN };
  }
}

/** The plugin that a skill's file lies in, under the name that `trust` knows it by. */
function pluginAround(path: string, name: string, { userFolder, locations }: Surroundings): Extension {
  const folders = [...ancestry(dirname(path))].map(realPath);
  const known = extensionsFor(userFolder, locations.workspace).find(
    (each) => each.kind === "plugin" && folders.includes(each.path),
  );
  const root = folders.find((folder) => lstat(join(folder, PLUGIN_MANIFEST))) ?? dirname(path);
  return known ?? { kind: "plugin", name: `${name}@inline`, path: root };
}
