// The hooks that hookcage runs in Claude Code's stead, through the bridge or in managed mode.

import { join } from "node:path";
import { lstat } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { PROJECT_SETTINGS } from "../hosts/claude/drop-in.ts";
import type { Extension } from "../hosts/claude/extensions.ts";
import type { Takeover } from "../hosts/claude/takeover.ts";
import type { Locations } from "../workspace/locations.ts";
import { loadSource, type Memo, type Source, unremembered } from "./source.ts";
import { REPOSITORY_FILE, type SourceOptions } from "./sources.ts";

type ClaudeSources = Record<"own" | "project" | "extensions", Source[]>;

export function sourcesOfClaude(
  locations: Locations,
  { takeover }: SourceOptions,
  memo: Memo = unremembered,
): ClaudeSources {
  const userFolder = takeover?.userFolder ?? join(locations.home, ".claude");
  const path = join(userFolder, "settings.json");
  const extensions = takeover?.extensions ?? pluginsOfManagedMode(userFolder, locations);
  return {
    own: takeover ? ownHooksIn(takeover, path, memo) : [loadSource({ ...SETTINGS, scope: "user", path }, path, memo)],
    project: projectSettingsSources(locations, memo),
    extensions: extensions.map((each) => extensionSources().sourceOfExtension(each, userFolder, locations, memo)),
  };
}

const SETTINGS = { native: true, takenOver: true } as const;

export function projectSettingsSources({ workspace, home }: Locations, memo?: Memo): Source[] {
  const runsFallbacks = !lstat(join(workspace, REPOSITORY_FILE));
  return PROJECT_SETTINGS.slice(workspace === home ? 1 : 0).map((name) => ({
    ...loadSource({ ...SETTINGS, scope: "repo", path: join(workspace, name), runsFallbacks }, name, memo),
    optional: true,
  }));
}

function pluginsOfManagedMode(userFolder: string, { workspace }: Locations): Extension[] {
  const { pluginsFor }: typeof import("../hosts/claude/extensions.ts") = require("../hosts/claude/extensions.ts");
  return pluginsFor(userFolder, workspace);
}

/** The user's own hooks keep all their rights, whether Claude Code runs them or hookcage must. */
function ownHooksIn({ ownHooks = {}, isInPlace }: Takeover, path: string, memo: Memo): Source[] {
  if (Object.keys(ownHooks).length === 0) return [];
  const origin = { ...SETTINGS, scope: "user", path } as const;
  const text = JSON.stringify({ hooks: ownHooks }, null, 2);
  const { file } = memo(sha256(path + text), () => {
    const { parseHookFile }: typeof import("./parse-hook-file.ts") = require("./parse-hook-file.ts");
    return { file: parseHookFile(text, origin), text };
  });
  const rights = { sandbox: "off", canApprove: true } as const;
  const hooks = file.hooks.map((hook) => ({ ...hook, handler: { ...hook.handler, ...(isInPlace && rights) } }));
  // Claude Code has accepted these hooks, so none of them is malformed.
  return [
    { ...origin, name: path, file: { ...file, hooks, problems: [] }, text, sha256: null, runByAgent: !isInPlace },
  ];
}

/** Loaded on demand, since many sessions have no extension with hooks. */
function extensionSources(): typeof import("./extension-sources.ts") {
  return require("./extension-sources.ts");
}
