import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { HookcageError } from "../../../lib/base/errors.ts";
import { readShell } from "../../../lib/base/shell/commands.ts";
import { quote } from "../../../lib/base/shell/quote.ts";
import { quoteVariables } from "../../../lib/base/shell/quote-variables.ts";
import { wildcardAccepts } from "../../../lib/base/text/wildcard.ts";
import { ruleAccepts } from "../../../lib/core/config/if-rule.ts";
import { matcherAccepts, matcherFault } from "../../../lib/core/config/matcher.ts";
import { readPatch } from "../../../lib/core/hosts/protocol/patch.ts";
import { awkwardText, holds } from "../../support/property.ts";

const name = fc.stringMatching(/^[ab_]{1,3}$/);

test("a list of names matches exactly those names", () => {
  return holds(
    fc.array(name, { minLength: 1 }),
    fc.constantFrom("|", ",", " | ", ", "),
    name,
    (names, separator, subject) => {
      expect(matcherAccepts(names.join(separator), [subject])).toBe(names.includes(subject));
    },
  );
});

test("a matcher without a fault never throws", () => {
  return holds(awkwardText, awkwardText, (matcher, subject) => {
    fc.pre(matcherFault(matcher) === undefined);
    expect(matcherAccepts(matcher, [subject])).toBeBoolean();
  });
});

test("a wildcard agrees with the regular expression that it stands for", () => {
  return holds(fc.stringMatching(/^[ab*]{0,6}$/), fc.stringMatching(/^[ab]{0,7}$/), (pattern, text) => {
    expect(wildcardAccepts(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
  });
});

const DISGUISES = [
  (line) => `true && ${line}`,
  (line) => `( ${line} ) | cat`,
  (line) => `echo "$( ${line} )"`,
  (line) => `if true; then ${line}; fi`,
  (line) => `A=1 sudo -u x bash -c ${quote(line)}`,
  (line) => `timeout 5 sh -c ${quote(line)}`,
];
const covers = (rule, command) =>
  ruleAccepts(rule, { event: { tool_input: { command } }, toolNames: ["Bash"] }, { workspace: "/w", home: "/h" });

test("an if rule finds its command however it is nested, and not where it is only quoted", () => {
  return holds(fc.array(fc.constantFrom(...DISGUISES), { maxLength: 4 }), awkwardText, (disguises, argument) => {
    const disguise = (line) => disguises.reduce((inner, wrap) => wrap(inner), line);
    const line = `git push ${quote(argument)}`;
    expect([line, `echo ${quote(line)}`].map((it) => covers("Bash(git push *)", disguise(it)))).toEqual([true, false]);
  });
});

/** What a real bash prints for all the lines, as one process. */
const inBash = (lines, env = {}) =>
  Bun.spawnSync(["bash", "-c", lines.join("\n")], { env })
    .stdout.toString()
    .split("\0")
    .slice(0, -1);

test("quoted text is one word, the same to bash and to our reader", async () => {
  const texts = await fc.sample(awkwardText, { seed: 20261, numRuns: 500 });
  expect(inBash(texts.map((text) => `printf '%s\\0' ${quote(text)}`))).toEqual(texts);
  expect(texts.map((text) => readShell(`x ${quote(text)}`).commands[0].argv)).toEqual(texts.map((text) => ["x", text]));
});

test("a project variable is one word, whatever it holds and however it is written", async () => {
  const forms = ["$P/a", "${P}/a", '"$P/a"', '"$P"/a', "${P:-.}/a"].map((form) =>
    quoteVariables(`printf '%s\\0' ${form}`, ["P"]),
  );
  for (const value of await fc.sample(awkwardText.filter(Boolean), { seed: 20261, numRuns: 40 })) {
    expect(inBash(forms, { P: value })).toEqual(forms.map(() => `${value}/a`));
  }
});

const HEADER_LIKE = fc.constantFrom(
  "text",
  "",
  "*** Add File: hidden",
  "*** Delete File: hidden",
  "*** End Patch",
  "@@",
);
const change = fc.record({
  file: fc.stringMatching(/^[a-d]( [a-d])?\.ts$/),
  operation: fc.constantFrom("Add", "Update", "Delete"),
  lines: fc.array(HEADER_LIKE, { minLength: 1, maxLength: 3 }),
});
const patchOf = (changes) => {
  const body = ({ operation, lines }) =>
    operation === "Delete" ? [] : [...(operation === "Update" ? ["@@"] : []), ...lines.map((line) => `+${line}`)];
  return [
    "*** Begin Patch",
    ...changes.flatMap((it) => [`*** ${it.operation} File: ${it.file}`, ...body(it)]),
    "*** End Patch",
  ];
};

test("a patch yields each file that it touches and no other, whatever its content imitates", () => {
  return holds(fc.array(change, { minLength: 1, maxLength: 5 }), fc.constantFrom("\n", "\r\n"), (changes, ending) => {
    const paths = readPatch(patchOf(changes).join(ending), "/w").map(({ path }) => path);
    expect(paths).toEqual([...new Set(changes.map(({ file }) => `/w/${file}`))]);
  });
});

test("a damaged patch is refused, or still yields every file whose header is intact", () => {
  return holds(fc.array(change, { minLength: 1, maxLength: 4 }), fc.nat(), awkwardText, (changes, at, inserted) => {
    const lines = patchOf(changes);
    lines.splice(at % lines.length, 0, inserted);
    let paths = [];
    try {
      paths = readPatch(lines.join("\n"), "/w").map(({ path }) => path);
    } catch (error) {
      return void expect(error).toBeInstanceOf(HookcageError);
    }
    expect(paths).toEqual(expect.arrayContaining(changes.map(({ file }) => `/w/${file}`)));
  });
});

test.each([
  ["Edit(build)", "/build/project/src/a.txt", false],
  ["Edit(build)", "/build/project/src/build/a.txt", true],
  ["Edit(/src)", "/build/project/src/a.txt", true],
  ["Edit(/src)", "/build/project/lib/src/a.txt", false],
  ["Edit(/src)", "/src/a.txt", false],
  ["Edit(//src/**)", "/src/a.txt", true],
  ["Edit(~/notes/*.md)", "/people/me/notes/a.md", true],
])("%s on %s: %p", (rule, file_path, covered) => {
  const view = { event: { hook_event_name: "PreToolUse", tool_input: { file_path } }, toolNames: ["Edit"] };
  expect(ruleAccepts(rule, view, { workspace: "/build/project", home: "/people/me" })).toBe(covered);
});
