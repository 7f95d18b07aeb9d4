import { dirname, extname, join, resolve } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { wrappedCommand } from "../../base/shell/wrappers.ts";
import { lstat } from "../../base/system/files.ts";
import { withoutComments } from "./comments.ts";
import { perPiece } from "./per-piece.ts";

/** A path that code opens. It may end in a part that is computed when the hook runs. */
export interface PathUse {
  readonly path: string;
  readonly access: "read" | "write";
  readonly mayBeFile: boolean;
}

/** What a piece of code appears to reach for, whether or not the sandbox allows it. */
export interface CodeUses {
  readonly paths: readonly PathUse[];
  /** The program or library that uses the network, if any. */
  readonly network: string | undefined;
  /** Its hosts, if every address is written out. */
  readonly hosts: readonly string[] | undefined;
  /** Whether it stages, commits or stashes. */
  readonly writesGit: boolean;
  /** The program that talks to the desktop or a terminal multiplexer, if any. */
  readonly desktop: string | undefined;
}

const NETWORK_COMMAND = /^(curl|wget|gh|glab|ssh|scp|nc|aws|gcloud|kubectl|git (fetch|pull|push|clone|ls-remote))( |$)/;
const NETWORK_SOURCE =
  /^[ \t]*(?:import|from) (requests|httpx|aiohttp|urllib\.request|http\.client|smtplib|anthropic|openai)\b|(?<![.\w])(fetch)\(|\b(urlopen)\(|(?:from |require\()["'](?:node:)?(https?|axios)["']|\b(?:run|call|check_\w+|Popen|system|(?:exec|spawn)\w*)\(\s*\[?\s*f?["'`](curl|wget|gh)["' ]/m;
const GIT_WRITE = /^\S+( -[Cc] \S+)* (add|commit|stash(?! (list|show)))( |$)/;
const GIT_WRITE_IN_SOURCE =
  /\b(?:run|call|check_\w+|Popen|system|(?:exec|spawn)\w*)\(\s*\[?\s*f?["'`]git[\s"',[]+(?:add|commit|stash(?![\s"',]+(?:list|show)))\b/;
const DESKTOP_PROGRAMS =
  "notify-send|zenity|kdialog|paplay|aplay|pw-play|afplay|osascript|terminal-notifier|spd-say|espeak|xdg-open|xclip|wl-copy|tmux";
const WRITES_ALL = new Set(["tee", "touch", "mkdir", "rm", "rmdir", "mv", "truncate", "sqlite3"]);
const WRITES_LAST = new Set(["cp", "ln", "install", "rsync"]);
/** Only programs known to open their operands count: a guard also names the paths that it forbids. */
const READS_ALL = new Set(["cat", "head", "tail", "wc", "ls", "find", "stat", "sort", "cut", "diff", "source", "."]);
const READS_AFTER_PROGRAM = new Set(["grep", "egrep", "rg", "jq", "yq", "sed", "awk"]);
const FILE_TEST = /(?:\[|\btest|&&|\|\|) +(?:! +)?-[defrs] +"?(?:~|\$HOME|\$\{HOME\})(\/[^\s"\];]+)/g;
const HOME_IN_SOURCE =
  /(?:Path\.home\(\)|homedir\(\)|process\.env\.HOME|environ\[["']HOME["']\]|expanduser\(["']~["']\))((?:\s*[/,+]\s*["'][^"'\n]+["'])+)|(?:expanduser|Path|expand_path)\(\s*["']~(\/[^"'\n]+)["']|\$\{(?:process\.env\.HOME|(?:os\.)?homedir\(\))\}(\/[^`\n]+)`/g;
const WRITING_SOURCE =
  /\b(write|append)(File(Sync)?|_text|_bytes)\(|\b(mkdir(Sync)?|makedirs|Bun\.write)\(|open\([^\n]{0,200}["'][wax]b?\+?["']/;

export const usesOf = perPiece((piece): CodeUses => {
  const { commands, shell, foreign, home } = piece;
  const source = foreign.map(withoutComments).join("\n");
  const writes = WRITING_SOURCE.test(source);
  const tested = shell.flatMap((text) =>
    [...withoutComments(text).matchAll(FILE_TEST)].map(([, path = ""]) => join(home, path)),
  );
  const desktop = new RegExp(`["'](${DESKTOP_PROGRAMS})["' ]`);
  const programs = commands.map(({ program }) => `"${program}"`).join();
  const inSource = NETWORK_SOURCE.exec(source)?.slice(1).find(Boolean);
  const hosts = commands.filter(networkUse).map(hostsOf);
  const paths = [
    ...commands.flatMap(pathsOpenedBy),
    ...tested.map((path) => ({ path, access: "read" as const, mayBeFile: true })),
    ...[...homePathsIn(source, home), ...pathsBeside(piece.path, source)].map((path) => guessUse(path, writes)),
  ];
  return {
    paths: [...new Map(paths.map((use) => [`${use.access} ${use.mayBeFile} ${use.path}`, use])).values()],
    network: commands.map(networkUse).find(Boolean) ?? inSource,
    hosts: inSource || hosts.some(({ length }) => length === 0) ? undefined : [...new Set(hosts.flat())],
    writesGit:
      GIT_WRITE_IN_SOURCE.test(source) ||
      commands.some(({ program, argv }) => program === "git" && GIT_WRITE.test(argv.join(" "))),
    desktop: desktop.exec(programs + source)?.[1],
  };
});

function operandsOf({ argv }: ShellCommand): string[] {
  return argv.slice(1).filter((word) => !word.startsWith("-"));
}

function networkUse(command: ShellCommand): string | undefined {
  return NETWORK_COMMAND.exec([command.program, ...operandsOf(command)].join(" "))?.[1];
}

/** None if one is computed. */
function hostsOf({ program, argv }: ShellCommand): string[] {
  const addresses = /^(curl|wget)$/.test(program) ? argv.filter((word) => /^https?:/.test(word)) : [];
  const hosts = addresses.map((address) => URL.parse(address)?.host ?? "");
  return hosts.every((host) => /^[\w.:-]+$/.test(host)) ? hosts : [];
}

function pathsOpenedBy(command: ShellCommand): PathUse[] {
  const { program, argv, cwd, redirects } = command;
  const operands = wrappedCommand(argv) ? [] : operandsOf(command);
  let [read, written]: [string[], string[]] = [[], []];
  if (WRITES_ALL.has(program)) written = program === "sqlite3" ? operands.slice(0, 1) : operands;
  else if (WRITES_LAST.has(program)) [read, written] = [operands.slice(0, -1), operands.slice(-1)];
  else if (READS_ALL.has(program)) read = program === "find" ? operands.slice(0, 1) : operands;
  else if (program === "sed" && argv.includes("-i")) written = operands.slice(1);
  else if (program === "[" || program === "test") read = argv.filter((_, at) => /^-[defrs]$/.test(argv[at - 1] ?? ""));
  else if (READS_AFTER_PROGRAM.has(program)) {
    const programIsFile = argv.some((word) => /^(-\w*f|--file)$/.test(word));
    const words = argv.filter((word, at) => at > 0 && !word.startsWith("-") && argv[at - 2] !== "--arg");
    read = words.slice(programIsFile ? 0 : 1);
  }
  const targets = (operator: RegExp): string[] =>
    redirects.flatMap((it) => (operator.test(it.operator) ? it.target : []));
  const uses = (words: string[], access: PathUse["access"]): PathUse[] =>
    words
      .filter((word) => /^[^$`\0][^\0\n]{0,1023}$/.test(word))
      .map((word) => ({ path: resolve(cwd, word), access, mayBeFile: program !== "mkdir" }));
  return [...uses([...read, ...targets(/^<$/)], "read"), ...uses([...written, ...targets(/^&?>[>|]?$/)], "write")];
}

function homePathsIn(source: string, home: string): string[] {
  return [...source.matchAll(HOME_IN_SOURCE)].map(([, joined, tilde, template]) =>
    join(home, ...(joined ? stringsIn(joined) : [tilde ?? template ?? ""])),
  );
}

/** The files that a script which locates itself names and has beside it, such as its rules. */
function pathsBeside(script: string | undefined, source: string): string[] {
  if (!script || !/__file__|__dirname|__dir__|import\.meta\.(dir|url)/.test(source)) return [];
  const names = new Set(stringsIn(source).filter((name) => /^(\.\.?\/)?\w[\w./-]*$/.test(name)));
  return [...names].map((name) => join(dirname(script), name)).filter((path) => lstat(path));
}

function stringsIn(source: string): string[] {
  return [...source.matchAll(/["']([^"'\n]+)["']/g)].map(([, text = ""]) => text);
}

/** Data is not followed, so a path counts as written when the source writes at all and the name or its absence suggests it. */
function guessUse(path: string, writes: boolean): PathUse {
  const isOutput = /log|state|cache|history|\.(jsonl|db|lock)$/i.test(path.split("/").slice(-2).join("/"));
  return { path, access: writes && (isOutput || !lstat(path)) ? "write" : "read", mayBeFile: extname(path) !== "" };
}
