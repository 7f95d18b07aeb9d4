import { expect } from "bun:test";
import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { command, on, prompt, world } from "../../support/world.ts";

export const PREFIX = process.env.TOOLS_PREFIX;
export const NODE = Bun.which("node");

/** These are skipped in CI too, where micromamba is missing. */
export function lacksCondaTool(name) {
  const isMissing = !existsSync(join(PREFIX, "conda/bin", name));
  if (isMissing) console.warn(`Skipping the tests that need ${name}, which micromamba installs from conda-forge`);
  return isMissing;
}

/** A world with a git repository and Node, in which a line can run as the developer or as a hook with no grants. */
export async function developer(sandbox, files = {}) {
  const w = world({ sandbox });
  w.env.PATH = `${w.path("~/.local/bin")}:${w.env.PATH}:${dirname(NODE)}`;
  for (const [path, content] of Object.entries(files)) w.write(path, content);
  await w.git("init", "-q");

  w.sh = async (line) => {
    const { stdout, stderr, exitCode } = await w.exec(["bash", "-ec", line]);
    expect(exitCode, `${line}\n${stdout}${stderr}`).toBe(0);
    return stdout.trim();
  };
  w.install = (source, path) => {
    mkdirSync(dirname(w.path(path)), { recursive: true });
    return w.sh(`cp -a '${join(PREFIX, source)}' '${w.path(path)}'`);
  };
  /** Gives all that the line printed, having checked that it succeeded. */
  w.hook = async (line) => {
    const text = `(set -e; ${line}) 2>&1; echo "status $?"`;
    w.userHooks(on("UserPromptSubmit", command(`echo output; ${text}`, { timeout: 90 })));
    const { context, notices, runs } = await w.run(prompt());
    expect([runs[0]?.sandbox.backend, notices]).toEqual([sandbox.backend, []]);
    expect(context).toEndWith("status 0");
    return context.replace(/^output\n|\n?status 0$/g, "");
  };
  return w;
}
