import { join } from "node:path";
import { isRecord } from "../../base/json.ts";
import { nodeAt, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile } from "../../base/jsonc/settings-file.ts";
import { capitalised } from "../../base/text/capitalised.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { grantsOf } from "../../core/config/handler.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { mayBeCredential } from "../../core/policy/reach/credentials.ts";
import { anyWorkspaceFor, type HookCode } from "../../core/scripts/hook-code.ts";
import { namedNeeds, variableNeed } from "../check/needs.ts";
import { mainFileOf, requestFor } from "../common/workspace.ts";
import type { TrialResult } from "../trial/trial.ts";
import { tryHook } from "../trial/trial.ts";
import type { Origin } from "./origins.ts";
import type { Translated } from "./translate.ts";

const COMPUTED_VARIABLE =
  /(?:\b(?:environ|env|ENV)(?:\.get\(|\[)|\bgetenv\()(?!\s*["']\w+["']\s*[\]),])|\$\{!|\bprintenv\b|\benviron\.(?:items|keys)|\(process\.env\)/;

/** The grants for a hook that is moved. */
export interface Proposal {
  readonly grants: Grants;
  /** What the grants are for. */
  readonly reasons: readonly string[];
  readonly cautions: readonly string[];
  /** Set if the hook was tried. */
  readonly seen?: TrialResult;
}

export interface ProposalOptions {
  readonly origin: Origin;
  readonly agent: Installable;
  /** From `envBlocks`. */
  readonly block: Readonly<Record<string, string>>;
  /** Whether to run the hook in a trial, besides reading its code. */
  readonly tries: boolean;
}

/** Proposes grants for the variables and package indexes that a hook's code names, and for what its trial needed. */
export async function proposeGrants(hook: Translated, code: HookCode, options: ProposalOptions): Promise<Proposal> {
  const { origin, agent, block, tries } = options;
  const text = code.pieces.map((piece) => piece.code).join("\n");
  const other = agent.importing?.otherProjectVariable;
  const environment = { ...process.env, ...block, ...(other && { [other]: origin.locations.workspace }) };
  const anywhere = { locations: anyWorkspaceFor(origin.scope, origin.locations), sources: [] };
  const request = { ...requestFor(hook, mainFileOf(origin.scope), anywhere), environment };
  const words = new Set(text.match(/\w+/g));
  // Code that computes a variable's name may read any variable in the `env` block.
  const isRead = (name: string): boolean => words.has(name) || (COMPUTED_VARIABLE.test(text) && !mayBeCredential(name));
  const fromBlock = Object.keys(block)
    .filter(isRead)
    .flatMap((name) => variableNeed(name, request) ?? [])
    .map((need) => ({ ...need, action: `it ${need.action} from the settings' env block` }));
  const inCode = namedNeeds(code, request).filter(({ grants }) => !grants?.env?.some((name) => name in block));
  const named = [...inCode, ...fromBlock];

  const granted = mergeGrants(named.flatMap(({ grants, advice }) => (grants && !advice ? grants : [])));
  const seen = tries
    ? await tryHook({ hook, code: text, origin, environment, granted, projectVariable: agent.host.projectVariable })
    : undefined;
  const tried = (seen?.needs ?? []).map(({ action, grants, advice, warning, choice, creates }) => {
    if (creates) return { action: `it tried to ${action}`, advice: "After its first run, run: hookcage allow" };
    const why =
      choice === "sockets" ? `${warning}. Each user can choose it with: hookcage allow --also sockets` : advice;
    return { action: `it tried to ${action}`, grants, advice: why && `${capitalised(why)}.`, warning };
  });
  const wroteEnvFile = tried.some(({ grants }) => grants?.envFile);
  const needs = [...named.filter(({ grants }) => !(wroteEnvFile && grants?.envFile)), ...tried];
  const met = needs.filter(({ advice }) => !advice);
  const cautions = needs.flatMap(({ action, advice }) => (advice ? `Not granted: ${action}. ${advice}` : []));
  for (const { action, warning, advice } of tried)
    if (warning && !advice) cautions.push(`Granted, as ${action}: ${warning}.`);
  // A trial reaches only package indexes, so a hook that needs another host is expected to fail.
  if (seen?.failure && !tried.some(({ grants }) => grants?.network)) cautions.push(`In its trial: ${seen.failure}`);
  return {
    grants: met.length > 0 ? mergeGrants([grantsOf(hook.handler), ...met.flatMap(({ grants }) => grants ?? [])]) : {},
    reasons: [...new Set(met.map(({ action }) => action))],
    cautions,
    seen,
  };
}

/** The variables in the `env` blocks of the agent's settings. The agent gives them to every hook, hookcage included. */
export function envBlocks({ path, locations }: Origin, agent: Installable): Record<string, string> {
  const files = [
    agent.userFile(locations.home, process.env),
    ...agent.projectFiles.map((name) => join(locations.workspace, name)),
    path,
  ];
  const all = files.flatMap((file) => Object.entries(envBlockOf(file)));
  return Object.fromEntries(
    all.flatMap(([name, value]) =>
      /^[A-Za-z_]\w*$/.test(name) && !/^(PATH|HOME)$/.test(name) ? [[name, String(value)]] : [],
    ),
  );
}

function envBlockOf(path: string): Record<string, unknown> {
  try {
    const node = nodeAt(readSettingsFile(path).root, ["env"]);
    const block = node && valueAt(node);
    return isRecord(block) ? block : {};
  } catch {
    // The agent cannot read this file either. Importing the file reports the error.
    return {};
  }
}
