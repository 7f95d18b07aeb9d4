import { join } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { lstat, tryReadText } from "../../base/system/files.ts";
import type { CodePiece } from "../../core/scripts/hook-code.ts";
import type { Whereabouts } from "../../core/workspace/programs.ts";

export type Ecosystem = "python" | "npm";

const PUBLIC_INDEXES: Readonly<Record<Ecosystem, readonly string[]>> = {
  python: ["pypi.org", "files.pythonhosted.org"],
  npm: ["registry.npmjs.org"],
};
const INSTALLS: readonly (readonly [RegExp, Ecosystem])[] = [
  [/^(uvx|uv (sync|tool run|pip install|run .*--with)|pipx run|pip3? install)\b/, "python"],
  [/^(npm|pnpm|yarn|bun) (install|i|ci|add|dlx)( |$)/, "npm"],
];
/** Matches a script's inline metadata (PEP 723) that has at least one dependency. */
const INLINE_DEPENDENCIES = /^# \/\/\/ script[\s\S]{0,2000}?^# dependencies *= *\[[\s#]*["']/m;

/** The command with which a piece of code downloads packages, if any. */
export function packageUse({ commands, text }: CodePiece): { by: string; ecosystem: Ecosystem } | undefined {
  if (INLINE_DEPENDENCIES.test(text)) return { by: "uv run", ecosystem: "python" };
  for (const command of commands) {
    const line = [command.program, ...command.argv.slice(1)].join(" ");
    const [pattern, ecosystem] = INSTALLS.find(([candidate]) => candidate.test(line)) ?? [];
    if (pattern && ecosystem) return { by: line.split(" ", 2).join(" "), ecosystem };
    if (npxDownloads(command)) return { by: command.program, ecosystem: "npm" };
  }
  return undefined;
}

function npxDownloads({ program, argv, cwd }: ShellCommand): boolean {
  const name = argv.slice(1).find((word) => !word.startsWith("-")) ?? "";
  if (!/^(npx|bunx)$/.test(program) || lstat(join(cwd, "node_modules/.bin", name))) return false;
  // Without a version, the package is most likely one of the project's own dependencies.
  return /.@/.test(name) || argv.includes("-y") || argv.includes("--yes");
}

/** The hosts of the index that the user has chosen, or else the public index's. */
export function indexHosts(ecosystem: Ecosystem, { environment, locations: { home } }: Whereabouts): readonly string[] {
  const names =
    ecosystem === "npm"
      ? ["npm_config_registry", "NPM_CONFIG_REGISTRY"]
      : ["UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "PIP_INDEX_URL"];
  const files = ecosystem === "npm" ? [".npmrc"] : [".config/uv/uv.toml", ".config/pip/pip.conf"];
  const settings = files.flatMap(
    (name) => tryReadText(join(home, name))?.match(/(?<=^\s*(registry|(index-)?url)\s*=\s*["']?)http[^\s"']+/gm) ?? [],
  );
  const given = names.flatMap((name) => environment[name]?.match(/https?:\/\/\S+/g) ?? []);
  const chosen = (given.length > 0 ? given : settings).flatMap((address) => URL.parse(address) ?? []);
  const isPublic = chosen.every(({ host }) => PUBLIC_INDEXES[ecosystem].includes(host));
  return isPublic ? PUBLIC_INDEXES[ecosystem] : chosen.map(({ host }) => host);
}
