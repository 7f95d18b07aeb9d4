import { dirname } from "node:path";
import { lstat } from "./files.ts";
import { S_IWGRP, S_IWOTH } from "./kernel.ts";
import { ancestry } from "./paths.ts";
import type { Status } from "./status.ts";
import { tracer } from "./trace.ts";

/** The files and folders that decide what is at `path`: itself, those above it, and those above each link on the way. */
export function stepsTo(path: string): [path: string, status: Status][] {
  const { path: real, links } = tracer()(path);
  return [real, ...links.map((link) => dirname(link.path))]
    .flatMap((step) => [...ancestry(step)])
    .flatMap((step) => {
      const status = lstat(step);
      return status ? [[step, status]] : [];
    });
}

/** The first of those that anyone but root can change. */
export function changeableByOthers(path: string): string | undefined {
  return stepsTo(path).find(([, { uid, mode }]) => uid !== 0 || mode & (S_IWGRP | S_IWOTH))?.[0];
}
