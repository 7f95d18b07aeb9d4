import { expect, test } from "bun:test";
import { assert, property, string } from "fast-check";
import { readShell } from "../../../lib/base/shell/commands.ts";
import { quote } from "../../../lib/base/shell/quote.ts";
import { quoteVariables } from "../../../lib/base/shell/quote-variables.ts";

test("quote() gives a word that a real shell reads back unchanged", () => {
  const texts = ["", "a b", "it's", '"$HOME"', "`a`", "*", "~", "a\nb", "\\", "{a,b}", "#", "A=b", "é"];
  const { stdout } = Bun.spawnSync(["/bin/sh", "-c", `printf '%s\\0' ${texts.map(quote).join(" ")}`], { env: {} });
  expect(stdout.toString().split("\0").slice(0, -1)).toEqual(texts);
});

test("readShell() undoes quote() for any text", () => {
  assert(
    property(string(), (text) => {
      expect(readShell(`a ${quote(text)}`).commands.map(({ argv }) => argv)).toEqual([["a", text]]);
    }),
  );
});

test.each([
  ["$DIR/a ${DIR}/b ${DIR:-.}/c", '"$DIR"/a "${DIR}"/b "${DIR:-.}"/c'],
  ["a \"$DIR\" '$DIR' $DIRS $OTHER", "a \"$DIR\" '$DIR' $DIRS $OTHER"],
  ['a "$(b $DIR)"', 'a "$(b "$DIR")"'],
  ["a <<EOF\n$DIR\nEOF", "a <<EOF\n$DIR\nEOF"],
])("quoteVariables() turns %j into %j", (command, expected) => {
  expect(quoteVariables(command, ["DIR"])).toBe(expected);
});
