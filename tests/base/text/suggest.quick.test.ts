import { expect, test } from "bun:test";
import { closest, didYouMean } from "../../../lib/base/text/suggest.ts";

test("closest() forgives case and swapped letters, and offers nothing far off", () => {
  expect(closest("pretooluse", ["PostToolUse", "PreToolUse"])).toBe("PreToolUse");
  expect(didYouMean("lsit", ["list", "trust"])).toBe(' Did you mean "list"?');
  expect(didYouMean("frobnicate", ["list", "trust"])).toBe("");
});
