// What the benchmark installs or builds, once, under node_modules/.cache.
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../support/world.ts";

const CACHE = join(ROOT, "node_modules/.cache/bench");
const FIRST_RELEASE = "15fda5a";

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

/** Builds version 0.1.0 from this repository's history, and gives its executable. */
export function firstRelease() {
  const executable = join(CACHE, `hookcage-${FIRST_RELEASE}`);
  // Outside node_modules, where its own sources would be taken for a package's.
  const script = `folder=$(mktemp -d) && trap 'rm -rf "$folder"' EXIT && git archive ${FIRST_RELEASE} | tar -x -C "$folder" &&
    cd "$folder" && bun install --frozen-lockfile --ignore-scripts && bun scripts/build.ts && install -D dist/hookcage "$0"`;
  if (!existsSync(executable)) run(["sh", "-c", script, executable], ROOT);
  return executable;
}
