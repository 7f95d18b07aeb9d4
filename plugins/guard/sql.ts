import { basename } from "node:path";
import type { ShellCommand } from "hookcage";

const CLIENT =
  /^(psql|pgcli|mysql|mariadb|mycli|mysqladmin|sqlite3?|litecli|duckdb|sqlcmd|sqlplus|snowsql|usql|cqlsh|cockroach|clickhouse(-client)?|dropdb)$/;
/** Programs through which a database in a container or on another machine is usually reached. */
const CARRIERS = new Set(["docker", "docker-compose", "podman", "kubectl", "ssh"]);

const STRINGS_AND_COMMENTS = /'[^']*'|"[^"]*"|--\s.*|\/\*[\s\S]*?(\*\/|$)/g;
/** Dropping a column's default or its NOT NULL loses no data, and TRUNCATE is also a function and a privilege. */
const DESTROYS = /(?<![\w./-])drop\s+(?!\s|(default|not\s+null)\b)|(^|;|\bbegin\b)\s*truncate\s+(?![\s(])/i;

/** Whether a command gives DROP or TRUNCATE to a database client. */
export function dropsData(command: ShellCommand): boolean {
  const { program, argv, input } = command;
  if (!CARRIERS.has(program)) return CLIENT.test(program) && destroys(argv, input);
  // The command may also be one argument, as in: ssh host 'psql -c "..."'
  const inner = argv.at(-1)?.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? [];
  return [argv, inner.map((word) => word.replace(/^["']|["']$/g, ""))].some((words) => {
    const client = words.findIndex((word) => CLIENT.test(basename(word)));
    return client >= 0 && destroys(words.slice(client), input);
  });
}

function destroys([name = "", ...words]: readonly string[], input = ""): boolean {
  if (words.includes("--help") || words.includes("--version")) return false;
  if (basename(name) === "dropdb" || (basename(name) === "mysqladmin" && words.includes("drop"))) return true;
  const texts = [input, ...words.map((word) => word.replace(/^(--[\w-]+=|-[a-zA-Z])/, ""))];
  return texts.some((text) =>
    DESTROYS.test(text.replace(STRINGS_AND_COMMENTS, (found) => (/^['"]/.test(found) ? " _ " : " "))),
  );
}
