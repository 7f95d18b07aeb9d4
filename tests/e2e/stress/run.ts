// The stress tests are not named *.test.ts, so that a plain test run leaves them out.
import { readdirSync } from "node:fs";
import { join } from "node:path";

const files = readdirSync(import.meta.dir).filter((name) => name.endsWith(".stress.ts"));
const { exitCode } = Bun.spawnSync(
  [process.execPath, "test", "--timeout", "1800000", ...files.map((name) => join(import.meta.dir, name))],
  {
    env: { ...process.env, STRESS: process.argv.includes("--short") ? "short" : "full" },
    stdio: ["ignore", "inherit", "inherit"],
  },
);
process.exit(exitCode ?? 1);
