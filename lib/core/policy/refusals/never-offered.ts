// What hookcage never proposes to grant. A person can still write such a grant by hand.

import { basename, dirname, join, relative } from "node:path";
import { languageByName } from "../../../base/shell/languages.ts";
import { lstat, tryReadText } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { wildcardAccepts } from "../../../base/text/wildcard.ts";
import { IMPORTABLE, PROFILES } from "../../hosts/profiles.ts";
import { SYSTEM_FOLDERS } from "../../sandbox/cage/system-paths.ts";
import { isPattern, namesGrant } from "../../sandbox/cage/write-patterns.ts";
import { isRepositoryContent } from "../../workspace/checkouts.ts";
import type { Whereabouts } from "../../workspace/programs.ts";
import { fold, IN_PROTECTED_NAME, NAMES } from "../protection/names.ts";
import { containsCredential } from "../reach/credentials.ts";
import { isNamedAsSecret } from "../reach/secret-names.ts";
import { TOOLS } from "../reach/tool-table.ts";

/** The source of a regular expression for the agents' own folders, relative to the home folder or a workspace. */
export const AGENT = `(?:${PROFILES.flatMap(({ name, folder }) => [`.${name}`, relative("/", folder("/", {}))])
  .map((folder) => RegExp.escape(folder))
  .join("|")})`;
const AGENTS_IN_HOME = PROFILES.flatMap(({ protectedInHome = [] }) => protectedInHome);
const AGENTS_RECORDS = PROFILES.flatMap(({ recordFolders = [] }) => recordFolders);
/** Relative to the home folder: the settings of a hook-based tool, which is often named after its agent. */
const OF_HOOK_TOOL = new RegExp(
  String.raw`^(?!${AGENT}/)\.config/[^/]*(hook|agent|${IMPORTABLE.map(({ name }) => name).join("|")})`,
  "i",
);

/** Relative to the home folder: folders that many programs share, or that hold all sorts of personal files. */
const BROAD = new RegExp(
  String.raw`^(\.(config|cache|local(/(share|state))?)|${AGENT}|Desktop|Documents|Downloads|snap|\.var)$`,
);
const BROAD_ELSEWHERE = /^\/([^/]*|var\/\w+|(home|mnt|media|run|srv)\/[^/]+|run\/user\/\d+)$/;

/** These hold credentials only sometimes, and hooks have good reasons to read them. */
const MAY_CONTAIN_CREDENTIALS = /(^|\/)(settings[\w.]*\.json|config\.toml|\.gitconfig|\.(ba|z)sh\w+|\.z?profile)$/;

/** How the paths of the settings end that a hook gets only without their credentials. */
const TOOL_SETTINGS = Object.values(TOOLS)
  .flatMap(({ settings = [] }) => settings.flatMap(({ places }) => places))
  .map((place) => place.slice(place.indexOf("/")));

/** Tools with settings, caches or downloads in the home folder. They run what those hold. */
const TOOL_FOLDERS = `${Object.keys(TOOLS).join("|")}|cargo|deno|git|go-build|m2|mypy|node|node-gyp|pypoetry|ruff|rustup|typescript|virtualenv|black|fontconfig|configstore|Microsoft`;
const OF_TOOLS = new RegExp(
  String.raw`^(\.|\.(cache|config|local\/(share|state))\/)(${TOOL_FOLDERS})(\/|$)|^go(\/|$)|^\.local\/lib(\/|$)|^\.(cache|config|local(\/(share|state))?)$|` +
    String.raw`^\.(git(config|attributes|ignore\w*)|curlrc|config\/curlrc|wgetrc|wget-hsts|netrc|jq|node_(modules|libraries|repl_history)|bunfig\.toml|pydistutils\.cfg|python_history|gem(rc)?|bundle|terminfo|inputrc)(\/|$)`,
);

/** Relative to the home folder: what a shell, a desktop, an editor or an agent starts or obeys. */
const RUNS_LATER = new RegExp(
  String.raw`^\.[^/]*(rc|profile|env|login|logout|aliases|\.conf|\.d|config|session)(/|$)|^\.(vim|emacs|tmux|oh-my-zsh|zsh|ipython|jupyter|vscode[\w-]*|forward|pam_environment|x\w+)(/|$)|` +
    "(^|/)(s?bin|autostart|systemd|applications|bash-completion|dbus-1|nvim|fish|site-packages|node_modules)(/|$)|" +
    String.raw`^${AGENT}/((installed-)?plugins|extensions|local|shell[-_]snapshots|session-env|output-styles|rules|[A-Z]+\.md)(/|$)`,
);
const DATA_NAME =
  /(^|[^a-z])(logs?|state|cache|history|sessions?|data|tmp|backups?|stats|metrics)([^a-z]|$)|\.(jsonl|txt|csv|db|sqlite3?|lock|flag)$/i;
const MOST_SEARCHED_ENTRIES = 2000;

export function isBroad(path: string, { locations: { home, workspace } }: Whereabouts): boolean {
  return (
    isWithin(home, path) || isWithin(workspace, path) || BROAD.test(relative(home, path)) || BROAD_ELSEWHERE.test(path)
  );
}

/** Why a grant of a real path must not be proposed, or `undefined` if it may be. A folder's contents count too. */
export function whyNeverOffered(grant: string, access: "read" | "write", whereabouts: Whereabouts): string | undefined {
  const isAgentsRecords = access === "write" && AGENTS_RECORDS.includes(relative(whereabouts.locations.home, grant));
  if (isAgentsRecords || isBroad(grant, whereabouts)) return "that is too much to open";
  if (isPattern(grant) && mayFitSettings(grant, whereabouts)) return "something outside the sandbox may run that later";
  const matched = isPattern(grant) ? childrenOf(dirname(grant)).filter((path) => namesGrant(path, grant)) : [];
  const queue = [grant.replaceAll("*", ""), ...matched];
  for (const path of queue) {
    if (isCredential(path)) return "that may hold credentials";
    if (access === "write" && runsLater(path, whereabouts)) return "something outside the sandbox may run that later";
    if (queue.length < MOST_SEARCHED_ENTRIES && lstat(path)?.isDirectory())
      queue.push(...childrenOf(path).slice(0, MOST_SEARCHED_ENTRIES));
  }
  return undefined;
}

/** Whether a pattern could match a settings file, including one that does not exist yet. */
function mayFitSettings(grant: string, { locations: { home } }: Whereabouts): boolean {
  const pattern = basename(grant);
  // Most dotfiles in the home folder are settings, and hardly any settings file has a data extension.
  if (dirname(grant) === home && /^[.*]/.test(pattern) && !/\.(log|jsonl?|txt|db|count|flag|lock)\*?$/.test(pattern))
    return true;
  const mayEndInJson = ".json".endsWith(pattern.split("*").at(-1) ?? "");
  if (mayEndInJson && AGENTS_IN_HOME.includes(relative(home, dirname(grant)))) return true;
  const names = [...NAMES, ...AGENTS_IN_HOME, ...PROFILES.flatMap(({ sensitiveFiles = [] }) => sensitiveFiles)];
  return names.some((name) => wildcardAccepts(fold(pattern), fold(basename(name))));
}

function childrenOf(folder: string): string[] {
  return lstat(folder)?.isDirectory() ? listEntries(folder).map(({ name }) => join(folder, name)) : [];
}

function isCredential(path: string): boolean {
  if (isNamedAsSecret(path) || TOOL_SETTINGS.some((ending) => path.endsWith(ending))) return true;
  return MAY_CONTAIN_CREDENTIALS.test(path) && containsCredential(tryReadText(path) ?? "");
}

function runsLater(path: string, { locations, environment }: Whereabouts): boolean {
  // Inside the workspace, the protected paths decide.
  if (isRepositoryContent(path, locations)) return false;
  const status = lstat(path);
  // Python's `os.open` makes even a lock file executable.
  const isMarker = status?.size === 0 && DATA_NAME.test(basename(path));
  if (languageByName(path) || (status?.isFile() && status.mode & 0o100 && !isMarker)) return true;
  if ((environment.PATH ?? "").split(":").some((folder) => folder.startsWith("/") && isWithin(path, folder)))
    return true;
  const inHome = isWithin(path, locations.home) ? relative(locations.home, path) : undefined;
  if (inHome === undefined && [...SYSTEM_FOLDERS, "/var/spool", "/boot"].some((folder) => isWithin(path, folder)))
    return true;

  const protectedName = IN_PROTECTED_NAME.exec(fold(path));
  const isHookData =
    protectedName?.[0].endsWith("/hooks") &&
    DATA_NAME.test(fold(path).slice(protectedName.index + protectedName[0].length));
  if (protectedName && !isHookData) return true;
  if (inHome === undefined) return false;
  const obeyed = AGENTS_IN_HOME.find((name) => isWithin(inHome, name));
  // Copilot loads each .json at the top of its hooks folder.
  if (obeyed)
    return !(obeyed.endsWith("/hooks") && DATA_NAME.test(inHome.slice(obeyed.length)) && !/\.json$/i.test(inHome));
  // Anything in ~/.config could start a program, and there are too many tools to list, so only known data is exempt.
  if (inHome.startsWith(".config/"))
    return OF_TOOLS.test(inHome) || !(OF_HOOK_TOOL.test(inHome) || DATA_NAME.test(basename(path)));
  return RUNS_LATER.test(inHome) || OF_TOOLS.test(inHome);
}
