// Detects a guard that raised no objection because it never started. Exit codes and the disk decide, in any locale.
// Error output only links a missing program or module to this run, and can lead only to a hold.

import { basename, resolve } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import type { EventContext } from "../config/context.ts";
import type { CommandHandler } from "../config/handler.ts";
import type { Run } from "../policy/describe-run.ts";
import type { CommandPrograms } from "../scripts/command-programs.ts";
import type { Places } from "../scripts/script-loads.ts";
import { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { outsidePathEntries, STANDARD_PATH } from "../workspace/programs.ts";
import type { Job } from "./job.ts";

/** A shell's exit codes for a program that it cannot execute or find. A plugin that fails to load also gives 126. */
const NOT_EXECUTED = [126, 127];

/** Only the interpreter's message reveals a failed import. These interpreters do not translate their messages. */
const FAILED_IMPORT =
  /^(ModuleNotFoundError: |\S*python\S*: No module named |[Ee]rror( \[\w+\])?: Cannot find (module|package) |ReferenceError: .* in ES module scope|Can't locate \S+ in @INC|\S+:\d+:in .*cannot load such file)/m;
/** Inline code often imports a module only to test whether it is installed. */
const FROM_INLINE_CODE = /File "<string>"|\[eval\]/;

/** Checks inner commands too: a shell goes on without jq, so `jq … | grep -q … && exit 2; exit 0` would pass. */
export function neverStarted(job: Job, { result, failedWith }: Run, context: EventContext): boolean {
  const { handler } = job.hook;
  const { exitCode, stderr } = result;
  if (NOT_EXECUTED.includes(exitCode ?? 0)) return true;
  if (handler.type !== "command" || stderr.bytes === 0) return false;

  const mayHaveFailed = exitCode !== 0 || (failedWith?.length !== 0 && !FROM_INLINE_CODE.test(stderr.text));
  if (mayHaveFailed && FAILED_IMPORT.test(stderr.text)) return true;
  const blamed = namesBlamedIn(stderr.text);
  if (blamed.length > 0 && failedWith?.some((code) => NOT_EXECUTED.includes(code))) return true;

  // sh starts no process for a missing program, and without a supervisor no exit code is seen. So read the code.
  const { programs, scripts, computed, folders } = programsOf(handler, context);
  const PATH = job.hook.needsTrustedPath ? outsidePathEntries(context).join(":") : context.environment.PATH;
  const isUnusable = (name: string): boolean => name.includes("/") || !Bun.which(name, { PATH: PATH || STANDARD_PATH });
  // A wrapper such as timeout gives its own name first, and puts the other in quotes.
  const ofWrappers = stderr.text.split("\n").filter((line) => programs.some((name) => line.startsWith(`${name}: `)));
  const names = [...blamed, ...ofWrappers.flatMap((line) => line.split(/['"‘’„“”«»]/).map((word) => word.trim()))];
  if (programs.some((name) => name !== "" && names.includes(name) && isUnusable(name))) return true;
  if (exitCode !== 0 && folders.some((path) => stderr.text.includes(basename(path)) && !lstat(path))) return true;
  if (scripts.some((path) => stderr.text.includes(basename(path)) && isMissingScript(path, job, context))) return true;
  const words = computed.length > 0 ? stderr.text.split(/[\s'":]+/) : [];
  return words.some(
    (word) =>
      computed.includes(basename(word)) && isMissingScript(resolve(context.locations.workspace, word), job, context),
  );
}

/** Python and sh exit with 2 when their script is missing, which must not be taken for a block. */
export function endedOnMissingScript(job: Job, { result: { stderr } }: Run, context: EventContext): boolean {
  const { handler } = job.hook;
  // An interpreter that lacks its script prints just one line, with the path.
  if (handler.type !== "command" || !/^[^\n]*[/.][^\n]*\n?$/.test(stderr.text)) return false;
  return commandPrograms()
    .soleScriptsOf(handler, placesOf(context))
    .some((path) => stderr.text.includes(basename(path)) && isMissingScript(path, job, context));
}

/** In every locale, a shell prints the name of what it could not run between colons. */
function namesBlamedIn(errors: string): string[] {
  return errors.split("\n").flatMap((line) =>
    line
      .split(/: |：/)
      .slice(1, -1)
      .map((part) => part.trim()),
  );
}

function isMissingScript(path: string, { hook, approval }: Job, { locations }: EventContext): boolean {
  const approved = approval && new ApprovedCheckouts(approval.code, hook, locations).at(path);
  return approved ? approved.sha256 === null && approved.target === null : !lstat(realPath(path));
}

function programsOf(handler: CommandHandler, context: EventContext): CommandPrograms {
  return commandPrograms().programsRunBy(handler, placesOf(context));
}

function placesOf({ locations }: EventContext): Places {
  return { workspace: locations.workspace, home: locations.home };
}

/** Loaded on demand, since it imports the shell parser. */
function commandPrograms(): typeof import("../scripts/command-programs.ts") {
  return require("../scripts/command-programs.ts");
}
