import { join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { quote } from "../../base/shell/quote.ts";
import { makePrivateFolder, readRegularFile, realPath, writeAtomically } from "../../base/system/files.ts";
import { makeEventContext } from "../../core/config/context.ts";
import type { CommandHandler } from "../../core/config/handler.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { Settings } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { privateFoldersFor } from "../../core/policy/reach/request.ts";
import { runProcess } from "../../core/policy/run-process.ts";
import { type ModuleGraph, moduleGraph, pluginFaults } from "../../core/scripts/module-graph.ts";
import { PINNED_BYTE_LIMIT } from "../../core/scripts/pin-limits.ts";
import { STORE_VARIABLES } from "../../core/state/layout.ts";
import { isHookcageFile, type Locations } from "../../core/workspace/locations.ts";
import type { TestContext } from "./run-case.ts";
import { mayImport, withoutGrants } from "./tested-file.ts";

const RUNNER = "hookcage.test.js";

export interface UnitResult {
  readonly path: string;
  readonly passed: number;
  readonly failed: number;
  readonly output: string;
}

interface UnitOptions extends TestContext {
  readonly settings: Settings;
  /** Text that a test's name must contain. */
  readonly filter: string;
}

/** A file with all that it imports. A repository or a pack cannot have hookcage read a file outside it. */
export function graphOf(path: string, { scope, root }: Source, locations: Locations): ModuleGraph {
  const top = SCOPES[scope].needsApproval ? (root ?? locations).workspace : undefined;
  const mayRead = (real: string): boolean => (top ? mayImport(real, top, locations) : !isHookcageFile(real, locations));
  return moduleGraph(realPath(path), (file) =>
    mayRead(realPath(file)) ? readRegularFile(file, PINNED_BYTE_LIMIT)?.bytes : undefined,
  );
}

/** Runs a `*.test.ts` file on the executable's own `bun:test`, confined as unapproved code is. */
export async function runUnitTests(path: string, source: Source, options: UnitOptions): Promise<UnitResult> {
  const { locations, environment, settings, sessions, signal, filter } = options;
  const graph = graphOf(path, source, locations);
  if (graph.modules.size === 0)
    throw new HookcageError(`${path} does not exist, or lies outside the hooks' workspace. Run: hookcage test --help`);
  const [fault] = pluginFaults(graph, SCOPES[source.scope].needsApproval);
  if (fault) return { path, passed: 0, failed: 1, output: `It cannot be loaded: ${fault.cause}. ${fault.fix}.` };

  const modules = [...graph.modules].map(([file, module]) => ({ path: file, ...module }));
  const entry = { event: "Stop", matcher: "", line: 1, column: 1, handler: runnerCommand(filter) };
  const hook = withoutGrants(entry, source, settings, locations);
  const { RUNNER_SOURCE } = await import("./runner-source.ts");
  const { result, needs = [] } = await sessions.run((sessionFolder) => {
    const context = makeEventContext(entry.event, { locations, settings, environment, sessionFolder, isTest: true });
    const request = { ...context, hook, event: { hook_event_name: entry.event } };
    const { temporary } = privateFoldersFor(request);
    makePrivateFolder(temporary);
    writeAtomically(join(temporary, RUNNER), RUNNER_SOURCE, { durable: false });
    return runProcess(request, { event: Buffer.from(JSON.stringify({ entry: realPath(path), modules })) }, signal);
  });

  const [passed, failed] = ["pass", "fail"].map((word) =>
    Number([...result.stderr.text.matchAll(new RegExp(`^ *(\\d+) ${word}$`, "gm"))].at(-1)?.[1]),
  ) as [number, number];
  // A test that calls `process.exit(0)` leaves no summary, and must not pass for one that ran to its end.
  const hasEnded = !Number.isNaN(passed) || !result.stderr.whole || /matched 0 tests/.test(result.stderr.text);
  const printed = `${result.stdout.text}${result.stderr.text}`.split("\n");
  const output = [
    ...printed.filter((line) => line !== "" && !line.includes(RUNNER) && !line.startsWith("bun test v")),
    ...(hasEnded ? [] : [result.timedOut ? "It timed out." : "It ended before its tests did."]),
    ...needs.map(({ action }) => `A unit test may not ${action}.`),
  ].join("\n");
  if (result.exitCode !== 0 || !hasEnded) return { path, passed: passed || 0, failed: failed || 1, output };
  // Very long output loses its summary, and the file then counts as one test.
  return { path, passed: passed || (result.stderr.whole ? 0 : 1), failed: 0, output };
}

/** The project's bunfig.toml and .env are left unread. `CI` makes Bun refuse snapshot files, which would be lost. */
function runnerCommand(filter: string): CommandHandler {
  const flags = ["--config=/dev/null", "--no-env-file", "--no-install", "--only-failures", "--pass-with-no-tests"];
  const words = [
    process.execPath,
    "test",
    ...flags,
    ...(filter ? [`--test-name-pattern=${RegExp.escape(filter)}`] : []),
  ];
  const stores = `${STORE_VARIABLES.session}="$HOOKCAGE_CACHE_DIR" ${STORE_VARIABLES.workspace}="$HOOKCAGE_STATE_DIR"`;
  return {
    type: "command",
    command: `${stores} BUN_BE_BUN=1 CI=true exec ${words.map(quote).join(" ")} "$TMPDIR/${RUNNER}"`,
  };
}
