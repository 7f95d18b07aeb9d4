/** Strings come first, so that a `#` or `//` inside one is no comment. Python's long strings are mostly prose. */
const STRING_OR_COMMENT =
  /("""|''')[\s\S]*?(?:\1|$(?![\s\S]))|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|(?<=^|[\s;])(?:(?:#(?!!)|\/\/).*|\/\*[\s*][\s\S]*?(?:\*\/|$(?![\s\S])))/gm;

/** Shell, Python, JavaScript or Ruby without its comments, so that no grant comes from an example in one. */
export function withoutComments(source: string): string {
  return source.replace(STRING_OR_COMMENT, (_, _quotes, string: string | undefined) => string ?? "");
}
