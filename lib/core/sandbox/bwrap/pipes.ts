import { LANDLOCK_ACCESS_FS_REFER, LANDLOCK_ACCESS_FS_WRITE_FILE } from "../../../base/system/kernel.ts";
import type { Ruleset } from "../../../base/system/restrict.ts";
import type { MountStep } from "../../launch/start-launcher.ts";
import type { Abi } from "../cage/landlock-abi.ts";

const RIGHTS = LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REFER;

/**
 * A Landlock ruleset for use under bwrap, which allows writes only in /dev and the writable mounts. A read-only mount
 * does not stop writes to a named pipe, and another program may take commands from that pipe.
 * ABI 1 gets no ruleset, since it would refuse every move between folders. A rule for /tmp would also cover the mounts
 * inside it, so `leavesOutTmp` omits that rule and the supervisor opens /tmp's files instead.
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
