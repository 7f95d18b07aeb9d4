import { basename, dirname, join } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { ancestry, isWithin } from "../../../base/system/paths.ts";
import type { PackageCache, PrivateFolder } from "../../sandbox/cage/policy.ts";
import { isRepositoryContent } from "../../workspace/checkouts.ts";
import { parseLeniently } from "./clean-settings.ts";
import { containsCredential, valueWithoutCredentials } from "./credentials.ts";
import { expandGrant } from "./granted-paths.ts";
import { privateFoldersFor, type SandboxRequest } from "./request.ts";
import type { ToolRow } from "./tool-table.ts";

/** What a hook gets of the user's version and package managers. */
export interface Toolchains {
  readonly readable: string[];
  /** Folders of which only the names can be read. */
  readonly listable: string[];
  /** Files inside `readable` that stay hidden. */
  readonly credentials: string[];
  readonly variables: Record<string, string>;
  readonly caches: PackageCache[];
  /** The caches of its own that the hook sees at the place of the user's. */
  readonly standIns: PrivateFolder[];
  /** Settings, by path, that the supervisor serves. */
  readonly served: Map<string, string>;
  /** Copies of settings, by path, to write before the hook starts. */
  readonly files: Map<string, string>;
}

/** Gives the path in a variable if that is set, or else the default places. */
export type Locate = (variable: string, places: readonly string[]) => string[];

/** Within a folder, a later file overrides an earlier one. */
const MISE_FILES = ".config/mise/config.toml .config/mise.toml mise.toml .mise.toml mise.local.toml .mise.local.toml";
/** The sections to copy. Left out are `env`, where people keep secrets, and hooks and tasks. */
const MISE_SECTIONS = ["tools", "settings", "alias", "tool_alias", "plugins"];

/** Gives a hook the settings of the user's tools without their credentials. */
export function addToolSettings(
  toolchains: Toolchains,
  request: SandboxRequest,
  tools: readonly ToolRow[],
  locate: Locate,
): void {
  const { variables, files, readable } = toolchains;
  const folder = join(request.sessionFolder, "settings");
  // Ignore the variables that move these files: a repository could set one to have us copy any file.
  const usersFile = (places: readonly string[]): string | undefined =>
    locate("", places).find((path) => lstat(path) && !isRepositoryContent(realPath(path), request.locations));

  for (const { cache, settings = [] } of tools) {
    for (const { places, clean, copy, served } of settings) {
      const original = usersFile(places);
      // A tool that uses a folder of the hook's own would not find the granted original.
      const isInOwnFolder = served === "in own cache" || (cache !== undefined && !cache.own);
      if (original === undefined || (isGranted(original, request) && !isInOwnFolder)) continue;
      const text = (isGranted(original, request) ? String : clean)(tryReadText(original) ?? "");
      if (served === "in place") toolchains.served.set(join(realPath(dirname(original)), basename(original)), text);
      if (served === "in own cache")
        toolchains.served.set(join(ownFolderOf(cache?.own, request), basename(original)), text);
      if (!copy) continue;
      const [variable, name] = copy;
      files.set(join(folder, name), text);
      variables[variable] = join(folder, name.replace(/\/.*/, ""));
    }
  }

  // Cargo cannot be pointed at a copy, so open the original if it holds no credential.
  const cargo = variables.CARGO_HOME && join(variables.CARGO_HOME, "config.toml");
  if (cargo && !containsCredential(tryReadText(cargo) ?? "")) readable.push(cargo);
  if (!variables.MISE_DATA_DIR) return;
  // mise's shims are links to this program, which need not be on PATH.
  readable.push(join(request.locations.home, ".local/bin/mise"));
  addMiseSettings(toolchains, request, locate, join(folder, "mise.toml"));
}

/** A folder in the hook's tool cache, as a real path. */
export function ownFolderOf(name: string | undefined, request: SandboxRequest): string {
  return join(realPath(privateFoldersFor(request).toolCache), name ?? "");
}

/** A hook that was granted the original is meant to have its credentials. */
function isGranted(path: string, request: SandboxRequest): boolean {
  const { read, write } = request.hook.grants;
  return [...read, ...write].some((grant) => isWithin(path, expandGrant(grant, request.locations)));
}

/** Merges the user's mise settings and the trusted ones above the workspace into one copy. The user's trust is kept. */
function addMiseSettings(
  { variables, files }: Toolchains,
  request: SandboxRequest,
  locate: Locate,
  copy: string,
): void {
  const { workspace } = request.locations;
  const [settings = "", state = ""] = [
    ...locate("MISE_CONFIG_DIR", ["XDG_CONFIG_HOME/mise"]),
    ...locate("MISE_STATE_DIR", ["XDG_STATE_HOME/mise"]),
  ];
  const trustFolder = join(state, "trusted-configs");
  const trusted = listEntries(trustFolder).flatMap(({ name, isLink }) =>
    isLink ? realPath(join(trustFolder, name)) : [],
  );
  const above = [...ancestry(dirname(workspace))]
    .reverse()
    .flatMap((folder) => MISE_FILES.split(" ").map((name) => ({ folder, path: join(folder, name) })))
    .filter(({ path }) => lstat(path));
  const originals = [
    ...listEntries(join(settings, "conf.d"))
      .map(({ name }) => join(settings, "conf.d", name))
      .sort(),
    join(settings, "config.toml"),
    ...above.filter(({ folder }) => trusted.includes(folder)).map(({ path }) => path),
  ];

  const merged: Record<string, object> = {};
  for (const content of originals.map((path) => parseLeniently(tryReadText(path) ?? "", Bun.TOML))) {
    for (const section of MISE_SECTIONS) {
      if (isRecord(content[section])) merged[section] = { ...merged[section], ...content[section] };
    }
  }
  files.set(copy, Bun.TOML.stringify(valueWithoutCredentials(merged)) ?? "");
  variables.MISE_GLOBAL_CONFIG_FILE = copy;
  // In the shared XDG_STATE_HOME, any hook could mark a mise file as trusted for a guard.
  variables.MISE_STATE_DIR = join(privateFoldersFor(request).toolCache, "mise-state");
  variables.MISE_CONFIG_DIR = dirname(copy);
  variables.MISE_IGNORED_CONFIG_PATHS = above.map(({ path }) => path).join(":");
  variables.MISE_TRUSTED_CONFIG_PATHS = trusted.filter((path) => isWithin(path, workspace)).join(":");
}
