import { basename } from "node:path";
import { type ShellCommand, shellCommands } from "hookcage";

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
  [/^(psql|pg:psql|pgcli|cockroach|usql|dropdb)$/, POSTGRES],
  [/^(mysql|mysqlsh|mariadb|mycli|mysqladmin|mariadb-admin|clickhouse(-client)?)$/, MYSQL],
  [/^(sqlite3?|litecli|duckdb)$/, SQLITE],
  [/^(sqlcmd|sqlplus|snowsql|cqlsh)$/, STANDARD],
];
/** Programs through which a database in a container or on another machine is usually reached. */
const CARRIERS = /^(docker|docker-compose|podman|nerdctl|kubectl|oc|ssh|heroku)$/;
const MOST_CARRIERS = 100;

/** In these statements, DROP and TRUNCATE are privileges or help topics. */
const ONLY_MENTIONS = /^ ?(grant|revoke|help) /;
/** Excludes dropping a column's default or a temporary table, which loses no data, and a column named "drop". */
const DROPS = /(?<![\w./-]|on commit )drop (?!(default|not null|identity|expression|from|as)\b)\w/;
/** Excludes TRUNCATE as a function, a trigger's event, a journal mode or a column's name. */
const TRUNCATES = /(?<![\w./-]|= ?)truncate (?!(on|or|from|as)\b)\w/;

/**
 * Whether a line gives DROP or TRUNCATE to a database client.
 * @throws when the line has too many remote commands to check.
 */
export function dropsData(commands: readonly ShellCommand[]): boolean {
  const suspects = commands.filter(({ argv, input = "" }) =>
    [...argv, input].some((text) => /drop|truncate/i.test(text)),
  );
  const carriers = suspects.filter(({ program }) => CARRIERS.test(program));
  if (carriers.length > MOST_CARRIERS) throw new Error("It starts too many remote commands. Run fewer at once.");
  return suspects.some(({ argv, input }) => destroys(clientCall(argv), input)) || carriers.some(carriesDestruction);
}

/** A carrier's last word, or its input, may be a line of its own: ssh host 'psql -c "..."' */
function carriesDestruction({ argv, input = "" }: ShellCommand): boolean {
  const inner = [argv.at(-1) ?? "", input].flatMap((line) => shellCommands(line));
  if (inner.some((command) => destroys(clientCall(command.argv), command.input))) return true;
  // The carrier's input goes to the first client in its line.
  const client = shellCommands(argv.at(-1) ?? "").find((command) => syntaxOf(clientCall(command.argv)[0] ?? ""));
  return client !== undefined && destroys(clientCall(client.argv), input);
}

/** A carrier's words from the client's name on. Any other command stays as it is. */
function clientCall(argv: readonly string[]): readonly string[] {
  return CARRIERS.test(basename(argv[0] ?? "")) ? argv.slice(Math.max(0, argv.findIndex(syntaxOf))) : argv;
}

function syntaxOf(word: string): readonly RegExp[] | undefined {
  return CLIENTS.find(([name]) => name.test(basename(word)))?.[1];
}

function destroys([name = "", ...words]: readonly string[], input = ""): boolean {
  const syntax = syntaxOf(name);
  if (!syntax || words.includes("--help") || words.includes("--version")) return false;
  if (basename(name) === "dropdb" || (name.endsWith("admin") && words.includes("drop"))) return true;
  return [input, ...words.map((word) => word.replace(/^(--[\w-]+=|-[a-zA-Z]*?[ceqQ])/, ""))]
    .flatMap((text) => statementsIn(text.toLowerCase(), syntax))
    .some((statement) => !ONLY_MENTIONS.test(statement) && (DROPS.test(statement) || TRUNCATES.test(statement)));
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
