import { realpathSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/world.ts";

// The executable itself: the deno package's own command needs Node.
export const DENO = realpathSync(join(ROOT, `node_modules/@deno/linux-${process.arch}-glibc/deno`));

/** How each runtime starts a script that imports "hookcage" from this checkout. */
export const RUNTIMES = [
  ["Bun", [process.execPath]],
  ["Deno", [DENO, "run", "--config", join(ROOT, "deno.json"), "--allow-run", "--allow-env", "--allow-read"]],
];
