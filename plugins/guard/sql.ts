import type { ShellCommand } from "hookcage";

/** Patterns for the parts of SQL that are not code, such as strings and comments. Each also matches if unclosed. */
const STANDARD = [/'[^']*('|$)/, /"[^"]*("|$)/, /--[^\n]*/, /\/\*[\s\S]*?(\*\/|$)/];
const POSTGRES = [/\be'[^'\\]*(\\[\s\S][^'\\]*)*('|$)/, ...STANDARD, /\\[^\n\\]*(\\\\)?/];
const SQLITE = [...STANDARD, /`[^`]*(`|$)/, /(?<=^|\n)[.#][^\n]*/];
/** In MySQL a backslash escapes a quote, `#` starts a comment, and a comment that starts with `!` is run. */
const MYSQL = [
  /'[^'\\]*(\\[\s\S][^'\\]*)*('|$)/,
  /"[^"\\]*(\\[\s\S][^"\\]*)*("|$)/,
  /`[^`]*(`|$)/,
  /(--(?!\S)|#)[^\n]*/,
  /\/\*!\d*|\/\*[\s\S]*?(\*\/|$)/,
  /\\[a-z]/,
];

const CLIENTS: readonly (readonly [name: RegExp, notCode: readonly RegExp[]])[] = [
  [/^(psql|pgcli|cockroach|usql)$/, POSTGRES],
  [/^(mysql|mysqlsh|mariadb|mycli|clickhouse(-client)?)$/, MYSQL],
  [/^(sqlite3?|litecli|duckdb)$/, SQLITE],
  [/^(sqlcmd|sqlplus|snowsql|cqlsh)$/, STANDARD],
];

/** In these statements, DROP and TRUNCATE are privileges or help topics. */
const ONLY_MENTIONS = /^ ?(grant|revoke|help) /;
/** Excludes dropping a column's default or a temporary table, which loses no data, and a column named "drop". */
const DROPS = /(?<![\w./-]|on commit )drop (?!(default|not null|identity|expression|from|as)\b)\w/;
/** Excludes TRUNCATE as a function, a trigger's event, a journal mode or a column's name. */
const TRUNCATES = /(?<![\w./-]|= ?)truncate (?!(on|or|from|as)\b)\w/;
/** A DELETE with no condition. */
const DELETES_ALL = /^ ?delete from [\w. ]+$/;

/** Whether a command gives DROP or TRUNCATE to a database client. */
export function dropsData(command: ShellCommand): boolean {
  return statementsGiven(command).some((it) => !ONLY_MENTIONS.test(it) && (DROPS.test(it) || TRUNCATES.test(it)));
}

export function deletesAllRows(command: ShellCommand): boolean {
  return statementsGiven(command).some((it) => DELETES_ALL.test(it) && !/ (where|limit) /.test(it));
}

function statementsGiven({ program, argv, input = "" }: ShellCommand): string[] {
  const name = program === "heroku" && argv.includes("pg:psql") ? "psql" : program;
  const syntax = CLIENTS.find(([client]) => client.test(name))?.[1];
  if (!syntax || argv.some((word) => /^(--help|--version|:memory:)$/.test(word))) return [];
  return [input, ...argv.slice(1).map((word) => word.replace(/^(--[\w-]+=|-[a-zA-Z]*?[ceqQ])/, ""))]
    .filter((text) => /drop|truncate|delete/i.test(text))
    .flatMap((text) => statementsIn(text.toLowerCase(), syntax));
}

/** Each statement on one line, without comments or the client's own commands, and with `_` for whatever is quoted. */
function statementsIn(text: string, notCode: readonly RegExp[]): string[] {
  // SQL that builds SQL runs its strings.
  const runsStrings = /\\gexec|\bexecute\b/.test(text);
  const code = text.replace(new RegExp(notCode.map(({ source }) => source).join("|"), "g"), (found) => {
    if (!/^(e?'|["`])/.test(found)) return found.startsWith("\\") ? ";" : " ";
    return runsStrings && /^'\s*(drop|truncate)\s/.test(found) ? `;${found.slice(1)} _ ` : " _ ";
  });
  return code.split(/;|^go$/m).map((statement) => statement.replace(/\s+/g, " ").replaceAll("'", ""));
}
