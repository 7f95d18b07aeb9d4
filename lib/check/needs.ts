import { dirname, extname, relative } from "node:path";
import { type Grants, grantsOf, type Handler } from "../config/handler.ts";
import { SYSTEM_FOLDERS } from "../sandbox/policy/system-paths.ts";
import { isRepositoryContent } from "../sandbox/request.ts";
import { isPrivate, type Locations } from "../session/locations.ts";
import { ancestry } from "../session/workspace.ts";
import { inspect, realPath } from "../system/files.ts";
import { abbreviatePath, expandPath, isWithin } from "../system/paths.ts";
import { type CodePiece, HOST_PROJECT_VARIABLES, type HookCode } from "./hook-code.ts";
import { type PathUse, reachOf } from "./reach.ts";
import { assignedVariables, fieldMistakenFor, isAlwaysSet, shellVariables, sourceVariables } from "./variables.ts";

/** Something that a hook appears to do and that its sandbox would refuse. */
export interface Need {
  /** Such as "reads ~/rules.txt". */
  readonly action: string;
  /** The script in which it was seen; `undefined` for the command itself. */
  readonly script: string | undefined;
  /** What would allow it. Absent where only a person should decide, in which case `advice` says how. */
  readonly grants?: Grants;
  readonly advice?: string;
}

/** Under the home folder: credentials, and folders too broad to open on a guess. */
const SENSITIVE =
  /^(\.(ssh|aws|azure|gnupg|kube|docker|netrc|npmrc|pypirc|git-credentials|password-store|claude\.json)(\/|$)|\.config\/(gh|gcloud)(\/|$)|(\.(config|local|local\/share|claude|codex|gemini|copilot))?$)|(^|\/)(\.?credentials|auth|oauth_creds)\.json$/;
/** Under the home folder: what something unconfined runs or obeys later. */
const OBEYED_LATER =
  /^\.((bash|zsh)\w*|z?profile|gitconfig)$|(^|\/)(bin|hooks|skills|agents|commands|autostart|systemd)(\/(?!.*(log|\.jsonl$))|$)|(^|\/)(settings(\.local)?\.json|hooks\.json|config\.toml)$/;
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|_URL$|_TOPIC$|_CHAT_ID$/;
/** No grant passes these, or they lead to something else that is closed. */
const USELESS_VARIABLE =
  /^(CLAUDE_(PLUGIN|CODE_MESSAGING)_\w+|BUN_\w+|TMUX\w*|DISPLAY|DBUS_\w+|SSH_AUTH_SOCK|SALAAM_PROJECT_DIR)$/;

/** Guesses, by reading alone, what a hook needs beyond the grants of its handler and the `shared` ones. */
export function needsOf(handler: Handler, code: HookCode, shared: Grants, locations: Locations): Need[] {
  if (handler.sandbox === "off") return [];
  const granted = mergeGrants([shared, grantsOf(handler)]);
  const assigned = new Set(code.pieces.flatMap(({ shell }) => shell.flatMap(assignedVariables)));
  const scripts = new Set(code.pieces.map(({ path }) => path));
  const needs = new Map<string, Need>();
  const add = (script: string | undefined, need: Omit<Need, "script"> | undefined): void => {
    if (need && !needs.has(need.action)) needs.set(need.action, { ...need, script });
  };

  const opened: (PathUse & { script: string | undefined })[] = [];
  for (const piece of code.pieces) {
    const { paths, network, desktop } = reachOf(piece, locations.home);
    if (network && !granted.network)
      add(piece.path, { action: `uses the network (${network})`, grants: { network: true } });
    if (desktop) {
      const advice = 'Use the built-in "notify" plugin, or give the hook "sandbox": "off" in your own hook file.';
      add(piece.path, { action: `reaches the desktop or terminal (${desktop})`, advice });
    }
    for (const name of variablesOf(piece).filter((it) => !assigned.has(it)))
      add(piece.path, variableNeed(name, granted));
    for (const use of paths) {
      if (!scripts.has(use.path)) opened.push({ ...knownPart(use), script: piece.path });
    }
  }

  // Widest first, so that a folder's grant makes those of the files in it unnecessary.
  opened.sort(
    (a, b) => b.access.localeCompare(a.access) || a.path.length - b.path.length || +a.mayBeFile - +b.mayBeFile,
  );
  const open = { read: new Set<string>(), write: new Set<string>() };
  for (const access of ["read", "write"] as const) {
    for (const path of granted[access] ?? []) {
      open[access].add(expandPath(path.replace(/^\$\{?HOME\}?/, "~"), locations.workspace, locations.home));
    }
  }
  for (const use of opened) {
    const covers = (path: string): boolean => open.write.has(path) || open[use.access].has(path);
    const need = [...ancestry(use.path)].some(covers) ? undefined : pathNeed(use, granted, locations);
    if (need?.grants) open[use.access].add(use.path);
    add(use.script, need);
  }
  return [...needs.values()];
}

/** Such as "guard.sh reads ~/rules.txt". */
export function describeNeed({ script, action }: Need, { workspace, home }: Locations): string {
  return `${script ? abbreviatePath(script, workspace, home) : "the command"} ${action}`;
}

export function mergeGrants(all: readonly Grants[]): Grants {
  const merged: Record<string, unknown> = Object.assign({}, ...all);
  for (const list of ["read", "write", "env"] as const) {
    if (list in merged) merged[list] = [...new Set(all.flatMap((grants) => grants[list] ?? []))];
  }
  return merged;
}

/** Optional switches are legion and harmless to lose, so they count only when they look like credentials. */
function variablesOf({ shell, foreign }: CodePiece): string[] {
  return [...shell.flatMap(shellVariables), ...foreign.flatMap(sourceVariables)]
    .filter(({ name, optional }) => !optional || SECRET_NAME.test(name) || name === "CLAUDE_ENV_FILE")
    .map(({ name }) => name);
}

function variableNeed(name: string, granted: Grants): Omit<Need, "script"> | undefined {
  if (isAlwaysSet(name) || granted.env?.includes(name)) return undefined;
  if (USELESS_VARIABLE.test(name) || HOST_PROJECT_VARIABLES.includes(name) || fieldMistakenFor(name)) return undefined;
  if (name !== "CLAUDE_ENV_FILE") return { action: `reads $${name}`, grants: { env: [name] } };
  return granted.envFile ? undefined : { action: "writes $CLAUDE_ENV_FILE", grants: { envFile: true } };
}

/** Of a path such as `~/logs/$DATE.txt`, the folder that is the same on every run. */
function knownPart(use: PathUse): PathUse {
  const computed = use.path.search(/[$`*?{]/);
  return computed < 0 ? use : { ...use, path: dirname(`${use.path.slice(0, computed)}_`), mayBeFile: false };
}

function pathNeed(
  { path, access, mayBeFile }: PathUse,
  granted: Grants,
  locations: Locations,
): Omit<Need, "script"> | undefined {
  const { workspace, home } = locations;
  const shown = abbreviatePath(path, workspace, home);
  const action = `${access}s ${shown}`;
  if (isRepositoryContent(path, locations)) {
    const refused = access === "write" && granted.workspace === "read";
    return refused ? { action, grants: { write: [shown] } } : undefined;
  }
  const inHome = isWithin(path, home);
  const isSystem = !inHome && SYSTEM_FOLDERS.some((folder) => isWithin(path, folder));
  if (path === "/" || /^\/(dev|proc|sys)(\/|$)/.test(path) || (isSystem && access === "read")) return undefined;
  if (isPrivate(realPath(path), locations)) return { action, advice: "That is hookcage's own, and no grant opens it." };
  if (!inHome && /^(\/var)?\/tmp(\/|$)/.test(path)) {
    return {
      action,
      advice: "Use $TMPDIR, which hooks share for the session. If another program needs the file, grant it.",
    };
  }

  const risky = [path, realPath(path)].some((real) => {
    const name = relative(home, real);
    return (
      isWithin(home, real) || SENSITIVE.test(name) || (access === "write" && (isSystem || OBEYED_LATER.test(name)))
    );
  });
  const grant = `"sandbox": { "${access}": [${JSON.stringify(shown)}] }`;
  if (risky) return { action, advice: `That is a lot to give a hook. If it must have it, add ${grant}.` };
  if (access === "read" || inspect(path)) return { action, grants: { [access]: [shown] } };
  // An absent write grant is created as a file if its name has an extension, and otherwise as a folder.
  if (mayBeFile && extname(path) === "") return { action, advice: `Create the file, then add ${grant}.` };
  return { action, grants: { write: [mayBeFile ? shown : `${shown}/`] } };
}
