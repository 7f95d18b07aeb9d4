import { dirname } from "node:path";
import { tryReadText } from "../../base/system/files.ts";
import { expandPath } from "../../base/system/paths.ts";
import type { Handler } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Source } from "../../core/config/source.ts";
import { readHookCode } from "../../core/scripts/hook-code.ts";
import { isInstalled } from "../../core/scripts/packages.ts";
import { hasCodeName, UNIT_TEST_SUFFIX } from "../../core/trust/hook-folders.ts";
import { trySnapshot } from "../../core/trust/snapshot.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { Page } from "../output/page.ts";
import { dim } from "../output/text.ts";
import { filesIn, isTestFile, type Suite } from "./suite.ts";
import { graphOf } from "./unit-tests.ts";

const POLL_MS = 250;

/**
 * Runs `hookcage test` with `words` after each change to the hooks or their tests, until `signal` aborts. Each round is
 * a process of its own, because Bun remembers how it resolved an import.
 */
export async function watchTests(
  words: readonly string[],
  find: () => Suite,
  locations: Locations,
  signal: AbortSignal,
): Promise<void> {
  let suite = find();
  while (!signal.aborted) {
    const files = filesOf(suite, locations);
    const before = fingerprint(files, suite);
    await Bun.spawn([process.execPath, "test", ...words], { stdio: ["ignore", "inherit", "inherit"], signal }).exited;
    if (signal.aborted) return;
    new Page().line(dim("Waiting for a change. Press Ctrl-C to stop."));
    while (!signal.aborted && fingerprint(files, suite) === before) await Bun.sleep(POLL_MS);
    try {
      suite = find();
    } catch {
      // The next round reports the fault, and the same files are watched for its repair.
    }
  }
}

function filesOf({ sources, paths }: Suite, locations: Locations): string[] {
  const unitTests = paths.filter((path) => path.endsWith(UNIT_TEST_SUFFIX));
  const code = sources.flatMap((source) => [
    ...codeOf(source, locations),
    ...unitTests.flatMap((path) => [...graphOf(path, source, locations).modules.keys()]),
  ]);
  return [...paths, ...code.filter((path) => !isInstalled(path))];
}

function codeOf(source: Source, locations: Locations): string[] {
  if (!SCOPES[source.scope].needsApproval)
    return [source.path, ...source.file.hooks.flatMap(({ handler }) => loadedBy(handler, source, locations))];
  const pins = trySnapshot(source, locations)?.manifest.pins ?? [];
  return pins.map(({ path }) => `${(source.root ?? locations).workspace}/${path}`);
}

function loadedBy(handler: Handler, source: Source, locations: Locations): string[] {
  if (handler.type === "command")
    return readHookCode(handler, source.scope, locations, new Map()).pieces.flatMap(({ path }) => path ?? []);
  const entry = handler.path && expandPath(handler.path, dirname(source.path), locations.home);
  return entry ? [entry, ...graphOf(entry, source, locations).modules.keys()] : [];
}

/** Goes by content and leaves out data, so that a hook which formats or logs does not start round after round. */
function fingerprint(files: readonly string[], { folders }: Suite): string {
  const isWatched = (path: string): boolean =>
    hasCodeName(path) || isTestFile(path) || /\/hooks(\.local)?\.json$/.test(path);
  const all = new Set([...files, ...filesIn(folders).filter(isWatched)]);
  return [...all].map((path) => `${path} ${Bun.hash(tryReadText(path) ?? "")}`).join("\n");
}
