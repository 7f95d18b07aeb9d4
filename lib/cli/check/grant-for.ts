// The one place where check and import question the sandbox's policy on files and variables.

import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import type { Grants } from "../../core/config/grants.ts";
import { grantsOf } from "../../core/config/handler.ts";
import { buildPolicy } from "../../core/sandbox/policy/build.ts";
import { confinedEnvironment } from "../../core/sandbox/policy/environment.ts";
import { gitSetupFor } from "../../core/sandbox/policy/git.ts";
import { grantedPaths } from "../../core/sandbox/policy/granted-paths.ts";
import { exceeds, type Policy } from "../../core/sandbox/policy/policy.ts";
import type { SandboxRequest } from "../../core/sandbox/policy/request.ts";
import type { Permissions } from "../../core/sandbox/protection/permissions.ts";
import { pathNeed } from "../../core/sandbox/refusals/needs.ts";
import type { Need, Refusal } from "../../core/sandbox/refusals/refusal.ts";
import { permissionsFor } from "../../core/sandbox/run-confined.ts";
import { claimedGitFolders } from "../../core/workspace/git-settings.ts";
import { checkoutTop } from "../../core/workspace/workspace.ts";

export interface PathAccess {
  readonly path: string;
  readonly access: "read" | "write";
}

export type Attempt = PathAccess | { readonly variable: string } | "commit";

/** What would become of one hook's attempts. */
export interface Forecast {
  /** The grant that an attempt needs: "none" if the hook may make it already, and "impossible" if no grant helps. */
  grantFor(attempt: Attempt): Promise<keyof Grants | "none" | "impossible">;
  /** What a run would say to a refused path. */
  needAfter(refusal: Refusal): Promise<Need>;
}

interface ForecastPolicy {
  readonly request: SandboxRequest;
  readonly policy: Policy;
  readonly permissions: Permissions;
  /** What a path is called in this policy. */
  place(path: string): string;
}

/** Its answers throw HookcageError if the hook's own grants are refused. */
export function questionPolicy(request: SandboxRequest): Forecast {
  const policies = new Map<string, Promise<ForecastPolicy>>();
  const policyWith = (extra: Grants): Promise<ForecastPolicy> =>
    policies.getOrInsertComputed(JSON.stringify(extra), () => forecastPolicy(granting(request, extra)));
  const opens = async (extra: Grants, { path, access }: PathAccess): Promise<boolean> => {
    const { permissions, place } = await policyWith(extra);
    return !exceeds(access, permissions.accessTo(place(path)));
  };
  const needAfter: Forecast["needAfter"] = async (refusal) => {
    const own = await policyWith({});
    return pathNeed({ ...refusal, target: own.place(refusal.target) }, { ...own, refusals: [] }, own.request);
  };

  const grantFor: Forecast["grantFor"] = async (attempt) => {
    if (attempt === "commit") {
      const { own } = claimedGitFolders(checkoutTop(request.locations.workspace));
      const index = { path: join(own, "index"), access: "write" } as const;
      if (await opens({}, index)) return "none";
      return (await opens({ git: "write" }, index)) ? "git" : "impossible";
    }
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
    const real = { path, access };
    if (await opens({}, real)) return "none";
    // A read grant opens only what exists, so the policy is asked about the folder in which an absent path would appear.
    const grant = { [access]: [firstMissing && access === "read" ? dirname(firstMissing) : path] };
    if (await opens(grant, real)) return awaitsPath(request, real) ? "none" : access;
    return (await opens({ ...grant, workspace: "full" }, real)) ? "workspace" : "impossible";
  };
  return { grantFor, needAfter };
}

function granting(request: SandboxRequest, extra: Grants): SandboxRequest {
  return { ...request, handler: { ...request.handler, sandbox: { ...grantsOf(request.handler), ...extra } } };
}

/** The user's hooks are judged in a workspace that does not exist. An empty folder stands in for it. */
async function forecastPolicy(request: SandboxRequest): Promise<ForecastPolicy> {
  const { locations } = request;
  if (lstat(locations.workspace)) {
    const policy = await buildPolicy(request, gitSetupFor(request));
    return { request, policy, permissions: permissionsFor(policy, request), place: (path) => path };
  }
  const empty = realPath(mkdtempSync(join(tmpdir(), "hookcage-")));
  try {
    return {
      ...(await forecastPolicy({ ...request, locations: { ...locations, workspace: empty } })),
      place: (path) => (isWithin(path, locations.workspace) ? join(empty, relative(locations.workspace, path)) : path),
    };
  } finally {
    rmdirSync(empty);
  }
}

/** Whether a grant covers the path, and takes effect as soon as what it names exists. */
function awaitsPath(request: SandboxRequest, { path, access }: PathAccess): boolean {
  return grantedPaths(request, tracer()).some(
    (granted) => granted.kind === "absent" && isWithin(path, granted.path) && !exceeds(access, granted.access),
  );
}
