import { dirname, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { abbreviatePath } from "../../base/system/paths.ts";
import { printJson } from "../../base/system/streams.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { DEFAULT_SETTINGS } from "../../core/config/settings.ts";
import type { Source } from "../../core/config/source.ts";
import { settingsOf } from "../../core/config/sources.ts";
import { type Command, EXIT } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { bold, paint } from "../output/text.ts";
import { findCaseFiles, readCaseFile } from "./case-file.ts";
import { CASE_FILE_SUFFIX } from "./case-schema.ts";
import { CaseSessions } from "./case-sessions.ts";
import { printResult } from "./render.ts";
import { type CaseResult, runCase } from "./run-case.ts";
import { fileToTest } from "./tested-file.ts";

const UNTRUSTED = "These hooks are not trusted as they are now, so they get no grants and cannot write the workspace.";

export const command: Command = {
  summary: "Run the test cases kept beside the hooks",
  description:
    `Sends each event in .hookcage/*${CASE_FILE_SUFFIX} through the real matcher and sandbox, and fails unless ` +
    "every verdict is as expected. Hooks that are not trusted run too, without their grants and with the " +
    "workspace read-only. Nothing is approved.",
  operands: ["[FILE]"],
  options: {
    user: { summary: "Test your own hook file, with the cases beside it" },
    json: { summary: "Print the results as JSON" },
  },

  async run({ options: { user, json }, operands: [only] }) {
    const { locations, sources } = openWorkspace();
    const source = requireTestable(sources, user === true);
    const paths = only === undefined ? findCaseFiles(dirname(source.path)) : [resolve(only)];
    if (paths.length === 0) {
      throw new HookcageError(`${dirname(source.path)} has no *${CASE_FILE_SUFFIX} file. ${toStart(user === true)}`);
    }
    const files = paths.map((path) => ({ path, cases: readCaseFile(path) }));
    const page = new Page(json ? { write() {} } : {});

    const settings = settingsOf(sources) ?? DEFAULT_SETTINGS;
    await using sessions = new CaseSessions();
    let mayHaveChanged = false;
    const onChange = (): void => {
      mayHaveChanged = true;
    };
    const context = {
      locations,
      environment: process.env,
      signal: abortOnTermination(),
      sessions,
      opened: new Map(),
      onChange,
    };
    let tested = fileToTest(source, settings, locations);
    if (!tested.trusted) {
      page.line(paint("warning", UNTRUSTED));
      page.line();
    }

    const results: CaseResult[] = [];
    for (const { path, cases } of files) {
      const file = abbreviatePath(path, locations.workspace, locations.home);
      page.line(bold(file));
      for (const testCase of cases) {
        // A hook may have rewritten a pinned script during the last case.
        if (tested.trusted && mayHaveChanged) tested = fileToTest(source, settings, locations);
        mayHaveChanged = false;
        const result = await runCase(testCase, tested, context);
        if (context.signal.aborted) throw new HookcageError("Interrupted before all the cases had run.");
        results.push(result);
        printResult(result, file, page);
      }
    }

    const failed = results.filter(({ failures }) => failures.length > 0).length;
    const passed = results.length - failed;
    if (json) printJson({ trusted: tested.trusted, passed, failed, cases: results });
    page.paragraph(paint(failed > 0 ? "bad" : "good", `${passed} passed, ${failed} failed`));
    return failed > 0 ? EXIT.failed : EXIT.ok;
  },
};

function toStart(user: boolean): string {
  return `To add a hook with cases, run: hookcage new NAME${user ? " --user" : ""}`;
}

/**
 * Gives the file to test. A skipped entry is an error, since its cases could pass without it. A pack's agent-only
 * handlers are exempt, because hookcage never runs them.
 */
function requireTestable(sources: readonly Source[], user: boolean): Source {
  const source = sources.find(({ scope }) => scope === (user ? "user" : "repo")) as Source;
  const skipped = source.file.problems.find(
    ({ skipped: isSkipped, code, path }) => isSkipped && !(path && code === "host-only"),
  );
  const fault =
    sources.find((each) => each.error && (each === source || SCOPES[each.scope].mayHaveSettings))?.error?.message ??
    (skipped && `${skipped.path ?? source.path}:${skipped.line}:${skipped.column}: ${skipped.message}`);
  if (fault) throw new HookcageError(`${fault}. Run: hookcage check`);
  if (source.text === null) throw new HookcageError(`${source.path} does not exist. ${toStart(user)}`);
  return source;
}
