import { HookcageError, UsageError } from "../../base/errors.ts";
import { abortOnTermination } from "../../base/process/termination.ts";
import { printJson } from "../../base/system/streams.ts";
import { DEFAULT_SETTINGS } from "../../core/config/settings.ts";
import { settingsOf } from "../../core/config/sources.ts";
import { UNIT_TEST_SUFFIX } from "../../core/trust/hook-folders.ts";
import { type Command, EXIT, valueOption } from "../common/command.ts";
import { openWorkspace } from "../common/workspace.ts";
import { Page } from "../output/page.ts";
import { paint } from "../output/text.ts";
import { CASE_FILE_SUFFIX } from "./case-schema.ts";
import { runSuite } from "./run-suite.ts";
import { findSuite } from "./suite.ts";
import { watchTests } from "./watch.ts";

export const command: Command = {
  summary: "Run the test cases kept beside the hooks",
  description:
    `Sends each event in .hookcage/*${CASE_FILE_SUFFIX} through the real matcher and sandbox, and fails unless ` +
    `every verdict is as expected. Also runs each *${UNIT_TEST_SUFFIX} there on bun:test, confined. FILE is one such ` +
    "file, or a pack's folder. Hooks that are not trusted run too, without their grants and with the workspace " +
    "read-only. Nothing is approved.",
  examples: ["hookcage test --watch --with-grants", "hookcage test --filter lock --debug"],
  operands: ["[FILE]"],
  options: {
    user: { summary: "Test your own hook file, with the cases beside it" },
    "with-grants": { summary: "Give edited hooks the grants already approved for them" },
    filter: { value: "TEXT", summary: "Only tests whose name or file contains TEXT" },
    watch: { summary: "Run again whenever a hook or a test changes" },
    debug: { summary: "Show each hook's sandbox and output, even if it passes" },
    json: { summary: "Print the results as JSON" },
  },

  async run(args) {
    const { watch, ...options } = args.options;
    if (watch && options.json) throw new UsageError("--json prints one result, so it cannot go with --watch");
    const [user, only] = [options.user === true, args.operands[0]];
    const workspace = openWorkspace();
    const { locations, sources } = workspace;
    const signal = abortOnTermination();
    if (watch) {
      const flags = Object.entries(options).map(([name, value]) => `--${name}${value === true ? "" : `=${value}`}`);
      await watchTests(
        [...flags, "--", ...args.operands],
        () => findSuite(openWorkspace(), user, only),
        locations,
        signal,
      );
      return EXIT.ok;
    }

    const page = new Page(options.json ? { write() {} } : {});
    const filter = valueOption(args, "filter") ?? "";
    const result = await runSuite(findSuite(workspace, user, only), {
      ...{ locations, signal, page, filter },
      settings: settingsOf(sources) ?? DEFAULT_SETTINGS,
      withGrants: options["with-grants"] === true,
      debug: options.debug === true,
    });
    const { passed, failed } = result;
    if (passed + failed === 0)
      throw new HookcageError(
        filter
          ? `No test has "${filter}" in its name or its file's path. To see them all, run: hookcage test`
          : `The *${UNIT_TEST_SUFFIX} files ran no test. Add one with test() from "bun:test", then run: hookcage test`,
      );
    if (options.json) printJson(result);
    page.paragraph(paint(failed > 0 ? "bad" : "good", `${passed} passed, ${failed} failed`));
    return failed > 0 ? EXIT.failed : EXIT.ok;
  },
};
