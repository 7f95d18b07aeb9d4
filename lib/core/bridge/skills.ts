// Claude Code lets no mod take out the hooks of a skill or a subagent. So hookcage names the events at which the bridge
// must stop all of Claude Code's hooks while that skill or subagent is active.

import { dirname, join } from "node:path";
import * as v from "valibot";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { ancestry } from "../../base/system/paths.ts";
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
});

export const SubagentQuestion = v.object({
  name: v.string(),
  /** Missing if Claude Code has not yet said where the subagent comes from. */
  provider: v.optional(v.object({ plugin: v.string() })),
});

/** Claude Code's own subagents, and those of `--agents`. It ignores the hooks of a plugin's, whose provider has an @. */
const HARMLESS_PROVIDER = /^(engine|flag)$|@/;

export function judgeSkill(
  { path, pluginName, hooks }: v.InferOutput<typeof SkillQuestion>,
  where: Surroundings,
): object {
  if (path === undefined) {
    const notices = ["The hooks of a skill do not run, because it has no file that hookcage can review."];
    return { id: takeOver({ extensions: [], notices }, where), events: eventsOf(handlersIn(hooks)) };
  }
  const skill = skillAt(path, pluginName === undefined ? undefined : pluginAround(path, pluginName, where));
  return judge(skill, hooks ?? hooksOnDisk(path), where);
}

export function judgeSubagent({ name, provider }: v.InferOutput<typeof SubagentQuestion>, where: Surroundings): object {
  if (provider && HARMLESS_PROVIDER.test(provider.plugin)) return { events: [] };
  const folders = [...ancestry(where.projectFolder)].map((folder) => join(folder, ".claude"));
  const found = [...new Set([...folders, where.userFolder])]
    .flatMap(subagentsIn)
    .filter(({ path }) => nameIn(path) === name);
  const [subagent] = found;
  if (!subagent) return { events: "all" };
  const hooks = found.map(({ path }) => hooksOnDisk(path));
  const judged = judge(subagent, hooks[0] === UNKNOWN ? UNKNOWN : withStopOfSubagent(hooks[0]), where);
  // With several of one name, Claude Code may have chosen another.
  return hooks.slice(1).some((each) => each !== undefined) ? { ...judged, events: "all" } : judged;
}

const UNKNOWN = Symbol("hooks that cannot be read");

function judge(extension: Extension, hooks: unknown, where: Surroundings): object {
  if (hooks === undefined) return { events: [] };
  const source = sourceOf(extension, where);
  const isApproved = approvedIn([source], where.locations);
  const loaded = handlersIn(hooks);
  const notices = lostHandlers(loaded.length, [source], extension.path);
  return {
    id: takeOver({ extensions: [extension], notices }, where),
    events: hooks === UNKNOWN ? "all" : eventsOf(loaded.filter((each) => !isApproved(each))),
  };
}

function eventsOf(handlers: readonly { event: string }[]): string[] {
  return [...new Set(handlers.map(({ event }) => event))];
}

function hooksOnDisk(path: string): unknown {
  try {
    const text = tryReadText(path);
    return text === undefined ? UNKNOWN : frontmatterOf(path, text).hooks;
  } catch {
    return UNKNOWN;
  }
}

function nameIn(path: string): string | undefined {
  const text = tryReadText(path) ?? "";
  try {
    return frontmatterOf(path, text).name;
  } catch {
    return /^name: *["']?([^"'\r\n]*)/m.exec(text)?.[1]?.trim();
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
