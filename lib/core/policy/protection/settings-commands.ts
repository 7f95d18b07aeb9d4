import { basename, extname, resolve } from "node:path";
import { attempt } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";
import { quote } from "../../../base/shell/quote.ts";
import { PROJECT_VARIABLES } from "../../hosts/index.ts";
import { PROFILES } from "../../hosts/profiles.ts";
import { isOurRegistration } from "../../hosts/protocol/registration.ts";
import { fold, OF_EDITOR_OR_SERVERS } from "./names.ts";

/** The commands and paths that a settings file makes a program run or obey. */
export interface Named {
  /** `isHook` is false for a task or a server, which is often the project's own program. */
  readonly commands: { readonly text: string; readonly cwd: string; readonly isHook: boolean }[];
  readonly paths: string[];
}

/** The variables in which agents, editors and mise give the folder that a settings file belongs to. */
export const FOLDER_VARIABLES: readonly string[] = [
  ...PROJECT_VARIABLES,
  ...["workspaceFolder", "workspaceRoot", "localWorkspaceFolder", "containerWorkspaceFolder", "ZED_WORKTREE_ROOT"],
  ...["config_root", "MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT", "PROJECT_DIR", "ProjectFileDir"],
];

const COMMAND_KEYS = new Set([
  ...["command", "notify", "entry", "run", "script", "required_executable"],
  ...PROFILES.flatMap((profile) => profile.commandKeys ?? []),
]);
/** Every string under these keys is a command: a dev container's lifecycle steps, and mise's hooks. */
const COMMAND_GROUP = /^((initialize|onCreate|updateContent|post[A-Z]\w+)Command|enter|leave|cd|(pre|post)install)$/;
/** Keys that hold a path. `envFile` is an MCP server's, `_.source` and `_.file` are mise's, the rest lefthook's. */
const PATH_KEY = /^(.*\.(envFile|env_file)|_\.(source|file)|\.(extends|rc|source_dir(_local)?))$/;
const ONLY_COMMANDS = /simple-git-hooks|lintstaged|huskyrc/;
/** `${name}` with an optional default, mise's `{{name}}` and JetBrains' `$name$`. */
const PLACEHOLDER = /\$\{(?:env:)?(\w+)(?::-[^}]*)?\}|\{\{ *(\w+) *\}\}|\$(\w+)\$/g;

const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  ".toml": (text) => Bun.TOML.parse(text),
  ".yaml": (text) => Bun.YAML.parse(text),
  ".yml": (text) => Bun.YAML.parse(text),
  // A skill or a subagent can have hooks and MCP servers in its front matter.
  ".md": (text) => Bun.YAML.parse(/^---\r?\n(.*?)\n---/s.exec(text)?.[1] ?? ""),
  ".xml": fileWatchers,
};

/** Reads a settings file of any format that belongs to `folder`. */
export function namedBySettings(path: string, text: string, folder: string, home: string): Named {
  const named: Named = { commands: [], paths: [] };
  const fill = (word: string): string =>
    word.replace(PLACEHOLDER, (placeholder, ...groups: (string | undefined)[]) => {
      const name = groups[0] ?? groups[1] ?? groups[2] ?? "";
      if (name === "HOME" || name === "userHome") return "${HOME}";
      return FOLDER_VARIABLES.includes(name) ? "${PROJECT_DIR}" : placeholder;
    });
  const literal = (word: string): string =>
    fill(word)
      .replaceAll("${PROJECT_DIR}", () => folder)
      .replace(/^~(?=\/)|\$\{HOME\}/g, () => home);
  const asWords = (list: unknown): string => texts(list).map(literal).map(quote).join(" ");

  // YAML aliases can make a value contain itself.
  const visited = new Set<unknown>();
  const visit = (value: unknown, parentKey: string, outerCwd: string, inGroup: boolean, inHooks: boolean): void => {
    if (typeof value !== "object" || value === null || visited.has(value)) return;
    visited.add(value);
    const record = value as Record<string, unknown>;
    const [given] = texts([record.cwd, record.root, isRecord(record.options) ? record.options.cwd : undefined]);
    const cwd = given ? resolve(folder, literal(given)) : outerCwd;
    for (const [key, inner] of Object.entries(record)) {
      const isGroup = inGroup || COMMAND_GROUP.test(key);
      const isHook = inHooks && !/servers$/i.test(key);
      if (isGroup || COMMAND_KEYS.has(key)) {
        // pre-commit finds a "script" from the top of the repository, not on PATH.
        const start = record.language === "script" ? "./" : "";
        // Try each reading: a program may or may not use a shell, and a list may hold words or whole lines.
        const lines = [...texts(inner).map((line) => start + fill(line)), asWords(inner)];
        for (const line of lines) named.commands.push({ text: `${line} ${asWords(record.args)}`, cwd, isHook });
      } else if (PATH_KEY.test(`${parentKey}.${key}`)) {
        named.paths.push(...texts(inner).map((word) => resolve(folder, literal(word))));
      }
      // Skip mise's tasks: like package.json scripts, they are started by hand.
      if (!(key === "tasks" && path.endsWith(".toml"))) visit(inner, key, cwd, isGroup, isHook);
    }
  };
  visit(
    parse(path, text, folder),
    "",
    folder,
    ONLY_COMMANDS.test(basename(path)),
    !OF_EDITOR_OR_SERVERS.test(fold(path)),
  );
  return { ...named, commands: named.commands.filter(({ text }) => text.trim() && !isOurRegistration(text)) };
}

function parse(path: string, text: string, folder: string): unknown {
  // If this fails, the program that owns the file cannot parse it either, so the file names nothing that runs.
  const value = attempt(() => (PARSERS[extname(path)] ?? Bun.JSONC.parse)(text));
  // A file in the home folder can hold settings for each project, keyed by the project's path.
  return isRecord(value) && isRecord(value.projects) ? { ...value, projects: value.projects[folder] } : value;
}

/** JetBrains' file watchers, which run on every save. */
function fileWatchers(text: string): unknown {
  return text.split("<TaskOptions").map((task) => {
    const option = (name: string): string => new RegExp(`name="${name}" value="([^"]*)"`).exec(task)?.[1] ?? "";
    return { command: `${option("program")} ${option("arguments")}`.replaceAll("&quot;", '"') };
  });
}

function texts(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
