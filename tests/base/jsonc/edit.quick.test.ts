import { afterAll, describe, expect, test } from "bun:test";
import { chmodSync, lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { appendValue, removeNodes, setValue } from "../../../lib/base/jsonc/edit.ts";
import { nodeAt, parseJsonc, valueAt } from "../../../lib/base/jsonc/parse.ts";
import { readSettingsFile, writeSettingsFile } from "../../../lib/base/jsonc/settings-file.ts";

describe("editing JSONC text", () => {
  test.each([
    ["", '{\n  "a": [1]\n}\n'],
    ["// mine", '// mine\n{\n  "a": [1]\n}\n'],
    ['{\r\n\t"b": 0, // why\r\n}', '{\r\n\t"b": 0, // why\r\n\t"a": [1],\r\n}'],
    ['{ "a": [0 /* zero */] }', '{ "a": [0, /* zero */ 1] }'],
    ['{ "a": [], "a": [0] }', '{ "a": [], "a": [0, 1] }'],
  ])("appendValue follows the layout of %j", (before, after) => {
    expect(appendValue(before, ["a"], 1)).toBe(after);
  });

  test.each(["{}", '{ "b": 0 }', '{\n    "b": 0 // why\n}\n', '{\r\n\t"b": 0,\r\n\t// end\r\n}'])(
    "removing what was set gives back %j",
    (text) => {
      const added = setValue(text, ["a", "x"], [1]);
      expect(removeNodes(added, [nodeAt(parseJsonc("a.json", added), ["a"])])).toBe(text);
    },
  );

  test("a value of another kind is never overwritten on the way", () => {
    expect(() => setValue('{ "a": 1 }', ["a", "b"], 2)).toThrow('"a" must be an object');
    expect(() => appendValue('{ "a": {} }', ["a"], 2)).toThrow('"a" must be a list');
  });

  test("any layout keeps its comments and its other items", () => {
    const gap = fc.constantFrom("", " ", "\n  ", "\r\n", " /* c, */ ", " // c,\n", "\n// c,\n  ");
    const item = fc.record({ before: gap, after: gap, removed: fc.boolean() });
    fc.assert(
      fc.property(fc.array(item, { minLength: 1, maxLength: 5 }), fc.boolean(), gap, (items, comma, end) => {
        const text = `[${items.map(({ before, after }, n) => before + n + after)}${comma ? "," : ""}${end}]`;
        const root = parseJsonc("", text);
        const nodes = items.flatMap(({ removed }, n) => (removed ? (nodeAt(root, [n]) ?? []) : []));
        const shorter = removeNodes(text, nodes);
        const edited = appendValue(shorter, [], 9);
        const tree = parseJsonc("", edited);
        expect(tree && valueAt(tree)).toEqual([...items.flatMap(({ removed }, n) => (removed ? [] : n)), 9]);
        expect(edited.split("c,").length).toBe(text.split("c,").length);
        if (!comma) expect(() => JSON.parse(shorter.replace(/\/\* c, \*\/|\/\/ c,/g, ""))).not.toThrow();
      }),
      { numRuns: 1000 },
    );
  });
});

describe("rewriting a settings file", () => {
  const folder = mkdtempSync(join(tmpdir(), "hookcage-edit-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  test("keeps the link, the mode and the byte order mark", () => {
    const [target, link] = [join(folder, "dotfile.json"), join(folder, "link.json")];
    writeFileSync(target, '\uFEFF{ "a": 1 }');
    chmodSync(target, 0o660);
    symlinkSync(target, link);
    const file = readSettingsFile(link);
    writeSettingsFile(file, setValue(file.text, ["a"], 2));
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
    expect(statSync(target).mode & 0o777).toBe(0o660);
    expect(readFileSync(target, "utf8")).toBe('\uFEFF{ "a": 2 }');
  });

  test("does not overwrite what another program wrote meanwhile", () => {
    const file = readSettingsFile(join(folder, "raced.json"));
    writeFileSync(file.path, "{}");
    expect(() => writeSettingsFile(file, '{ "a": 1 }')).toThrow("changed by another program");
    expect(readFileSync(file.path, "utf8")).toBe("{}");
  });

  test("names the place where a file is malformed", () => {
    writeFileSync(join(folder, "bad.json"), '{\n  "a" 1 }');
    expect(() => readSettingsFile(join(folder, "bad.json"))).toThrow("bad.json:2:7: expected a colon");
  });
});
