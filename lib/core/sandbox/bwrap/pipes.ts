import { LANDLOCK_ACCESS_FS_REFER, LANDLOCK_ACCESS_FS_WRITE_FILE } from "../../../base/system/kernel.ts";
import type { Ruleset } from "../../../base/system/restrict.ts";
import type { MountStep } from "../../launch/start-launcher.ts";
import type { Abi } from "../cage/landlock-abi.ts";

const RIGHTS = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REFER;

/**
 * A read-only mount does not keep a named pipe from being written, and another program may obey one. So where the
 * kernel has Landlock too, that allows writes to the writable mounts alone. ABI 1 would also refuse every move.
 * A rule for /tmp would cover the mounts inside it, so with `leavesOutTmp` the supervisor opens its files instead.
 */
export function rulesetForPipes(
  steps: readonly MountStep[],
  abi: Abi | undefined,
  leavesOutTmp: boolean,
): Ruleset | undefined {
  if (!abi || !(abi.rights & LANDLOCK_ACCESS_FS_REFER)) return undefined;
  const writable = steps.flatMap((step) =>
    typeof step !== "string" && "writable" in step && step.writable ? step.path : [],
  );
  const grants = ["/dev", ...writable]
    .filter((path) => !(leavesOutTmp && path === "/tmp"))
    .map((path) => [path, RIGHTS] as const);
  return { handledRights: RIGHTS, handledNetwork: 0, scopes: 0, grants };
}
