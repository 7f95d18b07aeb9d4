import { dirname } from "node:path";
import { lstat } from "./files.ts";
import { S_IWGRP, S_IWOTH } from "./kernel.ts";
import { ancestry } from "./paths.ts";
import type { Status } from "./status.ts";
import { tracer } from "./trace.ts";

/** The entries that decide what is at `path`: its real path, its ancestors, and the ancestors of each link followed. */
export function stepsTo(path: string): [path: string, status: Status][] {
  const { path: real, links } = tracer()(path);
  return [real, ...links.map((link) => dirname(link.path))]
    .flatMap((step) => [...ancestry(step)])
    .flatMap((step) => {
      const status = lstat(step);
      return status ? [[step, status]] : [];
    });
}

/** The first entry of `stepsTo(path)` that someone other than root can change. */
export function changeableByOthers(path: string): string | undefined {
  return stepsTo(path).find(([, { uid, mode }]) => uid !== 0 || mode & (S_IWGRP | S_IWOTH))?.[0];
}
