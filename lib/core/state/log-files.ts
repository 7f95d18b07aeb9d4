import { join } from "node:path";
import { listFolder } from "../../base/system/files.ts";
import { statePath } from "./layout.ts";

export interface RotatedLog {
  readonly number: number;
  /** The uncompressed path. The log may be here, at `compressedPath`, or at both. */
  readonly path: string;
  readonly compressedPath: string;
}

export function currentLog(stateFolder: string): string {
  return statePath(stateFolder, "log");
}

/** Oldest first. */
export function rotatedLogs(stateFolder: string): RotatedLog[] {
  const numbers = listFolder(stateFolder).flatMap(({ name }) => /^audit-(\d{6,})\.jsonl(\.gz)?$/.exec(name)?.[1] ?? []);
  return [...new Set(numbers.map(Number))].sort((a, b) => a - b).map((number) => rotatedLog(stateFolder, number));
}

/** The number and paths that the current log will get when it is rotated. */
export function nextRotatedLog(stateFolder: string): RotatedLog {
  return rotatedLog(stateFolder, (rotatedLogs(stateFolder).at(-1)?.number ?? 0) + 1);
}

function rotatedLog(stateFolder: string, number: number): RotatedLog {
  const path = join(stateFolder, `audit-${String(number).padStart(6, "0")}.jsonl`);
  return { number, path, compressedPath: `${path}.gz` };
}
