import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { HookcageError } from "../base/errors.ts";
import type { Environment } from "../base/system/environment.ts";
import { isWithin } from "../base/system/paths.ts";
import { noBackendMessage } from "../base/system/platform.ts";
import { failureOf, runChild } from "./child.ts";

/** The executable for the workspace around `cwd`: `named` if given, or else this package's own. */
export async function findExecutable(
  named: string | undefined,
  cwd: string,
  environment: Environment,
): Promise<string> {
  if (process.platform !== "linux") throw new HookcageError(noBackendMessage(process.platform));
  if (named === undefined) return packagedExecutable(environment);
  if (!isAbsolute(named)) throw new HookcageError(`The executable must be given as an absolute path, not ${named}`);

  const workspace = workspaceAround(real(cwd));
  const containsHome = isWithin(real(environment.HOME ?? "/"), workspace);
  if (!containsHome && [resolve(named), real(named)].some((path) => isWithin(path, workspace))) {
    throw new HookcageError(`${named} is in the workspace ${workspace}, which hooks can write. Keep it elsewhere.`);
  }
  return real(named);
}

// The engine's versions of these two functions need Bun's FFI, and the library also runs under Deno.

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

function workspaceAround(start: string, folder = start): string {
  if ([".hookcage", ".git"].some((name) => existsSync(join(folder, name)))) return folder;
  return folder === "/" ? start : workspaceAround(start, dirname(folder));
}

async function packagedExecutable({ HOME, PATH }: Environment): Promise<string> {
  // This relative path also works from dist/deno/mod.js, the bundle that Deno needs inside node_modules.
  const script = fileURLToPath(new URL("../../bin/provide.sh", import.meta.url));
  // System folders first: package managers prepend node_modules/.bin, where a repository could supply the tools.
  const environment = { HOME, PATH: `/usr/bin:/bin:${PATH}` };
  const result = await runChild("/bin/sh", [script], { cwd: "/", environment });
  if (result.status !== 0) throw failureOf(script, result);
  return result.stdout.replace(/\n$/, "");
}
