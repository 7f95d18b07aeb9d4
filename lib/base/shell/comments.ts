import type { Language } from "./languages.ts";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const HASH = String.raw`(?<=^|[\s;])#(?!!).*`;
const SLASHES = String.raw`(?<![:\\])//.*|(?<![\w*/])/\*[^]*?(?:\*/|(?![^]))`;
const LONG_STRING = `"""[^]*?(?:"""|(?![^]))|'''[^]*?(?:'''|(?![^]))`;
/** A triple-quoted string that starts a line of Python is a docstring, unless it continues the previous line. */
const DOCSTRING = String.raw`(?=r?["']{3})(?<=^[ \t]*)(?<!^[^#\n]*[([,\\]\s*)r?(?:${LONG_STRING})`;
const RUBY_BLOCK = String.raw`^=begin\b[^]*?(?:^=end\b.*|(?![^]))`;
const TEMPLATE = String.raw`\x60(?:\\[^]|[^\x60\\])*\x60`;
const REGULAR_EXPRESSION = String.raw`/(?<=[(=,:!&|?] */)(?:\\.|[^/\\\n])+/`;

const SYNTAX: Readonly<Record<Language, { comments: readonly string[]; strings: readonly string[] }>> = {
  shell: { comments: [HASH], strings: [STRING] },
  python: { comments: [DOCSTRING, "#.*"], strings: [LONG_STRING, STRING] },
  javascript: { comments: [SLASHES], strings: [STRING, TEMPLATE, REGULAR_EXPRESSION] },
  other: { comments: [RUBY_BLOCK, HASH, SLASHES], strings: [STRING] },
};

/** Code without its comments. Strings are matched too, so that a `#` or `//` inside one starts no comment. */
export function withoutComments(code: string, language: Language): string {
  const { comments, strings } = SYNTAX[language];
  const pattern = new RegExp(`${comments.join("|")}|(${strings.join("|")})`, "gm");
  return code.replace(pattern, (_, string: string | undefined) => string ?? "");
}

/** Shell text with each single-line quoted string replaced by `""`. */
export function withoutStrings(text: string): string {
  return text.replace(new RegExp(STRING, "g"), '""');
}
