import { join } from "node:path";
import { isRecord } from "../../base/json.ts";
import { nodeAt, valueAt } from "../../base/jsonc/parse.ts";
import { readSettingsFile } from "../../base/jsonc/settings-file.ts";
import { type Grants, mergeGrants } from "../../core/config/grants.ts";
import { grantsOf } from "../../core/config/handler.ts";
import { DEFAULT_SETTINGS } from "../../core/config/settings.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { namesCredential } from "../../core/sandbox/policy/credentials.ts";
import { withoutComments } from "../check/comments.ts";
import { anyWorkspaceFor, type HookCode } from "../check/hook-code.ts";
import { describeNeed, predictNeeds } from "../check/needs.ts";
import type { Origin } from "./origins.ts";
import type { Translated } from "./translate.ts";
import { tryHook } from "./trial.ts";

const COMPUTED_VARIABLE =
  /(?:\b(?:environ|env|ENV)(?:\.get\(|\[)|\bgetenv\()(?!\s*["']\w+["']\s*[\]),])|\$\{!|\bprintenv\b|\benviron\.(?:items|keys)|\(process\.env\)/;

/** The grants for a hook that is moved. */
export interface Proposal {
  readonly grants: Grants;
  /** What it was read or seen to do that the grants are for. */
  readonly reasons: readonly string[];
  readonly cautions: readonly string[];
}

export interface ProposalOptions {
  readonly origin: Origin;
  readonly agent: Installable;
  /** Whether to run the hook too. */
  readonly tries: boolean;
}

/** Reads a hook's code for what it needs. A trial adds what it was seen to need, and narrows the network to the hosts seen. */
export async function proposeGrants(
  hook: Translated,
  code: HookCode,
  { origin, agent, tries }: ProposalOptions,
): Promise<Proposal> {
  const { scope } = origin;
  const locations = anyWorkspaceFor(scope, origin.locations);
  const read = await predictNeeds(hook.handler, code, { scope, locations, settings: DEFAULT_SETTINGS });
  const text = code.pieces.map((piece) => withoutComments(piece.text)).join("\n");
  const block = envBlocks(origin, agent);
  const words = new Set(text.match(/\w+/g));
  // Code that builds a variable's name may read any of them, so it gets all but the credentials.
  const isRead = (name: string): boolean => words.has(name) || (COMPUTED_VARIABLE.test(text) && !namesCredential(name));
  const carried = Object.keys(block).filter(
    (name) => isRead(name) && /^[A-Za-z_]\w*$/.test(name) && !/^(PATH|HOME)$/.test(name),
  );
  const found = [
    ...read.flatMap(({ grants, ...need }) => (grants ? { grants, reason: describeNeed(need, locations) } : [])),
    ...carried.map((name) => ({
      grants: { env: [name] } as Grants,
      reason: `it reads $${name} from the settings' env block`,
    })),
  ];
  const cautions = read.flatMap((need) =>
    need.advice ? `The sandbox will refuse this: ${describeNeed(need, locations)}. ${need.advice}` : [],
  );

  const trial = tries
    ? await tryHook({
        hook,
        code: text,
        origin,
        environment: { ...process.env, ...Object.fromEntries(carried.map((name) => [name, String(block[name])])) },
        variables: found.flatMap(({ grants }) => grants.env ?? []),
        indexes: read.flatMap(({ grants, isForIndex }) =>
          isForIndex && Array.isArray(grants?.network) ? grants.network : [],
        ),
      })
    : undefined;
  const seen = (trial?.needs ?? []).flatMap(({ grants, action }) =>
    grants ? { grants, reason: `it tried to ${action}` } : [],
  );
  for (const { action, advice } of trial?.needs ?? [])
    if (advice) cautions.push(`It tried to ${action}, which is not granted: ${advice}.`);
  if (trial?.failure && !seen.some(({ grants }) => grants.network)) cautions.push(`In its trial: ${trial.failure}`);

  const sawHosts = seen.some(({ grants }) => grants.network);
  const all = [...found.filter(({ grants }) => !(sawHosts && grants.network === true)), ...seen];
  return {
    grants: all.length > 0 ? mergeGrants([grantsOf(hook.handler), ...all.map(({ grants }) => grants)]) : {},
    reasons: [...new Set(all.map(({ reason }) => reason))],
    cautions,
  };
}

/** The variables that the agent's settings give to every hook, and so to hookcage. */
function envBlocks({ path, locations }: Origin, agent: Installable): Record<string, unknown> {
  const files = [
    agent.userFile(locations.home, process.env),
    ...agent.projectFiles.map((name) => join(locations.workspace, name)),
    path,
  ];
  return Object.assign({}, ...files.map(envBlockOf));
}

function envBlockOf(path: string): Record<string, unknown> {
  try {
    const node = nodeAt(readSettingsFile(path).root, ["env"]);
    const block = node && valueAt(node);
    return isRecord(block) ? block : {};
  } catch {
    // The agent cannot read it either, and importing that file says why.
    return {};
  }
}
