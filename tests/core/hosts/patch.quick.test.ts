import { expect, test } from "bun:test";
import { PATCH_FILE_LIMIT, readPatch } from "../../../lib/core/hosts/protocol/patch.ts";

const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n");
const touched = (text, options) => readPatch(text, "/p", options).map(({ operation, path }) => `${operation} ${path}`);

const EVERYTHING = patch(
  ...["*** Add File: new", "+a", "+"],
  ...["*** Update File: src/../old", "*** Move to: /moved", "@@ class A", " kept", "-b", "+c", "*** End of File"],
  "*** Delete File: gone",
);

test.each([
  ["as it is", EVERYTHING],
  ["with CRLF", EVERYTHING.replaceAll("\n", "\r\n")],
  ["in a here-document", `<<'EOF'\n${EVERYTHING}EOF\n`],
  ["with blanks around it and after its markers", `\n  ${EVERYTHING.replace(/^\*\*\*.*/gm, "$& \t")}\n`],
])("reads every kind of change %s", (_, text) => {
  expect(readPatch(text, "/p")).toEqual([
    { path: "/p/new", operation: "add", before: [], after: ["a", ""] },
    { path: "/p/old", operation: "delete", before: [], after: [] },
    { path: "/moved", operation: "update", before: ["kept", "b"], after: ["kept", "c"] },
    { path: "/p/gone", operation: "delete", before: [], after: [] },
  ]);
});

test("an indented header counts, except inside an update, where it is context", () => {
  expect(touched(patch("*** Add File: a", "+x", "  *** Delete File: b"))).toEqual(["add /p/a", "delete /p/b"]);
  expect(touched(patch("*** Update File: a", "+x", " *** Delete File: b"))).toEqual(["update /p/a"]);
});

test("a header in a file's content is content", () => {
  expect(touched(patch("*** Add File: a", "+*** Delete File: b"))).toEqual(["add /p/a"]);
});

test("names are trimmed as the host trims them", () => {
  expect(touched(patch("*** Delete File: a\u0085", "*** Delete File: b\uFEFF"))).toEqual([
    "delete /p/a",
    "delete /p/b\uFEFF",
  ]);
  expect(touched(patch("*** Delete File:  a"))).toEqual(["delete /p/ a"]);
  expect(touched(patch("*** Delete File:  a"), { trimsNames: true })).toEqual(["delete /p/a"]);
});

test("a file that is named twice comes once, with all of its lines", () => {
  const changes = readPatch(patch("*** Update File: a", "+1", "*** Update File: ./a", "+2"), "/p");
  expect(changes).toEqual([{ path: "/p/a", operation: "update", before: [], after: ["1", "2"] }]);
});

test.each([
  ["", "does not start"],
  ["*** Begin Patch\n*** Add File: a\n+x", "does not end"],
  [patch(), "names no file"],
  [patch("*** Copy File: a"), "neither a header"],
  [patch("*** Add File: a", "*** Move to: b"), "neither a header"],
  [patch("*** Delete File: a", "*** End Patch", "*** Delete File: b"), "neither a header"],
])("refuses %j", (text, cause) => {
  expect(() => readPatch(text, "/p")).toThrow(cause);
});

test("refuses more files than the limit", () => {
  const deletions = (length) => patch(...Array.from({ length }, (_, index) => `*** Delete File: ${index}`));
  expect(touched(deletions(PATCH_FILE_LIMIT))).toHaveLength(PATCH_FILE_LIMIT);
  expect(() => touched(deletions(PATCH_FILE_LIMIT + 1))).toThrow("more than 1000 files");
});
