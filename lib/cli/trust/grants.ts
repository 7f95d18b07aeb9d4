import { messageOf } from "../../base/errors.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { tracer } from "../../base/system/trace.ts";
import { grantsOf } from "../../core/config/handler.ts";
import { type GrantedPath, grantedPaths } from "../../core/policy/reach/granted-paths.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { isRepositoryContent } from "../../core/workspace/checkouts.ts";

/** What a hook can ask for beyond the default sandbox, gravest first. */
export const GRANT_KINDS = {
  full: "Can change .git and your agents' settings, and so run code unconfined later",
  writeOutside: "Can write outside the workspace",
  envFile: "Can set variables for the agent's commands, which are not confined",
  sockets: "Can use these programs' sockets, and so may run code unconfined",
  network: "Can use the network, and send out whatever it can read",
  hosts: "Can connect to these hosts, and send them whatever it can read",
  git: "Can stage, commit and stash, and so change your branches",
  readOutside: "Can read outside the workspace",
  env: "Can read variables from your environment",
  helpers: "Can keep confined processes running until the agent ends",
  refused: "Cannot run for now, because a grant is refused",
  writeInside: "Can write in the workspace",
  readInside: "Can read in the workspace",
} as const;

export type GrantKind = keyof typeof GRANT_KINDS;

export interface Grant {
  readonly kind: GrantKind;
  /** The repository's text, such as a path. */
  readonly target?: string;
}

/** The grants that a handler itself asks for. Paths are given as where they really lead. */
export function grantsAskedBy(request: SandboxRequest): Grant[] {
  const { workspace, network, git, env = [], envFile, sockets = [], helpers } = grantsOf(request.hook.handler);
  const flags: (GrantKind | false | undefined)[] = [
    workspace === "full" && "full",
    workspace === "write" && request.hook.handler.type === "plugin" && "writeInside",
    network === true && "network",
    git === "write" && "git",
    envFile && "envFile",
    helpers && "helpers",
  ];
  return [
    ...flags.flatMap((kind) => (kind ? [{ kind }] : [])),
    ...(typeof network === "object" ? network : []).map((target): Grant => ({ kind: "hosts", target })),
    ...env.map((target): Grant => ({ kind: "env", target })),
    ...sockets.map((target): Grant => ({ kind: "sockets", target })),
    ...pathGrants(request),
  ];
}

function pathGrants(request: SandboxRequest): Grant[] {
  const { locations } = request;
  const { read = [], write = [] } = grantsOf(request.hook.handler);
  const describe = ({ path, access }: GrantedPath): Grant => ({
    kind: `${access}${isRepositoryContent(path, locations) ? "Inside" : "Outside"}`,
    target:
      path === locations.home
        ? "~ (your whole home folder)"
        : abbreviatePath(path, locations.workspace, locations.home),
  });
  try {
    const grants = { ...request.hook.grants, read, write, sockets: [], envFile: false };
    return grantedPaths({ ...request, hook: { ...request.hook, grants } }, tracer()).map(describe);
  } catch (error) {
    // A refused grant can take effect after approval, as when a link is removed, so also show the grants as written.
    return [
      { kind: "refused", target: messageOf(error) },
      ...read.map((target): Grant => ({ kind: "readOutside", target })),
      ...write.map((target): Grant => ({ kind: "writeOutside", target })),
    ];
  }
}
