import { dirname } from "node:path";
import { lstat } from "./files.ts";
import { ancestry } from "./paths.ts";
import { tracer } from "./trace.ts";

/** The first file or folder on the way to `path`, links included, that anyone but root can change. */
export function changeableByOthers(path: string): string | undefined {
  const { path: real, links } = tracer()(path);
  return [real, ...links.map((link) => dirname(link.path))]
    .flatMap((step) => [...ancestry(step)])
    .find((step) => {
      const status = lstat(step);
      return status !== undefined && (status.uid !== 0 || (status.mode & 0o022) !== 0);
    });
}
