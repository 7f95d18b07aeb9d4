import { accessSync, constants } from "node:fs";
import { messageOf } from "../../base/errors.ts";
import { quote } from "../../base/shell/quote.ts";
import { lstat, makePrivateFolder, realPath } from "../../base/system/files.ts";
import { S_IRWXG, S_IRWXO, S_ISVTX, S_IWGRP, S_IWOTH } from "../../base/system/kernel.ts";
import { isWithin } from "../../base/system/paths.ts";
import { stepsTo } from "../../base/system/root-only.ts";
import type { Status } from "../../base/system/status.ts";
import { count } from "../../base/text/count.ts";
import { statePath } from "../../core/state/layout.ts";
import { currentLog, rotatedLogs } from "../../core/state/log-files.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { type HealthCheck, healthProblem, healthWarning, ok } from "./health-check.ts";

/** Whoever can change these files can run code as the user, and whoever can read the log sees what the agents did. */
export function examinePermissions({ userFile, stateFolder, home }: Locations): HealthCheck[] {
  const guarded = [userFile, statePath(stateFolder, "approvals"), currentLog(stateFolder), process.execPath];
  const steps = [...new Map(guarded.flatMap(stepsTo))];
  const faults = [
    ...steps.flatMap(([path, entry]) => examineStep(path, entry, home)),
    ...readableByOthers(stateFolder),
  ];
  const safe = ok("Nobody else can change your hook file, your approvals or hookcage itself.");
  return [examineLog(stateFolder), ...(faults.length > 0 ? faults : [safe])];
}

function examineStep(path: string, entry: Status, home: string): HealthCheck[] {
  if (entry.uid !== 0 && entry.uid !== process.getuid?.()) {
    const message = `${path} belongs to another user, who can change it.`;
    // A folder such as /opt is not the user's to take.
    if (entry.isDirectory() && !isWithin(path, home))
      return [healthWarning(message, "Keep hookcage and its files elsewhere.")];
    return [healthWarning(message, "Take it over:", `sudo chown "$USER" ${quote(path)}`)];
  }
  // A group that is the owner's alone is harmless, and the usual umask gives such a group write access.
  const others = entry.gid === entry.uid ? S_IWOTH : S_IWOTH | S_IWGRP;
  if (!(entry.mode & others) || (entry.isDirectory() && entry.mode & S_ISVTX)) return [];
  return [healthProblem(`Other users can change ${path}.`, "Take that right away:", `chmod go-w ${quote(path)}`)];
}

function readableByOthers(folder: string): HealthCheck[] {
  if (!((lstat(realPath(folder))?.mode ?? 0) & (S_IRWXG | S_IRWXO))) return [];
  return [healthWarning(`Other users can look into ${folder}.`, "Make it private:", `chmod 700 ${quote(folder)}`)];
}

function examineLog(stateFolder: string): HealthCheck {
  const log = currentLog(stateFolder);
  try {
    makePrivateFolder(stateFolder);
    accessSync(stateFolder, constants.R_OK | constants.W_OK | constants.X_OK);
    if (lstat(log)) {
      if (!lstat(realPath(log))?.isFile())
        return healthProblem(`${log} is not a file, so runs are not recorded.`, "Move it away.");
      accessSync(log, constants.R_OK | constants.W_OK);
    }
    const rotated = rotatedLogs(stateFolder).flatMap(({ path, compressedPath }) => [path, compressedPath]);
    const bytes = [log, ...rotated].reduce((sum, path) => sum + (lstat(path)?.size ?? 0), 0);
    return ok(`The audit log ${log} can be written. With its rotated files it holds ${count(bytes, "byte")}.`);
  } catch (error) {
    const fix = `Make ${stateFolder} and all in it yours to write, or set XDG_STATE_HOME to a folder that is.`;
    return healthProblem(`Runs cannot be recorded: ${messageOf(error)}`, fix);
  }
}
