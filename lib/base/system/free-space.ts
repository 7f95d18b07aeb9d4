import { ancestry } from "./paths.ts";
import { syscall } from "./syscall.ts";

export interface Space {
  readonly bytes: number;
  readonly files: number;
}

/** The free space on the disk that holds `path`. If `path` does not exist, its nearest existing ancestor is used. */
export function freeSpaceAt(path: string): Space {
  // `struct statfs`, whose first fields are 64 bits wide on both architectures.
  const fields = new BigUint64Array(15);
  if (!ancestry(path).some((step) => syscall("statfs", step, fields) === 0)) return { bytes: 0, files: 0 };
  const [, blockSize = 0, blocks, , freeBlocks = 0, files, freeFiles = 0] = Array.from(fields, Number);
  // A file system without a limit reports a total of zero.
  return {
    bytes: blocks ? freeBlocks * blockSize : Number.MAX_SAFE_INTEGER,
    files: files ? freeFiles : Number.MAX_SAFE_INTEGER,
  };
}
