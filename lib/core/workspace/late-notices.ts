// What an async hook has to say, or a host would not show, waits for the workspace's next event.
import { dirname, join } from "node:path";
import { lstat, makePrivateFolder, nodeFs, rename, tryReadText } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { Locations } from "./locations.ts";

function fileFor({ stateFolder, workspace }: Locations): string {
  return join(stateFolder, "notices", sha256(workspace).slice(0, 16));
}

export function leaveNotices(locations: Locations, notices: readonly string[]): void {
  if (notices.length === 0) return;
  const path = fileFor(locations);
  makePrivateFolder(dirname(path));
  nodeFs().writeFileSync(path, notices.map((notice) => `${notice}\0`).join(""), { flag: "a", mode: 0o600 });
}

export function hasLateNotices(locations: Locations): boolean {
  return lstat(fileFor(locations)) !== undefined;
}

export function takeLateNotices(locations: Locations): string[] {
  if (!hasLateNotices(locations)) return [];
  // Renamed first, so that each notice goes to one event and a later one starts a new file.
  const taken = `${fileFor(locations)}.${process.pid}.tmp`;
  try {
    rename(fileFor(locations), taken);
  } catch {
    return [];
  }
  const text = tryReadText(taken) ?? "Async hooks left more notices than can be shown. Run: hookcage log";
  nodeFs().rmSync(taken, { force: true });
  return text.split("\0").filter((notice) => notice !== "");
}
