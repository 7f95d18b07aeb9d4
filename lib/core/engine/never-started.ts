import { basename } from "node:path";
import { isRecord } from "../../base/json.ts";
import type { RunResult } from "../../base/process/result.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import type { Handler } from "../config/handler.ts";
import type { AgentEvent } from "../event/event.ts";
import type { Locations } from "../workspace/locations.ts";

/** Python and dash also exit 2 when their script is missing. Strict, because a guard's reason may quote the agent. */
const MISSING_SCRIPT =
  /^[\w./-]*(python[\d.]*: can't open file '[\w ./@+-]+': \[Errno 2\] No such file or directory|sh: 0: cannot open [\w./@+-]+: No such file)\n?$/;

export function exitsToBlock({ exitCode, stderr }: RunResult): boolean {
  return exitCode === 2 && !MISSING_SCRIPT.test(stderr.text);
}

/** What a shell exits with for a program that it cannot execute or find. A plugin that does not load gives the first. */
const NOT_EXECUTED = [126, 127];

/** An interpreter's words for a program that it could not load, and a shell's for a folder that it could not enter. */
const NOT_LOADED =
  /No module named |Cannot find (module|package) |is not defined in ES module scope|Can't locate \S+ in @INC|cannot load such file|: cd: (can't cd to |.*: No such file)/;

/** A shell goes on after these, so that a guard such as `jq … | grep -q … && exit 2; exit 0` would pass every call. */
const PROGRAM_MISSING = [
  /^[^:]+: (?:line )?\d+: ([^:]+): (?:(?:command )?not found$|cannot execute\b|[^:]+: bad interpreter)/,
  /^(?:[^:]+: (?:line )?\d+|(?:ba|da)?sh): (\.\/[\w-]+|[^:]+\.(?:sh|bash|py|[cm]?js|rb|pl)): (?:No such file or directory|Permission denied)$/,
  /^[\w/]*(?:env|timeout|xargs): ([^:]+): No such file or directory$/,
  /^[\w/.-]*python[\d.]*: can't open file '([^']+)'/,
  /^jq: (?:error: )?Could not open (\S+\.jq)/,
];
const MODULE_MISSING = /^(ModuleNotFoundError: |Error: Cannot find module )/;
/** Inline code that imports something is often a test of whether it is there. */
const IS_PROBE = /File "<string>"|\[eval\]/;
const LONGEST_LINE = 500;

/** Error output can hold the agent's text, so no pattern is tried on a long line. */
function shortLinesOf({ stderr }: RunResult): string[] {
  return stderr.text.split("\n").filter((line) => line !== "" && line.length <= LONGEST_LINE);
}

/** Whether a shell or an interpreter said that it could not start one of a hook's programs, however the hook then ended. */
export function missedProgram(result: RunResult, { tool_input: input }: AgentEvent): boolean {
  const lines = shortLinesOf(result);
  const missing = lines.flatMap((line) => PROGRAM_MISSING.flatMap((words) => words.exec(line)?.[1] ?? []));
  // A shell has the same words for a file that it cannot read, such as the one that the call is about to make.
  const editedName = isRecord(input) && typeof input.file_path === "string" ? basename(input.file_path) : undefined;
  if (missing.some((name) => basename(name) !== editedName)) return true;
  return lines.some((line) => MODULE_MISSING.test(line)) && !IS_PROBE.test(result.stderr.text);
}

/** Whether a hook that failed never got its turn, as opposed to crashing in its own code. */
export function neverStarted(result: RunResult, handler: Handler, { workspace, home }: Locations): boolean {
  const { exitCode, stderr } = result;
  if (NOT_EXECUTED.includes(exitCode ?? 0) || MISSING_SCRIPT.test(stderr.text)) return true;
  if (handler.type === "command" && shortLinesOf(result).some((line) => NOT_LOADED.test(line))) return true;
  if (handler.type !== "command" || !/no such file|not found|cannot find|can't open|could not open/i.test(stderr.text))
    return false;
  // Each interpreter has its own exit code and words for a missing script, so we look for the script instead.
  const { findScripts }: typeof import("../scripts/named-scripts.ts") = require("../scripts/named-scripts.ts");
  const { scripts } = findScripts(handler, { workspace, home, wanted: () => true, read: () => undefined });
  return [...scripts].some((path) => !lstat(realPath(path)) && stderr.text.includes(basename(path)));
}
