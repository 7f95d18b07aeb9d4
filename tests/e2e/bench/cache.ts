// What the benchmark installs, once, under node_modules/.cache.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../support/world.ts";

const CACHE = join(ROOT, "node_modules/.cache/bench");

function run(argv, cwd) {
  mkdirSync(cwd, { recursive: true });
  const env = { ...process.env, PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
  const { success, stderr } = Bun.spawnSync(argv, { cwd, env });
  if (!success) throw new Error(`${argv.join(" ")} failed: ${stderr}`);
}

/** Gives the node_modules that holds these versions. */
export function npmPackages(versions) {
  const modules = join(CACHE, "npm/node_modules");
  const has = ([name, version]) => {
    const file = join(modules, name, "package.json");
    return existsSync(file) && JSON.parse(readFileSync(file)).version === version;
  };
  const missing = Object.entries(versions).filter((entry) => !has(entry));
  if (missing.length > 0) {
    const wanted = missing.map((entry) => entry.join("@"));
    run(["npm", "install", "--ignore-scripts", "--save-exact", "--prefix", ".", ...wanted], dirname(modules));
  }
  return modules;
}

/** Gives the folder that holds the program. */
export function condaProgram(name) {
  const prefix = join(CACHE, name);
  if (!existsSync(join(prefix, "bin", name))) {
    const places = ["--root-prefix", join(CACHE, "mamba"), "--prefix", prefix];
    run(["micromamba", "create", "--yes", "--quiet", ...places, "--channel", "conda-forge", name], CACHE);
  }
  return join(prefix, "bin");
}
