import { accessSync, constants } from "node:fs";
import { dirname, join } from "node:path";
import { messageOf } from "../../base/errors.ts";
import { quote } from "../../base/shell/quote.ts";
import { lstat, makePrivateFolder, realPath } from "../../base/system/files.ts";
import { count } from "../../base/text/count.ts";
import { currentLog, rotatedLogs } from "../../core/audit/log-files.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { type HealthCheck, ok, problem, warning } from "./health-check.ts";

const [GROUP_WRITE, OTHER_WRITE, STICKY, NOT_OWNER] = [0o020, 0o002, 0o1000, 0o077];

/** Whoever can change these files can run code as the user, and whoever can read the log sees what the agents did. */
export function examinePermissions({ userFile, stateFolder }: Locations): HealthCheck[] {
  const log = currentLog(stateFolder);
  const guarded = [userFile, dirname(userFile), stateFolder, join(stateFolder, "trust"), log, process.execPath];
  const faults = [...guarded.flatMap(changeableByOthers), ...readableByOthers(stateFolder)];
  const safe = ok("Nobody else can change your hook file, your approvals or hookcage itself.");
  return [examineLog(stateFolder), ...(faults.length > 0 ? faults : [safe])];
}

function changeableByOthers(path: string): HealthCheck[] {
  const entry = lstat(realPath(path));
  if (!entry) return [];
  if (entry.uid !== 0 && entry.uid !== process.getuid?.()) {
    return [
      warning(
        `${path} belongs to another user, who can change it.`,
        "Take it over:",
        `sudo chown "$USER" ${quote(path)}`,
      ),
    ];
  }
  // Where each user has a group of their own, the usual umask leaves it able to write.
  const others = entry.gid === entry.uid ? OTHER_WRITE : OTHER_WRITE | GROUP_WRITE;
  if (!(entry.mode & others) || (entry.isDirectory() && entry.mode & STICKY)) return [];
  return [problem(`Other users can change ${path}.`, "Take that right away:", `chmod go-w ${quote(path)}`)];
}

function readableByOthers(folder: string): HealthCheck[] {
  if (!((lstat(realPath(folder))?.mode ?? 0) & NOT_OWNER)) return [];
  return [warning(`Other users can look into ${folder}.`, "Make it private:", `chmod 700 ${quote(folder)}`)];
}

function examineLog(stateFolder: string): HealthCheck {
  const log = currentLog(stateFolder);
  try {
    makePrivateFolder(stateFolder);
    accessSync(stateFolder, constants.R_OK | constants.W_OK | constants.X_OK);
    if (lstat(log)) {
      if (!lstat(realPath(log))?.isFile())
        return problem(`${log} is not a file, so runs are not recorded.`, "Move it away.");
      accessSync(log, constants.R_OK | constants.W_OK);
    }
    const rotated = rotatedLogs(stateFolder).flatMap(({ path, compressedPath }) => [path, compressedPath]);
    const bytes = [log, ...rotated].reduce((sum, path) => sum + (lstat(path)?.size ?? 0), 0);
    return ok(`The audit log ${log} can be written. With its rotated files it holds ${count(bytes, "byte")}.`);
  } catch (error) {
    const fix = `Make ${stateFolder} and all in it yours to write, or set XDG_STATE_HOME to a folder that is.`;
    return problem(`Runs cannot be recorded: ${messageOf(error)}`, fix);
  }
}
