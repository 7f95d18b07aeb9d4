import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { lstat } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Tracer } from "../../../base/system/trace.ts";
import { SYSTEM_FOLDERS } from "../../sandbox/cage/system-paths.ts";

/** The folders to open beside a `bin` that is not in a plain prefix. Version managers are in tool-table.ts. */
const SPECIAL_PREFIXES: readonly (readonly [entry: RegExp, parts: readonly string[]])[] = [
  [/\/\.linuxbrew\/bin$/, ["Cellar", "opt", "lib", "share"]],
  [/\/\.local\/bin$/, ["lib"]],
];

/** What lies beside `bin` in an installation prefix, such as nvm's, a virtual environment or Go's. */
const PREFIX_PARTS = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const CONDA_PARTS = ["opt", "share", "ssl"];
/** What else lies there if `bin` holds a certain program. */
const PARTS_OF_PROGRAM: Readonly<Record<string, readonly string[]>> = {
  gofmt: ["go", "pkg", "src", "go.env", "VERSION"],
  java: ["conf", "jmods", "release"],
  mvn: ["boot", "conf"],
};
/** Each program takes a rule of its own, and WSL puts folders with thousands of programs on PATH. */
const MOST_LOOSE_PROGRAMS = 200;
/** People link their own programs into these, often from a repository of dotfiles. */
const PERSONAL_FOLDERS = ["bin", ".local/bin"];
const PROGRAM_FOLDER = /^(\.?bin|sbin|shims)$/;
const CREDENTIAL_FILE =
  /^\.(env|netrc|npmrc|pypirc|git-credentials|git$)|^(credentials|secrets?|id_[a-z\d]+)(\.\w+)?$|\.(pem|key|token)$/;

export interface ProgramPaths {
  readonly readable: readonly string[];
  readonly credentials: readonly string[];
}

/**
 * What the programs on `PATH` need in order to run. A repository can set `PATH`, so naming a folder there opens only
 * its programs, and never the home folder.
 */
export function pathsForPrograms(entries: readonly string[], home: string, trace: Tracer): ProgramPaths {
  const readable: string[] = [];
  const credentials: string[] = [];
  for (const entry of new Set(entries.filter(isAbsolute).map((path) => resolve(path)))) {
    const { path, kind } = trace(entry);
    if (kind !== "folder" || isWithin(home, path)) continue;
    if (!isWithin(path, home) && SYSTEM_FOLDERS.some((folder) => isWithin(path, folder))) {
      readable.push(entry);
      continue;
    }
    const listed = listEntries(path);
    const names = listed.map(({ name }) => name);
    if (!PROGRAM_FOLDER.test(basename(path))) {
      // Skip a folder that is closed to other users: its files may be secrets even if they are executable.
      if (((lstat(path)?.mode ?? 0) & 0o055) === 0 || names.length > MOST_LOOSE_PROGRAMS) continue;
      const programs = names.filter((name) => isProgram(join(path, name)));
      readable.push(...programs.map((name) => join(entry, name)));
      continue;
    }
    const prefix = dirname(path);
    const parts = SPECIAL_PREFIXES.find(([pattern]) => pattern.test(path))?.[1] ?? [
      ...(isWithin(home, prefix) ? [] : PREFIX_PARTS),
      ...(lstat(join(prefix, "conda-meta")) && !isWithin(home, prefix) ? CONDA_PARTS : []),
      ...Object.entries(PARTS_OF_PROGRAM).flatMap(([program, more]) => (names.includes(program) ? more : [])),
    ];
    const needs = parts.map((part) => join(prefix, part)).filter((need) => !isWithin(home, trace(need).path));
    readable.push(entry, ...needs);
    if (PERSONAL_FOLDERS.some((name) => trace(join(home, name)).path === path)) {
      const links = listed.filter(({ isLink }) => isLink).slice(0, MOST_LOOSE_PROGRAMS);
      readable.push(...links.map(({ name }) => join(entry, name)).filter((link) => isProgram(trace(link).path)));
    }
    credentials.push(...names.filter((name) => CREDENTIAL_FILE.test(name)).map((name) => join(path, name)));
  }
  return { readable, credentials };
}

function isProgram(path: string): boolean {
  const entry = lstat(path);
  return entry?.isFile() === true && (entry.mode & 0o100) !== 0 && !CREDENTIAL_FILE.test(basename(path));
}
