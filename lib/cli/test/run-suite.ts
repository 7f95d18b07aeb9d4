import { HookcageError } from "../../base/errors.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import type { Settings } from "../../core/config/settings.ts";
import { UNIT_TEST_SUFFIX } from "../../core/trust/hook-folders.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { Page } from "../output/page.ts";
import { bold, paint } from "../output/text.ts";
import { readCaseFile } from "./case-file.ts";
import { CaseSessions } from "./case-sessions.ts";
import { printResult, printUnitResult } from "./render.ts";
import { type CaseResult, runCase } from "./run-case.ts";
import { packAround, type Suite } from "./suite.ts";
import { fileToTest, type TestedFile } from "./tested-file.ts";
import { runUnitTests, type UnitResult } from "./unit-tests.ts";

interface SuiteOptions {
  readonly locations: Locations;
  readonly settings: Settings;
  readonly signal: AbortSignal;
  readonly page: Page;
  /** Text that a test's name or its file's path must contain. */
  readonly filter: string;
  readonly withGrants: boolean;
  readonly debug: boolean;
}

interface SuiteResult {
  readonly trusted: boolean;
  readonly passed: number;
  readonly failed: number;
  readonly cases: readonly CaseResult[];
  readonly units: readonly UnitResult[];
}

/** Runs the cases and unit tests one after another, and prints each result as it comes. */
export async function runSuite(suite: Suite, options: SuiteOptions): Promise<SuiteResult> {
  const { locations, signal, page, debug } = options;
  const files = suite.paths.map((path) => {
    const name = abbreviatePath(path, locations.workspace, locations.home);
    const filter = name.includes(options.filter) ? "" : options.filter;
    const all = path.endsWith(UNIT_TEST_SUFFIX) ? undefined : readCaseFile(path);
    return { path, name, filter, selected: all?.filter((each) => each.name.includes(filter)) };
  });
  await using sessions = new CaseSessions();
  let mayHaveChanged = false;
  const onChange = (): void => {
    mayHaveChanged = true;
  };
  const context = { locations, environment: process.env, signal, sessions, opened: new Map(), onChange };
  const stopIfInterrupted = (): void => {
    if (signal.aborted) throw new HookcageError("Interrupted before all the cases had run.");
  };
  let tested = hooksToTest(suite, options);
  if (files.some(({ selected }) => selected?.length)) printDrafts(tested, options);

  const cases: CaseResult[] = [];
  const units: UnitResult[] = [];
  for (const { path, name, filter, selected } of files) {
    const pack = packAround(path, suite);
    if (!selected) {
      const source = suite.sources.find(({ root }) => root && root.workspace === pack) ?? suite.sources[0];
      const result = await runUnitTests(path, source, { ...context, settings: options.settings, filter });
      stopIfInterrupted();
      if (result.passed + result.failed === 0) continue;
      units.push(result);
      page.line(bold(name));
      printUnitResult(result, page, debug);
    }
    if (selected?.length) page.line(bold(name));
    for (const testCase of selected ?? []) {
      // A hook may have rewritten a pinned script during the last case.
      if (mayHaveChanged) tested = hooksToTest(suite, options);
      mayHaveChanged = false;
      const hooks = tested.hooks.filter(({ hook }) => !pack || hook.handler.pack?.folder === pack);
      const result = await runCase(testCase, { ...tested, hooks }, context);
      stopIfInterrupted();
      cases.push(result);
      printResult(result, name, page, debug);
    }
  }
  const failedCases = cases.filter(({ failures }) => failures.length > 0).length;
  const passed = units.reduce((sum, each) => sum + each.passed, cases.length - failedCases);
  const failed = units.reduce((sum, each) => sum + each.failed, failedCases);
  return { trusted: tested.trusted, passed, failed, cases, units };
}

/** The hooks of all the suite's files, which answer an event together. */
function hooksToTest({ sources }: Suite, { settings, locations, withGrants }: SuiteOptions): TestedFile {
  const files = sources.map((source) => fileToTest(source, settings, locations, { withGrants }));
  return {
    source: sources[0],
    settings,
    trusted: files.every(({ trusted }) => trusted),
    hooks: files.flatMap(({ hooks }) => hooks),
    drafts: files.flatMap(({ drafts = [] }) => drafts),
  };
}

function printDrafts({ drafts = [], hooks }: TestedFile, { page, withGrants }: SuiteOptions): void {
  if (drafts.length === 0) return;
  const labels = [...new Set(drafts.map(({ hook }) => hook.label))];
  const which = drafts.length === hooks.length ? "These hooks" : `Some hooks (${labels.join(", ")})`;
  const effect = withGrants
    ? "so they get only the grants that are already approved for them."
    : "so they get no grants and cannot write the workspace. For those already approved, add --with-grants.";
  page.line(paint("warning", `${which} are not trusted as they are now, ${effect}`));
  page.line();
}
