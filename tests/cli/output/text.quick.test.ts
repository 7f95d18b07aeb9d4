import { expect, test } from "bun:test";
import { closest, didYouMean } from "../../../lib/base/text/suggest.ts";
import { renderDiff } from "../../../lib/cli/output/diff.ts";
import { table, wrap } from "../../../lib/cli/output/layout.ts";

test("wrap() hangs later lines under the first, and keeps a long word whole unless exact", () => {
  const word = "x".repeat(30);
  expect(wrap(`see ${word} now`, { indent: "- ", width: 24 })).toBe(`- see\n  ${word}\n  now\n`);
  expect(wrap(word, { indent: "| ", hanging: "> ", width: 22, exact: true })).toBe(
    `| ${"x".repeat(20)}\n> ${"x".repeat(10)}\n`,
  );
});

test("table() aligns by display width and wraps the last column", () => {
  const rows = [
    ["日本", "one two three four five six"],
    ["a", "b"],
  ];
  expect(table(rows, { width: 26 })).toBe("日本  one two three four\n      five six\na     b\n");
});

test("closest() forgives case and swapped letters, and offers nothing far off", () => {
  expect(closest("pretooluse", ["PostToolUse", "PreToolUse"])).toBe("PreToolUse");
  expect(didYouMean("lsit", ["list", "trust"])).toBe(' Did you mean "list"?');
  expect(didYouMean("frobnicate", ["list", "trust"])).toBe("");
});

test("renderDiff() spells out controls, and is empty for equal texts", () => {
  const diff = Bun.stripANSI(renderDiff("a\nb\n", "a\nb\u001b[2K\r\n", { indent: "  ", width: 80 }));
  expect(diff).toBe("  @@ -1,2 +1,2 @@\n   a\n  -b\n  +b\\x1b[2K\\x0d\n");
  expect(renderDiff("a\n", "a\n")).toBe("");
});
