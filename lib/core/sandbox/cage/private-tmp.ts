import { basename, dirname, join } from "node:path";
import { lstat, realPath } from "../../../base/system/files.ts";
import type { Cage } from "./cage.ts";
import type { PathRule, Policy } from "./policy.ts";
import { accessAt, indexRules } from "./policy.ts";
import { namesGrant } from "./write-patterns.ts";

const TMP = "/tmp";

/**
 * Adds a private /tmp, which lasts for the session. The real /tmp stays closed unless it was granted: a file planted
 * there would be imported by the next script that is run from there.
 *
 * A workspace or grant in the real /tmp must be mounted inside the private /tmp, where hooks can plant links. No other
 * mount has a destination that hooks can change, so `followsPlantedLinks` matters only here.
 */
export function withPrivateTmp({ policy, folders }: Cage, followsPlantedLinks: () => boolean): Policy {
  if (accessAt(indexRules(policy.rules), TMP) !== "none" || policy.workspace === TMP) return policy;
  const paths = [...policy.rules, ...policy.links]
    .map(({ path }) => path)
    .concat(policy.workspace, policy.home, policy.creatablePaths.map(dirname));
  const shown = new Set(paths.flatMap((path) => /^\/tmp\/[^/]+/.exec(path)?.[0] ?? []));
  const real = realPath(folders.tmp);
  if (!lstat(real) || (shown.size > 0 && followsPlantedLinks())) return policy;

  // Mount points must not be moved, or their mounts would vanish for every running hook.
  const mountPoints = [...shown].map(
    (path): PathRule => ({ path: join(real, basename(path)), kind: "absent", access: "none" }),
  );
  const keeps = (path: string): boolean => policy.creatablePaths.some((grant) => namesGrant(path, grant));
  return {
    ...policy,
    rules: [...policy.rules, { path: real, kind: "folder", access: "write" }, ...mountPoints],
    scratch: [...policy.scratch, real],
    privateFolders: [
      ...policy.privateFolders,
      ...[...shown].map((path) => ({ path, real: path })),
      { path: TMP, real, keeps },
    ],
  };
}
