import { abbreviatePath } from "../../base/system/paths.ts";
import { type Grants, grantsOf, type Handler } from "../../core/config/handler.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { type CodePiece, HOST_PROJECT_VARIABLES, type HookCode } from "./hook-code.ts";
import { pathNeeds, type SeenUse } from "./path-needs.ts";
import { reachOf } from "./reach.ts";
import { fieldMistakenFor, isAlwaysSet, variablesIn } from "./variables.ts";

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

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|_URL$|_TOPIC$|_CHAT_ID$/;
/** No grant passes these, or they lead to something else that is closed. */
const USELESS_VARIABLE =
  /^(CLAUDE_(PLUGIN|CODE_MESSAGING)_\w+|BUN_\w+|TMUX\w*|DISPLAY|DBUS_\w+|SSH_AUTH_SOCK|SALAAM_PROJECT_DIR)$/;

/** Guesses, by reading alone, what a hook needs beyond the grants of its handler and the `shared` ones. */
export function needsOf(handler: Handler, code: HookCode, shared: Grants, locations: Locations): Need[] {
  if (handler.sandbox === "off") return [];
  const granted = mergeGrants([shared, grantsOf(handler)]);
  const assigned = new Set(code.pieces.flatMap((piece) => variablesIn(piece).assigned));
  const scripts = new Set(code.pieces.map(({ path }) => path));
  const needs = new Map<string, Need>();
  const add = (script: string | undefined, need: Omit<Need, "script"> | undefined): void => {
    if (need && !needs.has(need.action)) needs.set(need.action, { ...need, script });
  };

  const opened: SeenUse[] = code.closed.map((path) => ({ path, access: "read", mayBeFile: true, script: undefined }));
  for (const piece of code.pieces) {
    const { paths, network, desktop } = reachOf(piece);
    if (network && !granted.network)
      add(piece.path, { action: `uses the network (${network})`, grants: { network: true } });
    if (desktop) {
      const advice = 'Use the built-in "notify" plugin, or give the hook "sandbox": "off" in your own hook file.';
      add(piece.path, { action: `reaches the desktop or terminal (${desktop})`, advice });
    }
    for (const name of variablesOf(piece).filter((it) => !assigned.has(it)))
      add(piece.path, variableNeed(name, granted));
    for (const use of paths) {
      if (!scripts.has(use.path)) opened.push({ ...use, script: piece.path });
    }
  }
  for (const need of pathNeeds(opened, granted, locations)) add(need.script, need);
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
function variablesOf(piece: CodePiece): string[] {
  return variablesIn(piece)
    .uses.filter(({ name, optional }) => !optional || SECRET_NAME.test(name) || name === "CLAUDE_ENV_FILE")
    .map(({ name }) => name);
}

function variableNeed(name: string, granted: Grants): Omit<Need, "script"> | undefined {
  if (isAlwaysSet(name) || granted.env?.includes(name)) return undefined;
  if (USELESS_VARIABLE.test(name) || HOST_PROJECT_VARIABLES.includes(name) || fieldMistakenFor(name)) return undefined;
  if (name !== "CLAUDE_ENV_FILE") return { action: `reads $${name}`, grants: { env: [name] } };
  return granted.envFile ? undefined : { action: "writes $CLAUDE_ENV_FILE", grants: { envFile: true } };
}
