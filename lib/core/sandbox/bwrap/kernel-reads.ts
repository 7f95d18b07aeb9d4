// What it takes for the kernel alone to answer a hook's reads under bwrap as the supervisor would.

import { LANDLOCK_ACCESS_FS_READ_FILE } from "../../../base/system/kernel.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { LandlockRule, Ruleset } from "../../../base/system/restrict.ts";
import type { Link } from "../../../base/system/trace.ts";
import { tracer } from "../../../base/system/trace.ts";
import type { Mask } from "../../launch/start-launcher.ts";
import type { Started } from "../cage/backend.ts";
import type { Policy } from "../cage/policy.ts";
import { hidingRules, isScratch, resolverTexts } from "../cage/policy.ts";
import { BACKEND_FOLDERS, isBackendPath } from "../cage/system-paths.ts";
import { grantsFor } from "../landlock/ruleset.ts";

const READ = LANDLOCK_ACCESS_FS_READ_FILE;

export interface ResolverMounts {
  readonly masks: readonly Mask[];
  /** The links that lead to the covered files. */
  readonly links: readonly Link[];
  /** False if a file cannot be covered, as when it does not exist. */
  readonly isComplete: boolean;
}

/** Covers the resolver's settings files with their stand-ins. */
export function resolverMounts({ network }: Policy): ResolverMounts {
  const trace = tracer();
  const wanted = [...(resolverTexts(network) ?? [])].map(([path, text]) => ({ ...trace(path), text }));
  const files = wanted.filter(({ path, kind }) => kind === "file" && !isBackendPath(path) && !isWithin(path, "/tmp"));
  return {
    masks: files.map(({ path, text }) => ({ real: path, cover: "file", text })),
    links: files.flatMap(({ links }) => links),
    isComplete: files.length === wanted.length,
  };
}

/**
 * Decides what a run can leave to the kernel. A mount hides a file such as /etc/shadow only until someone outside
 * replaces that file, so Landlock must then refuse it too.
 */
export function leaveReads(
  policy: Policy,
  resolver: ResolverMounts,
  ruleset: Ruleset | undefined,
): Pick<Started, "leftToKernel" | "ruleset"> {
  const hidden = hidingRules(policy.rules).filter(({ path }) => !isScratch(path, policy));
  // The rule for the hook's own /tmp would also cover what is hidden inside it.
  const canRefuse = ruleset && !hidden.some(({ path }) => isWithin(path, "/tmp"));
  if (!resolver.isComplete || (hidden.length > 0 && !canRefuse)) return { leftToKernel: "looks", ruleset };
  if (hidden.length === 0 || !ruleset) return { leftToKernel: "reads", ruleset };

  const mounted = [...BACKEND_FOLDERS, "/tmp", ...resolver.masks.map(({ real }) => real)];
  const grants = [
    ...ruleset.grants,
    ...mounted.map((path): LandlockRule => [path, READ]),
    ...grantsFor(policy.rules, { none: 0, read: READ, write: READ }, listEntries).filter(([, rights]) => rights),
  ];
  return { leftToKernel: "reads", ruleset: { ...ruleset, handledRights: ruleset.handledRights | READ, grants } };
}
