import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { NAMEABLE_HOSTS, PROJECT_VARIABLES } from "../../../lib/core/hosts/index.ts";
import { INSTALLABLE, PROFILES } from "../../../lib/core/hosts/profiles.ts";
import { ROOT } from "../../support/world.ts";

const NAMES = PROFILES.map(({ name }) => name);
const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** An agent's name as a value or a key, or an import from its folder. Claude Code's is open: managed mode is there. */
const NAMES_AN_AGENT = new RegExp(
  [
    String.raw`["'\x60](${NAMES.join("|")})["'\x60]`,
    String.raw`\w\.(${NAMES.join("|")})\b`,
    `hosts/(${NAMES.filter((name) => name !== "claude").join("|")})/`,
  ].join("|"),
);

const ALLOWED = [
  // A published type, which must spell the names out.
  "lib/core/plugin/event-types.ts",
];

test("no source file outside lib/core/hosts tests for an agent by name", () => {
  const sources = [...new Bun.Glob("{lib,plugins}/**/*.ts").scanSync(ROOT)];
  const offences = sources
    .filter((path) => !path.startsWith("lib/core/hosts/") && !ALLOWED.includes(path))
    .flatMap((path) =>
      read(path)
        .split("\n")
        .map((line) => `${path}: ${line.trim()}`),
    )
    .filter((line) => !/^\S+ (\/\/|\/?\*)/.test(line) && NAMES_AN_AGENT.test(line));
  expect(sources).toContain("lib/cli/install/status.ts");
  expect(offences).toEqual([]);
});

test.each([
  ['agent.name === "codex"', true],
  ["format === FORMATS.gemini", true],
  ['import { x } from "../hosts/cursor/adapter.ts";', true],
  ['examples: ["hookcage install codex"]', false],
])("whether %s names an agent: %p", (line, expected) => {
  expect(NAMES_AN_AGENT.test(line)).toBe(expected);
});

test("every folder with a profile is in the table, and --host takes those that can be installed", () => {
  const hosts = join(ROOT, "lib/core/hosts");
  const folders = readdirSync(hosts, { recursive: true }).flatMap(
    (path) => /^(\w+)\/profile\.ts$/.exec(path)?.[1] ?? [],
  );
  expect(folders.filter((name) => name !== "protocol").sort()).toEqual(NAMES.toSorted());
  expect(Object.keys(NAMEABLE_HOSTS)).toEqual(INSTALLABLE.map(({ name }) => name));
});

test.each(PROFILES.map((profile) => [profile.name, profile]))(
  "the profile of %s agrees with itself",
  (name, profile) => {
    const { host, formats, projectFiles, commandFiles = [], registration } = profile;
    const [format] = formats;
    expect([host.name, format?.name ?? name]).toEqual([name, name]);
    if (format) {
      expect(profile.userFile("/home/user", {})).toMatch(format.paths);
      expect(format.events).toEqual(expect.arrayContaining(registration?.events ?? []));
    } else expect(registration?.connector ?? host.runsHooksOf.length > 0).toBe(true);
    expect(read("lib/core/plugin/event-types.ts")).toContain(`"${name}"`);
    if (host.projectVariable) expect(PROJECT_VARIABLES).toContain(host.projectVariable);

    // A hook that could write one of these could have the agent run anything.
    const protectedNames = PROFILES.flatMap((each) => each.protectedNames);
    for (const file of [...projectFiles, ...commandFiles]) expect(protectedNames).toContain(file.replace(/\/$/, ""));
  },
);
