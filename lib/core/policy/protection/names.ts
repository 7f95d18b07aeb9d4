import { OTHER_AGENTS } from "../../hosts/other-agents.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { inFolder, words } from "../../hosts/protocol/profile.ts";

const EDITORS = [
  ...inFolder(".vscode", "tasks.json mcp.json settings.json launch.json"),
  ...inFolder(".zed", "tasks.json settings.json debug.json"),
  ...words(".idea *.code-workspace .devcontainer .devcontainer.json"),
];

const GIT_HOOK_MANAGERS = words(`.pre-commit-config.yaml .pre-commit-config.yml prek.toml
  lefthook.* .lefthook.* lefthook-local.* .lefthook-local.* .config/lefthook.* .config/lefthook-local.*
  .lefthook .lefthook-local .husky .huskyrc .huskyrc.* .overcommit.yml .local-overcommit.yml .git-hooks
  simple-git-hooks.* .simple-git-hooks.* .lintstagedrc .lintstagedrc.* lint-staged.config.*`);

const SHELL_ENVIRONMENTS = [
  ...words(".envrc .direnv/*.rc mise.toml mise.*.toml .mise.toml .mise.*.toml .config/mise.toml .config/mise.*.toml"),
  ...["mise", ".mise", ".config/mise"].flatMap((folder) => inFolder(folder, "config.toml config.*.toml conf.d")),
];

export const AGENT_NAMES: readonly string[] = PROFILES.flatMap((profile) => profile.protectedNames);

export const OTHER_AGENTS_NAMES: readonly string[] = Object.values(OTHER_AGENTS).flat();

/** Names that an unconfined program later runs or obeys, in any folder. `*` matches any part of one name. */
export const NAMES: readonly string[] = [
  ...[".git", ".gitmodules"],
  ...inFolder(".jj", "repo/config.toml repo/config-id workspace-config.toml workspace-config-id"),
  ...AGENT_NAMES,
  ...OTHER_AGENTS_NAMES,
  ...EDITORS,
  ...GIT_HOOK_MANAGERS,
  ...SHELL_ENVIRONMENTS,
];

/** Git treats any folder with a `HEAD` as a repository, and then obeys these entries. */
export const BESIDE_HEAD: readonly string[] = ["config", "config.worktree", "commondir", "hooks"];

/** The extensions that a final `.*` matches. So `lefthook.*` does not match `lefthook.md`. */
const SETTINGS_ENDING = String.raw`\.(?:jsonc?|ya?ml|toml|[cm]?[jt]s)`;

/** Folds case and Unicode forms, so that names which a case-insensitive file system treats as one compare equal. */
export function fold(path: string): string {
  return path.normalize().toUpperCase().toLowerCase();
}

/** The source of a regular expression that matches a name in folded paths. */
export function patternFor(name: string): string {
  return fold(name)
    .replaceAll(".", "\\.")
    .replace(/\\\.\*$/, SETTINGS_ENDING)
    .replaceAll("*", "[^/]*");
}

function anyOf(names: readonly string[]): string {
  return `(?:${[...new Set(names)].map(patternFor).join("|")})`;
}

const foldersAbove = (name: string): string[] => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

// Each of these tests a folded path that starts with a slash.
export const IN_PROTECTED_NAME = new RegExp(`/${anyOf(NAMES)}(?=/|$)`);
export const ON_THE_WAY = new RegExp(`/${anyOf(NAMES.flatMap(foldersAbove))}$`);
export const STARTS_A_NAME = new RegExp(`^/${anyOf(NAMES.map((name) => name.replace(/\/.*/, "")))}$`);
export const OF_EDITOR_OR_SERVERS = new RegExp(`/${anyOf([...EDITORS, ".mcp.json", "mcp.json"])}(?=/|$)`);
export const IN_GIT_DATA = /\/\.git(?=\/|$)/;
/** Packages ship their authors' editor and agent settings, and installing them must work. */
export const IN_PACKAGES = /\/(?:node_modules|site-packages|dist-packages|bower_components|\.pnpm-store)(?=\/|$)/;
