// Evaluated while compiling: scripts/compile.ts puts the values in this module's place.
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

const HOSTS = resolve(import.meta.dir, "../../core/hosts");

export const BRIDGE_SOURCE: string = readFileSync(`${HOSTS}/claude/mod/register.ts`, "utf8");

/** Each agent's connector, as one file of JavaScript. Bun cannot bundle while it compiles, so another process does. */
export const CONNECTOR_SOURCES: Readonly<Record<string, string>> = Object.fromEntries(
  [...new Bun.Glob("*/connector.ts").scanSync(HOSTS)].sort().map((path) => {
    const { stdout, stderr, success } = Bun.spawnSync([process.execPath, "build", "--target=node", path], {
      cwd: HOSTS,
    });
    if (!success) throw new Error(`Cannot bundle ${path}: ${stderr}`);
    return [dirname(path), String(stdout)];
  }),
);
