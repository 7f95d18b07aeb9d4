// What a hook's code names and its sandbox withholds. Grants are inferred from code only for variables and package
// indexes. Files and other hosts are granted once a trial or a real run needs them.

import { abbreviatePath } from "../../base/system/paths.ts";
import { snippet } from "../../core/config/diagnostic.ts";
import type { Grants } from "../../core/config/grants.ts";
import { mergeGrants } from "../../core/config/grants.ts";
import { PROJECT_VARIABLES } from "../../core/hosts/index.ts";
import { mayBeCredential } from "../../core/policy/reach/credentials.ts";
import { isWithheldVariable } from "../../core/policy/reach/environment.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { isUnconfined } from "../../core/policy/reach/request.ts";
import { hostNeed } from "../../core/policy/refusals/needs.ts";
import { limitNetwork } from "../../core/sandbox/network/host-entries.ts";
import type { CodePiece, HookCode } from "../../core/scripts/hook-code.ts";
import { fieldMistakenFor, variablesIn } from "../../core/scripts/variables.ts";
import { indexHosts, packageUse } from "./package-indexes.ts";

/** Something that a hook's code names, and that its sandbox would withhold. */
export interface NamedNeed {
  /** Such as "guard.sh reads $SAFETY_LEVEL". */
  readonly action: string;
  /** The grants that would allow the action. */
  readonly grants?: Grants;
  /** Set when a person must decide. `import` then prints this advice and does not add the grants. */
  readonly advice?: string;
}

/** Granting these variables would not help: hookcage sets them itself, or never passes them. */
const USELESS_VARIABLE = /^(CLAUDE_(PLUGIN|CODE_MESSAGING)_\w+|BUN_\w+)$/;
export function namedNeeds({ pieces }: HookCode, request: SandboxRequest): NamedNeed[] {
  if (isUnconfined(request)) return [];
  const { workspace, home } = request.locations;
  const assigned = new Set(pieces.flatMap((piece) => variablesIn(piece).assigned));
  const needs = pieces.flatMap((piece) => {
    const variables = wantedVariables(piece).filter((name) => !assigned.has(name));
    const who = piece.path ? abbreviatePath(piece.path, workspace, home) : "the command";
    return [...indexNeeds(piece, request), ...variables.flatMap((name) => variableNeed(name, request) ?? [])].map(
      (need) => ({ ...need, action: `${who} ${need.action}` }),
    );
  });
  return [
    ...new Map(needs.toReversed().map((need) => [JSON.stringify(need.grants ?? need.action), need])).values(),
  ].reverse();
}

/** The need for a variable. `undefined` if the hook already gets the variable, or no grant can pass it. */
export function variableNeed(name: string, request: SandboxRequest): NamedNeed | undefined {
  const grants = name === "CLAUDE_ENV_FILE" ? { envFile: true } : { env: [name] };
  if (!isWithheldVariable(name, request)) return undefined;
  const isCredential = mayBeCredential(name, request.environment[name]);
  const danger = grants.envFile
    ? "The agent's shell runs that file unconfined"
    : isCredential && "That may be a credential";
  const advice = danger
    ? `${danger}. If the hook needs it, add to its handler: "sandbox": ${snippet(grants)}`
    : undefined;
  return { action: `${grants.envFile ? "writes" : "reads"} $${name}`, grants, advice };
}

/** The variables worth granting. Most optional ones are harmless to lose, except credentials and `CLAUDE_ENV_FILE`. */
function wantedVariables(piece: CodePiece): string[] {
  return variablesIn(piece)
    .uses.filter(({ name, optional }) => !optional || mayBeCredential(name) || name === "CLAUDE_ENV_FILE")
    .map(({ name }) => name)
    .filter((name) => !USELESS_VARIABLE.test(name) && !PROJECT_VARIABLES.includes(name) && !fieldMistakenFor(name));
}

function indexNeeds(piece: CodePiece, request: SandboxRequest): NamedNeed[] {
  const use = packageUse(piece);
  if (!use) return [];
  const hosts = indexHosts(use.ecosystem, request).filter((host) => !limitNetwork([host], request.hook.grants.network));
  const offered = hosts.flatMap((host) => hostNeed(host, request)?.grants ?? []);
  return offered.length > 0 ? [{ action: `downloads packages (${use.by})`, grants: mergeGrants(offered) }] : [];
}
