import * as v from "valibot";
import { realPath } from "../../base/system/files.ts";
import type { Extension } from "../hosts/claude/extensions.ts";
import { assessTrust } from "../trust/assess.ts";
import { approvedIn, lostHandlers } from "./handlers.ts";
import { type Surroundings, sourceOf, takeOver } from "./surroundings.ts";

export const PluginQuestion = v.object({
  provenance: v.string(),
  root: v.string(),
  isUnlisted: v.boolean(),
  provides: v.object({
    hooks: v.array(v.looseObject({ event: v.string() })),
    modules: v.array(v.looseObject({ path: v.string() })),
  }),
});

/** Gives the hooks and the mod of a plugin that Claude Code may load. Its skills, commands and servers always load. */
export function judgePlugin(
  { provenance, root, isUnlisted, provides }: v.InferOutput<typeof PluginQuestion>,
  surroundings: Surroundings,
): object {
  const { locations } = surroundings;
  if (isUnlisted) {
    const notice = `No part of ${provenance} is loaded, because its hooks are malformed or too long for Claude Code to list.`;
    return { id: takeOver({ extensions: [], notices: [notice] }, surroundings) };
  }
  const plugin: Extension = { kind: "plugin", name: provenance, path: realPath(root) };
  const source = sourceOf(plugin, surroundings);
  const trust = provides.modules.length > 0 ? assessTrust(source, locations) : undefined;
  const isApproved = approvedIn([source], locations, trust);
  const hooks = provides.hooks.filter(({ event, matcher, ...fields }) =>
    isApproved({ event, group: { matcher }, fields, isSummary: true }),
  );

  // Claude Code loads a mod from the disk, so an earlier approved version cannot stand in for a changed one.
  const modules = provides.modules.filter(
    ({ path }) => trust?.state === "trusted" && source.file.mods?.includes(realPath(`${root}/${path}`)),
  );
  const notices = lostHandlers(provides.hooks.length, source, provenance);
  if (modules.length < provides.modules.length)
    notices.push(
      `The mod of ${provenance} is not loaded. To review it, run: hookcage trust. Then restart Claude Code.`,
    );
  return { id: takeOver({ extensions: [plugin], notices }, surroundings), hooks, modules };
}
