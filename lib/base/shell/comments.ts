import type { Language } from "./languages.ts";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const HASH = String.raw`(?<=^|[\s;])#(?!!).*`;
const SLASHES = String.raw`(?<![:\\])//.*|(?<![\w*/])/\*[^]*?(?:\*/|(?![^]))`;
/** A long string that starts a line of Python is documentation. */
const DOCSTRING = String.raw`(?<=^[ \t]*)(?:"""[^]*?(?:"""|(?![^]))|'''[^]*?(?:'''|(?![^])))`;

const COMMENTS: Readonly<Record<Language, readonly string[]>> = {
  shell: [HASH],
  python: [DOCSTRING, "#.*"],
  javascript: [SLASHES],
  other: [DOCSTRING, HASH, SLASHES],
};

/** Code without its comments. Strings are matched too, so that a `#` or `//` inside one starts no comment. */
export function withoutComments(code: string, language: Language): string {
  const pattern = new RegExp(`${COMMENTS[language].join("|")}|(${STRING})`, "gm");
  return code.replace(pattern, (_, string: string | undefined) => string ?? "");
}

/** Shell text in which every quoted string on one line is empty. */
export function withoutStrings(text: string): string {
  return text.replace(new RegExp(STRING, "g"), '""');
}
