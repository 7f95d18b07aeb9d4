import { HookcageError } from "../../base/errors.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import type { Grants } from "../../core/config/grants.ts";
import type { Handler } from "../../core/config/handler.ts";
import { PROJECT_VARIABLES } from "../../core/hosts/index.ts";
import { ONLY_AT_THE_TOP } from "../../core/sandbox/policy/git-data.ts";
import { isUnconfined, type SandboxRequest } from "../../core/sandbox/policy/request.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { requestFor } from "../common/workspace.ts";
import { questionPolicy } from "./grant-for.ts";
import type { CodePiece, HookCode } from "./hook-code.ts";
import { predictHostNeeds } from "./host-advice.ts";
import { indexAddresses, packageUse } from "./package-indexes.ts";
import { predictPathNeeds, type SeenUse } from "./path-advice.ts";
import { usesOf } from "./uses.ts";
import { fieldMistakenFor, variablesIn } from "./variables.ts";

/** Something that a hook appears to do and that its sandbox would refuse. */
export interface PredictedNeed {
  /** Such as "reads ~/rules.txt". */
  readonly action: string;
  /** The script in which it was seen; `undefined` for the command itself. */
  readonly script: string | undefined;
  /** What would allow it. Absent where only a person should decide, in which case `advice` says how. */
  readonly grants?: Grants;
  readonly advice?: string;
  /** Whether the hosts in the grants are package indexes. */
  readonly isForIndex?: true;
}

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|WEBHOOK|_URL$|_TOPIC$|_CHAT_ID$/;
/** Passing these would not help: they are not set for our hooks, or lead to something that is closed. */
const USELESS_VARIABLE = /^(CLAUDE_(PLUGIN|CODE_MESSAGING)_\w+|BUN_\w+|TMUX\w*|DISPLAY|DBUS_\w+|SSH_AUTH_SOCK)$/;

/** Guesses, by reading alone, what a hook needs beyond the grants of its handler and of the user's `settings`. */
export async function predictNeeds(
  handler: Handler,
  code: HookCode,
  { scope, locations, settings }: Pick<SandboxRequest, "scope" | "locations" | "settings">,
): Promise<PredictedNeed[]> {
  const request = { ...requestFor({ event: "", handler }, scope, { locations, sources: [] }), settings };
  if (isUnconfined(request)) return [];
  const forecast = questionPolicy(request);
  const { grantFor } = forecast;
  const assigned = new Set(code.pieces.flatMap((piece) => variablesIn(piece).assigned));
  const scripts = new Set(code.pieces.map(({ path }) => path));
  const needs: PredictedNeed[] = [];

  const opened: SeenUse[] = code.closed.map((path) => ({ path, access: "read", mayBeFile: true, script: undefined }));
  for (const piece of code.pieces) {
    const script = piece.path;
    const { paths, network, addresses, desktop } = usesOf(piece);
    const packages = packageUse(piece);
    if (packages) {
      const action = `downloads packages (${packages.by})`;
      for (const need of predictHostNeeds(action, indexAddresses(packages.ecosystem, request), request))
        needs.push({ ...need, script, isForIndex: true });
    }
    if (network) {
      for (const need of predictHostNeeds(`uses the network (${network})`, addresses, request))
        needs.push({ ...need, script });
    }
    if (desktop) {
      const advice = 'Use the built-in "notify" plugin, or give the hook "sandbox": "off" in your own hook file.';
      needs.push({ script, action: `reaches the desktop or terminal (${desktop})`, advice });
    }
    for (const variable of wantedVariables(piece).filter((name) => !assigned.has(name))) {
      const needed = await grantFor({ variable });
      if (needed === "env") needs.push({ script, action: `reads $${variable}`, grants: { env: [variable] } });
      if (needed === "envFile") needs.push({ script, action: `writes $${variable}`, grants: { envFile: true } });
    }
    opened.push(...paths.filter(({ path }) => !scripts.has(path)).map((use) => ({ ...use, script })));
  }
  try {
    for (const { path: script } of code.pieces.filter((piece) => usesOf(piece).writesGit)) {
      const [action, needed] = ["stages, commits or stashes", await grantFor("commit")];
      if (needed === "git") needs.push({ script, action, grants: { git: "write" } });
      if (needed === "impossible") needs.push({ script, action, advice: `${ONLY_AT_THE_TOP}.` });
    }
    needs.push(...(await predictPathNeeds(opened, forecast, locations)));
  } catch (error) {
    if (!(error instanceof HookcageError)) throw error;
    needs.push({ script: undefined, action: "has a grant", advice: `It cannot start: ${error.message}.` });
  }
  return [...Map.groupBy(needs, ({ action, grants }) => JSON.stringify([action, grants])).values()].flatMap((same) =>
    same.slice(0, 1),
  );
}

/** Such as "guard.sh reads ~/rules.txt". */
export function describeNeed({ script, action }: PredictedNeed, { workspace, home }: Locations): string {
  return `${script ? abbreviatePath(script, workspace, home) : "the command"} ${action}`;
}

/** Optional switches are legion and harmless to lose, so they count only when they look like credentials. */
function wantedVariables(piece: CodePiece): string[] {
  return variablesIn(piece)
    .uses.filter(({ name, optional }) => !optional || SECRET_NAME.test(name) || name === "CLAUDE_ENV_FILE")
    .map(({ name }) => name)
    .filter((name) => !USELESS_VARIABLE.test(name) && !PROJECT_VARIABLES.includes(name) && !fieldMistakenFor(name));
}
