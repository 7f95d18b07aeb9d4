import { setCloseOnExec } from "./descriptor.ts";
import { listFolder, tryReadLink } from "./files.ts";

/** What Bun opens for itself. */
const BUNS_OWN = /^(anon_inode:|\/proc\/|\/dev\/urandom$)/;

/** Lets the next program have the descriptors that this one was given, as by `<(…)`. Bun marks them close-on-exec. */
export function keepInheritedDescriptors(): void {
  for (const { name } of listFolder("/proc/self/fd")) {
    const target = tryReadLink(`/proc/self/fd/${name}`);
    if (typeof target === "string" && !BUNS_OWN.test(target)) setCloseOnExec(Number(name), false);
  }
}
