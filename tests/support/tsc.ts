import { join } from "node:path";
import { ROOT } from "./world.ts";

/** What tsc has against a project, one error a line. */
export async function typeErrors(project) {
  const argv = [process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), "--pretty", "false", "-p", project];
  const tsc = Bun.spawn(argv, { cwd: project });
  const output = await tsc.stdout.text();
  return (await tsc.exited) === 0 ? [] : output.trimEnd().split("\n");
}
