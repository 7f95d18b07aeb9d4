import { describe, expect, test } from "bun:test";
import { withoutComments, withoutStrings } from "../../../lib/base/shell/comments.ts";

/** What stands between « and » is a comment, and everything else must stay. */
const EXAMPLES = {
  shell: [
    "#!/bin/sh\n«# one»\na «# it's two»\nb;«#three»",
    'echo $# ${#a} ${a#b} ${a##*/} a#b \\# "a # b" \'a # b\' "\\" # c"',
    "ls //a /* b */ «# c»",
  ],
  python: [
    "«# one»\na = 7 // 2«#two»\nb = '#' + \"#\"",
    '«"""One.\n\nIt\'s # two\n"""»\na = 1',
    "def f():\n    «'''One'''»\n    return 1",
    '«# One,»\n«"""Two"""»\na = 1',
    '«r"""\\d\n"""»\na = 1',
    'a = """\n# text\n"""\nb = 1 «# one»',
    "a = f'''\ntext\n'''\nb = 1",
    'print(\n    """text""",\n    """more""",\n)',
  ],
  javascript: [
    "«// one»\na(); «// it's two»\nb(«/* three */»);",
    "«/**\n * One // two\n */»\na();",
    'a("http://b", \'/* c */\', "\\" // d"); this.#e = 4 / 2;',
    "a(`${b}/*.ts`, `\n// text\n`); «// one»\nc();",
    "a(/https?:\\/\\//, /b\\/*/); c();",
    "a(/`/); «// one»\nb(); «// two `c`»",
    "a(); «/* never closed\nb();»",
  ],
  other: ['«# one»\nputs "#{a} # b" «# two»', "«=begin\nit's one\n=end»\nputs 1", "«// one»\n$a = 1; «/* two */»"],
};

describe.each(Object.entries(EXAMPLES))("withoutComments() in %s", (language, examples) => {
  test.each(examples)("%j", (example) => {
    expect(withoutComments(example.replace(/[«»]/g, ""), language)).toBe(example.replace(/«[^»]*»/g, ""));
  });

  test.each([" ", "\n", '"', "'''\n", "`", "/*", '\\"', "=begin\n"])("gets through many of %j in time", (part) => {
    const start = performance.now();
    withoutComments(part.repeat(100_000), language);
    expect(performance.now() - start).toBeLessThan(2000);
  });
});

test.each([
  ['echo \'a &\' "b \\" &" &', 'echo "" "" &'],
  ["echo \"it's\" & echo 'b'", 'echo "" & echo ""'],
  ["echo it\\'s\nsleep 1 &\necho it\\'s", "echo it\\'s\nsleep 1 &\necho it\\'s"],
])("withoutStrings() turns %j into %j", (text, expected) => {
  expect(withoutStrings(text)).toBe(expected);
});
