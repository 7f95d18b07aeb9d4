import { dirname } from "node:path";
import { HookcageError } from "../../../base/errors.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { Mask, MountStep } from "../../launch/start-launcher.ts";
import type { Access, Policy } from "../cage/policy.ts";
import { accessAt, indexRules } from "../cage/policy.ts";
import { isBackendPath } from "../cage/system-paths.ts";

/** Each mount makes the next one slower, and a long list of grants must not use up a guard's timeout. */
const MOST_MOUNTS = 400;

/** bwrap's options for a file system that holds only what the rules allow. They create nothing on the real disk. */
export function mountsFor(policy: Policy, masks: readonly Mask[] = []): MountStep[] {
  const rules = indexRules(policy.rules);
  const around = (path: string): Access => (path === "/" ? "none" : accessAt(rules, dirname(path)));
  const mounted = policy.rules.filter(
    ({ path, kind, access }) =>
      (kind === "file" || kind === "folder") &&
      access !== around(path) &&
      !isBackendPath(path) &&
      !policy.privateFolders.some((standIn) => standIn.real !== standIn.path && isWithin(path, standIn.real)),
  );
  if (mounted.length > MOST_MOUNTS) {
    throw new HookcageError(`it has ${mounted.length} granted paths, and under bwrap the limit is ${MOST_MOUNTS}`);
  }

  const steps: MountStep[] = [];
  // Remounted read-only at the end, or a write outside the grants would seem to work and vanish with the sandbox.
  const closed = rules.has("/") ? ["/proc"] : ["/proc", "/"];
  const addEmptyFolder = (path: string): void => {
    steps.push("--tmpfs", path);
    closed.push(path);
  };
  const addStandIns = (wanted: (path: string) => boolean): void => {
    for (const { path, real } of policy.privateFolders.toReversed().filter((standIn) => wanted(standIn.path))) {
      if (real !== path) steps.push({ path, real, writable: true, protects: false });
      else if (!rules.has(path) && !policy.links.some((link) => link.path === path)) addEmptyFolder(path);
    }
  };

  const isTopOfTmp = (path: string): boolean => path === "/tmp" || dirname(path) === "/tmp";
  addStandIns(isTopOfTmp);
  for (const { path, kind, access } of mounted) {
    const writable = access === "write";
    if (access !== "none") steps.push({ path, real: path, writable, protects: around(path) === "write" });
    else steps.push({ real: path, cover: kind === "file" ? "file" : "folder" });
    if (access === "none" && kind === "folder") closed.push(path);
  }
  steps.push(...masks, "--dev", "/dev", "--proc", "/proc");
  addStandIns((path) => !isTopOfTmp(path));
  for (const { path, target } of policy.links) {
    if (accessAt(rules, path) === "none") steps.push("--symlink", target, path);
  }
  for (const folder of new Set(policy.creatablePaths.map(dirname))) {
    const standIn = policy.privateFolders.find(({ path }) => isWithin(folder, path));
    if (accessAt(rules, folder) === "none" && standIn?.real === standIn?.path) steps.push("--dir", folder);
  }
  if (policy.workspaceAccess === "none") steps.push("--dir", policy.workspace);
  for (const path of closed) steps.push("--remount-ro", path);
  return steps;
}
