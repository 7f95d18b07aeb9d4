import { EFBIG, RLIMIT_FSIZE, SIGXFSZ } from "./kernel.ts";
import { syscall } from "./syscall.ts";

/** Enforces a thread's `ulimit -f` as the kernel would. Gives 0, or sends SIGXFSZ and gives -EFBIG. */
export function enforceSizeLimit(thread: number, size: number): number {
  const limits = new BigUint64Array(2);
  const isWithinLimit = syscall("prlimit64", thread, RLIMIT_FSIZE, 0, limits) < 0 || size <= Number(limits[0]);
  if (isWithinLimit) return 0;
  syscall("tkill", thread, SIGXFSZ);
  return -EFBIG;
}
