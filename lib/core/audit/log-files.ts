import { join } from "node:path";
import { listFolder } from "../../base/system/files.ts";

const ROTATED = /^audit-\d{6,}\.jsonl$/;

export function currentLog(stateFolder: string): string {
  return join(stateFolder, "audit.jsonl");
}

/** The rotated logs, oldest first. */
export function rotatedLogs(stateFolder: string): string[] {
  return listFolder(stateFolder)
    .filter(({ name }) => ROTATED.test(name))
    .map(({ name }) => join(stateFolder, name))
    .sort();
}

export function nextRotatedLog(stateFolder: string): string {
  const last = Number(/(\d+)\.jsonl$/.exec(rotatedLogs(stateFolder).at(-1) ?? "")?.[1] ?? 0);
  return join(stateFolder, `audit-${String(last + 1).padStart(6, "0")}.jsonl`);
}
