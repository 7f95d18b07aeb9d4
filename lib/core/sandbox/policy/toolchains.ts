import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import type { ListFolder } from "./policy.ts";
import { SYSTEM_FOLDERS } from "./system-paths.ts";

interface Manager {
  /** Matches the manager's PATH entry. */
  readonly entry: RegExp;
  /** What its programs need, relative to the entry's parent. A list, so that credential files are never among them. */
  readonly needs: readonly string[];
}

const MANAGERS: readonly Manager[] = [
  {
    entry: /\/\.?(pyenv|rbenv|nodenv|goenv)\/(shims|bin)$/,
    needs: ["bin", "shims", "libexec", "plugins", "versions", "version", "pyenv.d", "rbenv.d"],
  },
  { entry: /\/\.cargo\/bin$/, needs: ["registry", "git", "../.rustup/toolchains", "../.rustup/settings.toml"] },
  { entry: /\/\.bun\/bin$/, needs: ["install/global/node_modules"] },
  { entry: /\/\.volta\/bin$/, needs: ["tools", "layout.v4"] },
  { entry: /\/\.asdf\/(shims|bin)$/, needs: ["bin", "lib", "shims", "installs", "plugins", "../.tool-versions"] },
  { entry: /\/mise\/shims$/, needs: ["installs", "../../bin/mise"] },
  { entry: /\/\.linuxbrew\/bin$/, needs: ["Cellar", "opt", "lib", "share"] },
  {
    entry: /\/\.local\/bin$/,
    needs: ["lib", "pipx/venvs", "share/pipx/venvs", "share/uv/python", "share/uv/tools", "share/mise/installs"],
  },
];

/** What lies beside `bin` in an installation prefix, such as nvm's, a virtual environment or Go's. */
const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const GO_PARTS = ["pkg", "src", "go.env", "VERSION"];
/** Each is a grant of its own, and WSL puts folders with thousands on PATH. */
const MOST_LOOSE_PROGRAMS = 200;
const PROGRAM_FOLDER = /^(\.?bin|sbin|shims)$/;
const CREDENTIAL_FILE =
  /^\.(env|netrc|npmrc|pypirc|git-credentials|git$)|^(credentials|secrets?|id_[a-z\d]+)(\.\w+)?$|\.(pem|key|token)$/;

export interface ToolchainPaths {
  readonly readable: readonly string[];
  readonly credentials: readonly string[];
}

/**
 * What the programs on `PATH` need in order to run. A repository can set `PATH`, so naming a folder there opens only
 * its programs, and never the home folder.
 */
export function toolchainPaths(
  entries: readonly string[],
  home: string,
  trace: Tracer,
  list: ListFolder,
): ToolchainPaths {
  const readable: string[] = [];
  const credentials: string[] = [];
  for (const entry of new Set(entries.filter(isAbsolute).map((path) => resolve(path)))) {
    const { path, kind } = trace(entry);
    if (kind !== "folder" || isWithin(home, path)) continue;
    if (!isWithin(path, home) && SYSTEM_FOLDERS.some((folder) => isWithin(path, folder))) {
      readable.push(entry);
      continue;
    }
    const names = list(path).map(({ name }) => name);
    if (!PROGRAM_FOLDER.test(basename(path))) {
      // A folder closed to others holds secrets, whatever their modes say.
      if (((lstat(path)?.mode ?? 0) & 0o055) === 0 || names.length > MOST_LOOSE_PROGRAMS) continue;
      const programs = names.filter((name) => !CREDENTIAL_FILE.test(name) && isProgram(join(path, name)));
      readable.push(...programs.map((name) => join(entry, name)));
      continue;
    }
    const prefix = dirname(path);
    const parts = MANAGERS.find((manager) => manager.entry.test(path))?.needs ?? [
      ...(isWithin(home, prefix) ? [] : PREFIX_PARTS),
      ...(names.includes("gofmt") ? GO_PARTS : []),
    ];
    const needs = parts.map((part) => join(prefix, part)).filter((need) => !isWithin(home, trace(need).path));
    readable.push(entry, ...needs);
    credentials.push(...names.filter((name) => CREDENTIAL_FILE.test(name)).map((name) => join(path, name)));
  }
  return { readable, credentials };
}

function isProgram(path: string): boolean {
  const entry = lstat(path);
  return entry?.isFile() === true && (entry.mode & 0o100) !== 0;
}
