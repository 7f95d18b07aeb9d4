import { SYSTEM_PATH } from "./world.ts";

const reported = new Set();

/**
 * For `test.skipIf` and `describe.skipIf`: true, with the reason printed, when this machine lacks what a test needs.
 * CI provides everything, so there it is a failure instead.
 */
export function unmet(available, what) {
  if (available) return false;
  if (process.env.CI === "true") throw new Error(`These tests need ${what}, and nothing is skipped in CI`);
  if (!reported.has(what)) console.warn(`Skipping the tests that need ${what}`);
  reported.add(what);
  return true;
}

/** `test.skipIf(lacks("jq", "zsh"))`: looks where a world's hooks do. */
export function lacks(...programs) {
  return programs.some((program) => unmet(Bun.which(program, { PATH: SYSTEM_PATH }), `${program} in ${SYSTEM_PATH}`));
}

export function lacksRoot() {
  return unmet(process.getuid() === 0, "root, to change user or to make namespaces");
}
