import { dirname, extname, relative, resolve } from "node:path";
import { STREAM_LIMIT } from "../../base/process/result.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { abbreviatePath, isWithin } from "../../base/system/paths.ts";
import type { Handler } from "../config/handler.ts";
import { isPrivate } from "../workspace/locations.ts";
import { isWritable, type Policy } from "./policy/policy.ts";
import type { SandboxRequest } from "./policy/request.ts";
import { SENSITIVE } from "./policy/sensitive-paths.ts";
import type { Permissions } from "./supervisor/permissions.ts";

const FILE_REFUSAL =
  /permission denied|read-only file system|no such file|not found|cannot find|can't open|cannot open|could not open|resource busy|\bE(ACCES|ROFS|NOENT|BUSY)\b/i;
const WRITE_WORDS = /read-only|EROFS|busy|creat|writ|mkdir|touch|remov|renam|move|temporary|\btee\b|unlink/i;
const NETWORK_REFUSAL =
  /network is unreachable|ENETUNREACH|EAI_AGAIN|\bENOTFOUND\b|could(n't| not) (resolve|connect)|failed to connect|name resolution|getaddrinfo|FailedToOpenSocket|unable to connect/i;
const METADATA_REFUSAL =
  /(chmod|chown|utime|permissions|ownership|setting times).*(not permitted)|EPERM.*(chmod|chown|utime)/i;
const MISSING_MODULE = /ModuleNotFoundError|Cannot find (module|package)/;
const ERROR_CODE = /^[A-Z_]+$/;
const MOST_HINTS = 3;
const LONGEST_LINE = 1024;

/**
 * Reads a hook's error output for things the sandbox refused, and says which grant would allow each. A path is named
 * only if the policy really withholds it.
 */
export function explainRefusals(
  stderr: string,
  policy: Policy,
  permissions: Permissions,
  request: SandboxRequest,
  isSupervised: boolean,
): string[] {
  const lines = stderr
    .slice(0, 2 * STREAM_LIMIT)
    .split("\n")
    .filter((line) => line.length < LONGEST_LINE);
  const mentions = (pattern: RegExp): boolean => lines.some((line) => pattern.test(line));
  const hints = new Set<string>();
  if (!policy.network && mentions(NETWORK_REFUSAL)) hints.add(`it has no network. ${adding({ network: true })}`);
  if (!isSupervised && (mentions(METADATA_REFUSAL) || mentions(/denied|read-only/i))) {
    hints.add("no supervisor can run here, so it gets less than its policy allows. Run: hookcage doctor");
  }
  // A guard that quotes the call it refuses is not asking for that path.
  const call = JSON.stringify(request.event.tool_input ?? "");
  const isQuoted = (word: string): boolean =>
    /^[~/]/.test(word) && call.includes(word) && !mentions(/\[Errno|: Permission denied$/);
  for (const line of lines.filter((text) => FILE_REFUSAL.test(text)).slice(0, 50)) {
    for (const word of pathsIn(line).filter((text) => !isQuoted(text))) {
      const hint = explainPath(resolve(policy.workspace, word), line, policy, permissions, request);
      const sensitive = SENSITIVE.test(relative(request.locations.home, resolve(policy.workspace, word)));
      if (hint) hints.add(sensitive ? `${hint} Think twice: that path holds credentials.` : hint);
    }
  }
  const [scripts] = policy.listable.map((path) => abbreviatePath(path, policy.workspace, request.locations.home));
  if (scripts && hints.size === 0 && mentions(MISSING_MODULE)) {
    hints.add(`it may read only its own scripts, not all of ${scripts}. ${adding({ read: [scripts] })}`);
  }
  return [...hints].slice(0, MOST_HINTS);
}

/** Programs put the path in quotes, between colons, or after a few words. The first field is the program's own name. */
function pathsIn(line: string): string[] {
  const quoted = [...line.matchAll(/(?<!\w)['"‘`]([^'"’`]+)['"’]/g)]
    .map(([, text = ""]) => text)
    .filter((text) => !ERROR_CODE.test(text));
  if (quoted.length > 0) return quoted.slice(-2).filter((text, index, all) => all.indexOf(text) === index);
  const fields = line.split(": ");
  const subject = fields[fields.findLastIndex((field) => FILE_REFUSAL.test(field)) - 1] ?? "";
  const path = /(?:^|\s)(\.{0,2}\/.*)$/.exec(subject)?.[1] ?? subject.split(" ").at(-1);
  return path && fields.length > 2 ? [path] : (line.match(/(?<=^|\s)\/[^\s:]+/g) ?? []).slice(-1);
}

function explainPath(
  spelt: string,
  line: string,
  policy: Policy,
  permissions: Permissions,
  request: SandboxRequest,
): string | undefined {
  const { locations } = request;
  const path = realPath(spelt);
  const access = permissions.accessTo(path);
  const exists = lstat(path) !== undefined;
  const denied = /denied|EACCES|read-only|EROFS|busy/i.test(line);
  const shown = abbreviatePath(path, policy.workspace, locations.home);
  // A shell's redirection says only "line 1: path: Permission denied", whichever way it pointed.
  const redirection = /: (line )?\d+: /.test(line);
  const writing =
    WRITE_WORDS.test(line.replace(spelt, "")) || (!exists && (denied || redirection)) || access !== "none";
  if (/^\/(proc|dev)\//.test(path) || /command not found/.test(line)) return undefined;

  if (access === "write") return undefined;
  if (access === "read" ? !denied : !exists && !writing) return undefined;
  if (isPrivate(path, locations)) return `${shown} is hookcage's own, and no grant opens it.`;
  if (isWithin(path, policy.workspace) && isWritable(policy.workspaceAccess)) {
    return `${shown} is a protected path. ${adding({ workspace: "full" })}`;
  }
  // Python and Node do not say which way they opened a file, and Landlock refuses both ways alike.
  const eitherWay = redirection || /PermissionError|EACCES/.test(line);
  if (!writing && !eitherWay) return `it may not read ${shown}. ${adding({ read: [shown] })}`;
  if (!writing) return `it may not open ${shown}. Add ${grant({ read: [shown] })} or ${grant({ write: [shown] })}.`;
  if (exists && /mkdir|create directory/.test(line)) {
    // mkdir -p names the first folder that it cannot see, and a grant of that would open far too much.
    const deeper = pathsBeneath(shown, request.handler)[0];
    return deeper
      ? `it may not write ${deeper}. ${adding({ write: [deeper] })}`
      : `it may not make folders in ${shown}. Give it a "write" grant for the one it needs.`;
  }
  if (!exists && redirection && extname(path) === "") {
    return `it may not write ${shown}. Create that file, then add ${grant({ write: [shown] })} to the hook.`;
  }
  const temporary = dirname(path) === "/tmp" ? " Or use $TMPDIR, which lasts for the session." : "";
  return `it may not write ${shown}. ${adding({ write: [shown] })}${temporary}`;
}

function pathsBeneath(folder: string, handler: Handler): string[] {
  const text = handler.type === "command" ? handler.command.replace(/\$\{?HOME\}?/g, "~").replaceAll('"', "") : "";
  return text.split(/[\s;&|)]+/).filter((word) => word.startsWith(`${folder}/`));
}

function grant(fields: object): string {
  return `"sandbox": ${JSON.stringify(fields, null, 1).replace(/\[\s+/g, "[").replace(/\s+\]/g, "]").replace(/\n\s*/g, " ")}`;
}

function adding(fields: object): string {
  return `To allow it, add ${grant(fields)} to the hook.`;
}
