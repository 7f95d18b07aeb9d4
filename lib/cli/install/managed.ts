import { mkdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { listFolder, lstat, tryReadText, writeAtomically } from "../../base/system/files.ts";
import { changeableByOthers } from "../../base/system/root-only.ts";
import { DROP_IN, isManaged, MANAGED_EXECUTABLE } from "../../core/hosts/claude/drop-in.ts";
import { managedSettings } from "../../core/hosts/claude/managed-settings.ts";
import { profile } from "../../core/hosts/claude/profile.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import { CLEARED_VARIABLES, eachEvent } from "./handlers.ts";

/**
 * The text of the drop-in. It starts hookcage without a shell, because a project's `env` would affect that shell. It
 * serves every user, so it cannot name their files; Claude Code keeps projects from setting HOME and the XDG variables.
 */
export function dropInText(): string {
  const handlers = eachEvent(profile, (args) => ({ command: MANAGED_EXECUTABLE, args: [...args, "--managed"] }));
  return `${JSON.stringify(managedSettings(handlers, CLEARED_VARIABLES), null, 2)}\n`;
}

/** Whether managed settings take the place of this agent's registration. */
export function isManagedFor({ registration }: Installable): boolean {
  return registration.managed === true && isManaged();
}

export function isManagedCopyOf(executable: string): boolean {
  return Boolean(lstat(MANAGED_EXECUTABLE)) && readFileSync(MANAGED_EXECUTABLE).equals(readFileSync(executable));
}

/** The executable goes first, so that the drop-in never names a file that is not there. */
export function installManaged(executable: string): void {
  requireRoot("install");
  const paths = [MANAGED_EXECUTABLE, DROP_IN];
  for (const path of paths) requireRootOnly(dirname(path));
  // Every user must be able to read these, whatever root's umask is.
  process.umask(0o022);
  for (const path of paths) mkdirSync(dirname(path), { recursive: true });
  if (!isManagedCopyOf(executable)) writeAtomically(MANAGED_EXECUTABLE, readFileSync(executable), { mode: 0o755 });
  if (tryReadText(DROP_IN) !== dropInText()) writeAtomically(DROP_IN, dropInText(), { mode: 0o644 });
}

export function uninstallManaged(): void {
  requireRoot("uninstall");
  for (const path of [DROP_IN, MANAGED_EXECUTABLE]) rmSync(path, { force: true });
  const folder = dirname(MANAGED_EXECUTABLE);
  if (lstat(folder)?.isDirectory() && listFolder(folder).length === 0) rmdirSync(folder);
}

function requireRoot(verb: string): void {
  if (process.geteuid?.() === 0) return;
  throw new HookcageError(`Only root can change managed settings. Run: sudo hookcage ${verb} claude --managed`);
}

/** Throws unless only root can write `folder` and its parents. Any other writer could run a program as every user. */
function requireRootOnly(folder: string): void {
  const path = changeableByOthers(folder);
  if (path)
    throw new HookcageError(`Others than root can write ${path}. Run: chown root ${path} && chmod go-w ${path}`);
}
