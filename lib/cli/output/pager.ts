import { basename, dirname, isAbsolute } from "node:path";
import type { Environment } from "../../base/system/environment.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { findTrustedProgram, outsidePathEntries } from "../../core/workspace/programs.ts";
import { Page, printNotice } from "./page.ts";

/**
 * Shows what `fill` prints in $PAGER, or else in less, and waits until the reader leaves it. A pager is not confined,
 * so it starts without a shell, outside the workspace, and with none of the workspace's folders on its PATH.
 * Gives false if there is no pager or it fails, as nothing may have been shown then.
 */
export async function showInPager(
  fill: (page: Page) => void,
  environment: Environment,
  locations: Locations,
): Promise<boolean> {
  const chosen = environment.PAGER?.trim();
  const preferred = chosen ? findPager(chosen, environment, locations) : undefined;
  if (chosen && !preferred) printNotice(`PAGER is ignored: "${chosen}" is not a program outside your projects.`);
  const pager = preferred ?? findPager("less", environment, locations);
  if (!pager) return false;

  let text = "";
  fill(new Page({ write: (lines) => (text += lines) }));
  const PATH = outsidePathEntries({ environment, locations }).join(":");
  // F leaves at once if all fits on the screen, X keeps the text there, and R passes colours on.
  const env = { ...environment, PATH, LESS: `-R ${environment.LESS ?? "-FX"}` };
  // The pager gets Ctrl-C too, and less takes it to mean "stop searching".
  const ignore = (): void => {};
  process.on("SIGINT", ignore);
  try {
    const { argv, argv0 } = pager;
    return (
      (await Bun.spawn(argv, { argv0, cwd: "/", env, stdio: [Buffer.from(text), "inherit", "inherit"] }).exited) === 0
    );
  } catch {
    return false;
  } finally {
    process.off("SIGINT", ignore);
  }
}

/** `commandLine` is a program's name or absolute path, then its arguments. */
function findPager(
  commandLine: string,
  environment: Environment,
  locations: Locations,
): { argv: string[]; argv0: string } | undefined {
  const [name = "", ...args] = commandLine.split(/\s+/);
  if (name.includes("/") && !isAbsolute(name)) return undefined;
  const PATH = isAbsolute(name) ? dirname(name) : environment.PATH;
  const program = findTrustedProgram(basename(name), { environment: { PATH }, locations });
  return program === undefined ? undefined : { argv: [program, ...args], argv0: basename(name) };
}
