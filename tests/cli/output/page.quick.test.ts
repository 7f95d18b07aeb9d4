import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Page } from "../../../lib/cli/output/page.ts";
import { bold, pad } from "../../../lib/cli/output/text.ts";

/** What `use` prints on a page whose stream is not a terminal. */
function printed(use, width = 80) {
  let output = "";
  use(
    new Page({ stream: { isTTY: false, write() {}, on() {}, pipe() {} }, width, write: (lines) => (output += lines) }),
  );
  return output.replace(/\p{Cc}\[(1|2|22|3\d)m/gu, "");
}

const HOSTILE = "a\u001b[2K\r\u202eb";
const USES = {
  line: (page, text) => page.line([text, bold(text)], text, text),
  code: (page, text) => page.code(text, text, text),
  unwrapped: (page, text) => page.unwrapped(pad(text, 40)),
  paragraph: (page, text) => page.paragraph(text, text),
  heading: (page, text) => page.heading(text),
  quote: (page, text) => page.quote(text, text),
  quoteLines: (page, text) => page.quoteLines(text, `${text}\n\n\n\n\n${text}`),
  note: (page, text) => page.note(text, text),
  table: (page, text) => page.table([[text, text]], text),
  diff: (page, text) => page.diff(`${text}\n`, `${text}!\n`),
  exactDiff: (page, text) => page.exactDiff(`${text}\n`, `${text}!\n`, text),
};

test.each(Object.keys(USES))("Page.%s() escapes every string that it is given", (method) => {
  const output = printed((page) => USES[method](page, HOSTILE), 200);
  expect(output).toContain("a\\x1b[2K\\x0d\\u{202e}b");
  expect(output.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test("every method of Page that prints is tried above", () => {
  const methods = Object.getOwnPropertyNames(Page.prototype).sort();
  expect(methods.filter((name) => !Object.hasOwn(USES, name))).toEqual(["constructor", "shorten"]);
});

test("neither a line feed nor a long word lets text start a line", () => {
  expect(printed((page) => page.line("a\nTrusted"))).toBe("a\\nTrusted\n");
  expect(printed((page) => page.line("x".repeat(30), "- "), 22)).toBe(`- ${"x".repeat(20)}\n  ${"x".repeat(10)}\n`);
  expect(printed((page) => page.quote("", "x".repeat(30), 0), 22)).toBe(`│ ${"x".repeat(20)}\n↪ ${"x".repeat(10)}\n`);
});

test("Page.table() aligns by display width and wraps the last column", () => {
  const rows = [
    ["日本", "one two three four five six"],
    ["a", "b"],
  ];
  expect(printed((page) => page.table(rows), 26)).toBe("日本  one two three four\n      five six\na     b\n");
});

test("Page.diff() prints hunks, and nothing for equal texts", () => {
  expect(printed((page) => page.diff("a\nb\n", "a\nc\n"))).toBe("  @@ -1,2 +1,2 @@\n   a\n  -b\n  +c\n");
  expect(printed((page) => page.diff("a\n", "a\n"))).toBe("");
});

test.each([0, 2])("Page.diff() hides what may be a secret, and exactDiff() nothing (indent %i)", (indent) => {
  const http = { type: "http", url: "https://example.test", headers: { Authorization: "SECRET-1" } };
  const kept = { servers: { db: { args: ["--token", "SECRET-2"] } }, env: { KEY: "SECRET-3" } };
  const [before, after] = [kept, { ...kept, added: "new", hooks: [http, { env: ["NAME"] }] }].map(
    (settings) => `${JSON.stringify(settings, null, indent).slice(0, -1)}// "OLD": "SECRET-4"\n}\n`,
  );
  const diff = printed((page) => page.diff(before, after), 999);
  expect(diff).not.toContain("SECRET");
  for (const part of ['"KEY"', '"new"', http.url, '"NAME"']) expect(diff).toContain(part);
  expect(printed((page) => page.exactDiff(before, after), 999)).toMatch(/SECRET-3.*SECRET-1.*SECRET-4/s);
});

test("commands write around Page only what programs read", () => {
  const folder = join(import.meta.dir, "../../../lib/cli");
  const raw =
    /\b(print|printError|printReply|writeAll|writeSync|styleText)\b[(,]|\bconsole\.|\bstd(out|err)\.write|Bun\.std(out|err)/;
  const files = [...new Bun.Glob("**/*.ts").scanSync(folder)];
  const writers = files.filter((file) => raw.test(readFileSync(join(folder, file), "utf8")));
  expect(writers.sort()).toEqual([
    "completions/command.ts", // a script for the shell
    "doctor/trial.ts", // the source of a plugin that it runs
    "log/command.ts", // --json, as the lines are stored
    "output/page.ts",
    "replay/command.ts", // a line of progress, which holds only numbers
    "run/command.ts", // the agent's protocol
  ]);
});
