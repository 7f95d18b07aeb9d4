// Evaluated while compiling: scripts/compile.ts puts the value in this module's place.

const built = Bun.spawnSync([process.execPath, "build", "--target=bun", "./unit-runner.ts"], { cwd: import.meta.dir });
if (!built.success) throw new Error(`Cannot bundle the unit tests' runner: ${built.stderr}`);

/** The runner with the plugin API, as one file. Started as Bun, the executable cannot load its own modules. */
export const RUNNER_SOURCE: string = built.stdout.toString();
