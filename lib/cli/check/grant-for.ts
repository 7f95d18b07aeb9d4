// The one place where check and import question the sandbox's policy.

import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import { type Grants, grantsOf } from "../../core/config/handler.ts";
import { listOpens } from "../../core/sandbox/network/hosts.ts";
import { confinedEnvironment } from "../../core/sandbox/policy/environment.ts";
import { gitView } from "../../core/sandbox/policy/git.ts";
import { grantedPaths } from "../../core/sandbox/policy/granted-paths.ts";
import { planPolicy } from "../../core/sandbox/policy/plan.ts";
import type { Access } from "../../core/sandbox/policy/policy.ts";
import { exceeds } from "../../core/sandbox/policy/policy.ts";
import { grantsFor, type SandboxRequest } from "../../core/sandbox/policy/request.ts";
import { permissionsFor } from "../../core/sandbox/run-confined.ts";
import { claimedGitFolders } from "../../core/workspace/git-settings.ts";
import { checkoutTop } from "../../core/workspace/workspace.ts";

export interface PathAccess {
  readonly path: string;
  readonly access: "read" | "write";
}

export type Attempt = PathAccess | { readonly variable: string } | { readonly hosts: readonly string[] } | "commit";

/** The grant that an attempt needs: "none" if the hook may make it already, and "impossible" if no grant helps. */
export type GrantFor = (attempt: Attempt) => Promise<keyof Grants | "none" | "impossible">;

/** Makes the function that answers for one hook. It throws HookcageError if the hook's own grants are refused. */
export function questionPolicy(request: SandboxRequest): GrantFor {
  const planned = new Map<string, Promise<(path: string) => Access>>();
  const accessWith = (extra: Grants): Promise<(path: string) => Access> =>
    planned.getOrInsertComputed(JSON.stringify(extra), () => planAccess(granting(request, extra)));
  const opens = async (extra: Grants, { path, access }: PathAccess): Promise<boolean> =>
    !exceeds(access, (await accessWith(extra))(path));

  return async (attempt) => {
    if (attempt === "commit") {
      const { own } = claimedGitFolders(checkoutTop(request.locations.workspace));
      const index = { path: join(own, "index"), access: "write" } as const;
      if (await opens({}, index)) return "none";
      return (await opens({ git: "write" }, index)) ? "git" : "impossible";
    }
    if ("hosts" in attempt) {
      const { network } = grantsFor(request);
      const isListed = (host: string): boolean =>
        network !== false && (network === true || listOpens(network, host.replace(/:\d+$/, "")));
      return network && attempt.hosts.every(isListed) ? "none" : "network";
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
}

function granting(request: SandboxRequest, extra: Grants): SandboxRequest {
  return { ...request, handler: { ...request.handler, sandbox: { ...grantsOf(request.handler), ...extra } } };
}

/** The user's hooks are judged in a workspace that does not exist. An empty folder stands in for it. */
async function planAccess(request: SandboxRequest): Promise<(path: string) => Access> {
  const { locations } = request;
  if (lstat(locations.workspace)) {
    const permissions = permissionsFor(await planPolicy(request, gitView(request)), request);
    return (path) => permissions.accessTo(path);
  }
  const empty = realPath(mkdtempSync(join(tmpdir(), "hookcage-")));
  try {
    const accessTo = await planAccess({ ...request, locations: { ...locations, workspace: empty } });
    return (path) =>
      accessTo(isWithin(path, locations.workspace) ? join(empty, relative(locations.workspace, path)) : path);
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
