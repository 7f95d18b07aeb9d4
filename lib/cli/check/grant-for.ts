// The one place where check and import question the sandbox's policy.
import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import { type Grants, grantsOf } from "../../core/config/handler.ts";
import { confinedEnvironment } from "../../core/sandbox/policy/environment.ts";
import { gitView } from "../../core/sandbox/policy/git.ts";
import { grantedPaths } from "../../core/sandbox/policy/granted-paths.ts";
import { planPolicy } from "../../core/sandbox/policy/plan.ts";
import { accessAt, exceeds, indexRules, type PathRule } from "../../core/sandbox/policy/policy.ts";
import { grantsFor, type SandboxRequest } from "../../core/sandbox/policy/request.ts";

export interface PathAccess {
  readonly path: string;
  readonly access: "read" | "write";
}

export type Attempt = PathAccess | { readonly variable: string } | "network";

/** The grant that an attempt needs: "none" if the hook may make it already, and "impossible" if no grant helps. */
export type GrantFor = (attempt: Attempt) => Promise<keyof Grants | "none" | "impossible">;

/** Makes the function that answers for one hook. It throws HookcageError if the hook's own grants are refused. */
export function questionPolicy(request: SandboxRequest): GrantFor {
  const planned = new Map<string, Promise<PathRule[]>>();
  const rulesWith = (extra: Grants): Promise<PathRule[]> =>
    planned.getOrInsertComputed(JSON.stringify(extra), () => planRules(granting(request, extra)));

  return async (attempt) => {
    if (attempt === "network") return grantsFor(request).network ? "none" : "network";
    if ("variable" in attempt) {
      const { variable } = attempt;
      const isPassed = (extra: Grants): boolean =>
        variable in confinedEnvironment({ ...granting(request, extra), environment: { [variable]: "set" } });
      if (isPassed({})) return "none";
      if (isPassed({ envFile: true })) return "envFile";
      return isPassed({ env: [variable] }) ? "env" : "impossible";
    }

    const { access } = attempt;
    const { path, firstMissing } = tracer()(attempt.path);
    const opens = async (extra: Grants): Promise<boolean> =>
      !exceeds(access, accessAt(indexRules(await rulesWith(extra)), path));
    if (await opens({})) {
      const isRefused = access === "write" && addsBesideProtected(path, await rulesWith({}), request);
      return isRefused && !awaitsPath(request, { path, access }) ? access : "none";
    }
    // The policy opens only what exists, so it is asked about the folder in which an absent path would appear.
    const grant = { [access]: [firstMissing ? dirname(firstMissing) : path] };
    if (await opens(grant)) return awaitsPath(request, { path, access }) ? "none" : access;
    return (await opens({ ...grant, workspace: "full" })) ? "workspace" : "impossible";
  };
}

function granting(request: SandboxRequest, extra: Grants): SandboxRequest {
  return { ...request, handler: { ...request.handler, sandbox: { ...grantsOf(request.handler), ...extra } } };
}

/** The user's hooks are judged in a workspace that does not exist. An empty folder stands in for it. */
async function planRules(request: SandboxRequest): Promise<PathRule[]> {
  const { locations } = request;
  if (lstat(locations.workspace)) return [...(await planPolicy(request, gitView(request))).rules];
  const empty = realPath(mkdtempSync(join(tmpdir(), "hookcage-")));
  try {
    const rules = await planRules({ ...request, locations: { ...locations, workspace: empty } });
    const moved = (path: string): string => join(locations.workspace, relative(empty, path));
    return rules.map((rule) => (isWithin(rule.path, empty) ? { ...rule, path: moved(rule.path) } : rule));
  } finally {
    rmdirSync(empty);
  }
}

/** A folder of the workspace that holds protected paths takes no new entries. */
function addsBesideProtected(path: string, rules: readonly PathRule[], { locations }: SandboxRequest): boolean {
  const folders = [...ancestry(path)].filter((entry) => !lstat(entry)).map((entry) => dirname(entry));
  const inside = folders.filter((folder) => folder !== locations.workspace && isWithin(folder, locations.workspace));
  return rules.some((rule) => rule.access !== "write" && inside.includes(dirname(rule.path)));
}

/** Whether a grant covers the path, and takes effect as soon as what it names exists. */
function awaitsPath(request: SandboxRequest, { path, access }: PathAccess): boolean {
  return grantedPaths(request, tracer()).some(
    (granted) => granted.kind === "absent" && isWithin(path, granted.path) && !exceeds(access, granted.access),
  );
}
