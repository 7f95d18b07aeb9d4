import { join } from "node:path";
import { fileLookup } from "hookcage";
import type { Step } from "./options.ts";

interface Formatter {
  readonly command: string;
  readonly globs: string[];
  /** The top-level file names that show that a workspace uses this formatter. */
  readonly configs: RegExp;
  /** A shared settings file, and the line in it that shows that this formatter is used. */
  readonly section?: readonly [file: string, line: RegExp];
}

const FORMATTERS: readonly Formatter[] = [
  {
    command: "biome format --write --no-errors-on-unmatched",
    globs: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,json,jsonc,css}"],
    configs: /^biome\.jsonc?$/,
  },
  {
    command: "prettier --write --ignore-unknown --log-level=warn",
    globs: ["*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,json,jsonc,css,scss,less,html,vue,md,yaml,yml}"],
    configs: /^(\.prettierrc|prettier\.config\.)/,
    section: ["package.json", /"prettier"\s*:\s*\{/],
  },
  {
    command: "ruff format --force-exclude",
    globs: ["*.{py,pyi}"],
    configs: /^\.?ruff\.toml$/,
    section: ["pyproject.toml", /^\[tool\.ruff/m],
  },
  { command: "gofmt -w", globs: ["*.go"], configs: /^go\.mod$/ },
];

/** The formatters that a project has settings for. Any other would rewrite the project's files in the wrong style. */
export function configuredFormatters(workspace: string): Step[] {
  const { list, read } = fileLookup();
  const names = list(workspace);
  const isChosen = ({ configs, section }: Formatter): boolean =>
    names.some((name) => configs.test(name)) || (section?.[1].test(read(join(workspace, section[0])) ?? "") ?? false);
  return FORMATTERS.filter(isChosen).map(({ command, globs }) => ({
    argv: command.split(" "),
    globs,
    passFiles: true,
  }));
}
