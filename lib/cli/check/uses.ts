import { dirname, extname, join } from "node:path";
import type { ShellCommand } from "../../base/shell/commands.ts";
import { splitGitArguments } from "../../base/shell/options.ts";
import { lstat } from "../../base/system/files.ts";
import { withoutComments } from "./comments.ts";
import { type PathUse, pathsOpenedBy } from "./opened-paths.ts";
import { perPiece } from "./per-piece.ts";

/** What a piece of code appears to reach for, whether or not the sandbox allows it. */
export interface CodeUses {
  readonly paths: readonly PathUse[];
  /** The program or library that uses the network, if any. */
  readonly network: string | undefined;
  /** Its addresses, if every host is written out. */
  readonly addresses: readonly URL[] | undefined;
  /** Whether it stages, commits or stashes. */
  readonly writesGit: boolean;
  /** The program that talks to the desktop or a terminal multiplexer, if any. */
  readonly desktop: string | undefined;
}

const NETWORK_COMMAND = /^(curl|wget|gh|glab|ssh|scp|nc|aws|gcloud|kubectl|git (fetch|pull|push|clone|ls-remote))( |$)/;
const NETWORK_SOURCE =
  /^[ \t]*(?:import|from) (requests|httpx|aiohttp|urllib\.request|http\.client|smtplib|anthropic|openai)\b|(?<![.\w])(fetch)\(|\b(urlopen)\(|(?:from |require\()["'](?:node:)?(https?|axios)["']|\b(?:run|call|check_\w+|Popen|system|(?:exec|spawn)\w*)\(\s*\[?\s*f?["'`](curl|wget|gh)["' ]/m;
const GIT_WRITE = /^git (add|commit|stash(?! (list|show)))( |$)/;
const GIT_WRITE_IN_SOURCE =
  /\b(?:run|call|check_\w+|Popen|system|(?:exec|spawn)\w*)\(\s*\[?\s*f?["'`]git[\s"',[]+(?:add|commit|stash(?![\s"',]+(?:list|show)))\b/;
const DESKTOP_PROGRAMS =
  "notify-send|zenity|kdialog|paplay|aplay|pw-play|afplay|osascript|terminal-notifier|spd-say|espeak|xdg-open|xclip|wl-copy|tmux";
const FILE_TEST = /(?:\[|\btest|&&|\|\|) +(?:! +)?-[defrs] +"?(?:~|\$HOME|\$\{HOME\})(\/[^\s"\];]+)/g;
const HOME_IN_SOURCE =
  /(?:Path\.home\(\)|homedir\(\)|process\.env\.HOME|environ\[["']HOME["']\]|expanduser\(["']~["']\))((?:\s*[/+]\s*["'][^"'\n]+["'])+|(?:\s*,\s*["'][^"'\n]+["'])+)|(?:expanduser|Path|expand_path)\(\s*["']~(\/[^"'\n]+)["']|\$\{(?:process\.env\.HOME|(?:os\.)?homedir\(\))\}(\/[^`\n]+)`/g;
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
  const addresses = commands.filter(networkUse).map(addressesOf);
  const paths = [
    ...commands.flatMap(pathsOpenedBy),
    ...tested.map((path) => ({ path, access: "read" as const, mayBeFile: true })),
    ...[...homePathsIn(source, home), ...pathsBeside(piece.path, source)].map((path) => guessUse(path, writes)),
  ];
  return {
    paths: [...new Map(paths.map((use) => [`${use.access} ${use.mayBeFile} ${use.path}`, use])).values()],
    network: commands.map(networkUse).find(Boolean) ?? inSource,
    addresses: inSource || addresses.some(({ length }) => length === 0) ? undefined : addresses.flat(),
    writesGit: GIT_WRITE_IN_SOURCE.test(source) || commands.some((command) => GIT_WRITE.test(lineOf(command))),
    desktop: desktop.exec(programs + source)?.[1],
  };
});

/** The program's name, and for git all that follows its global options. */
function lineOf({ program, argv }: ShellCommand): string {
  if (program !== "git") return program;
  const { subcommand, rest } = splitGitArguments(argv.slice(1));
  return [program, subcommand, ...rest].join(" ");
}

function networkUse(command: ShellCommand): string | undefined {
  return NETWORK_COMMAND.exec(lineOf(command))?.[1];
}

/** None if one's host is computed. */
function addressesOf({ program, argv }: ShellCommand): URL[] {
  const words = /^(curl|wget)$/.test(program) ? argv.filter((word) => /^https?:/.test(word)) : [];
  const addresses = words.flatMap((word) => URL.parse(word) ?? []).filter(({ host }) => /^[\w.:[\]-]+$/.test(host));
  return addresses.length === words.length ? addresses : [];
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
