// Whether a guard that raised no objection ever got its turn. Exit codes and the disk decide that, in any language.
// Error output only ties a missing program or module to this run, and then leads to a question, not to a verdict.

import { basename } from "node:path";
import { lstat, realPath } from "../../base/system/files.ts";
import type { EventContext } from "../config/context.ts";
import type { CommandHandler } from "../config/handler.ts";
import type { Run } from "../policy/describe-run.ts";
import type { CommandPrograms } from "../scripts/command-programs.ts";
import type { Places } from "../scripts/script-loads.ts";
import { ApprovedCheckouts } from "../trust/approved-checkouts.ts";
import { outsidePathEntries, STANDARD_PATH } from "../workspace/programs.ts";
import type { Job } from "./job.ts";

/** What a shell exits with for a program that it cannot execute or find. A plugin that does not load gives the first. */
const NOT_EXECUTED = [126, 127];

/** A failed import shows in nothing but the interpreter's message. These interpreters translate none. */
const FAILED_IMPORT =
  /No module named |Cannot find (module|package) |is not defined in ES module scope|Can't locate \S+ in @INC|cannot load such file/;
/** Inline code that imports something is often a test of whether it is there. */
const FROM_INLINE_CODE = /File "<string>"|\[eval\]/;

/** A shell goes on after a command that did not start, so `jq … | grep -q … && exit 2; exit 0` would pass every call. */
export function neverStarted(job: Job, { result, failedWith }: Run, context: EventContext): boolean {
  const { handler } = job.hook;
  const { exitCode, stderr } = result;
  if (NOT_EXECUTED.includes(exitCode ?? 0)) return true;
  if (handler.type !== "command" || stderr.bytes === 0) return false;

  const mayHaveFailed = exitCode !== 0 || (failedWith?.length !== 0 && !FROM_INLINE_CODE.test(stderr.text));
  if (mayHaveFailed && FAILED_IMPORT.test(stderr.text)) return true;
  const blamed = namesBlamedIn(stderr.text);
  if (blamed.length > 0 && failedWith?.some((code) => NOT_EXECUTED.includes(code))) return true;

  // sh starts no process for a missing program, and with no supervisor none is seen. So look at what the code runs.
  const { programs, scripts } = programsOf(handler, context);
  const PATH = job.hook.needsTrustedPath ? outsidePathEntries(context).join(":") : context.environment.PATH;
  const isUnusable = (name: string): boolean => name.includes("/") || !Bun.which(name, { PATH: PATH || STANDARD_PATH });
  if (programs.some((name) => blamed.includes(name) && isUnusable(name))) return true;
  const last = exitCode === 0 ? [] : commandPrograms().lastScriptsOf(handler, placesOf(context));
  const concerned = scripts.filter((path) => last.includes(path) || stderr.text.includes(basename(path)));
  return concerned.some((path) => isMissingScript(path, job, context));
}

/** Python and sh also exit with 2 when their script is missing, which must not pass for a block. */
export function endedOnMissingScript(job: Job, { result: { stderr } }: Run, context: EventContext): boolean {
  const { handler } = job.hook;
  // Such an interpreter has nothing else to say.
  if (handler.type !== "command" || !/^[^\n]*[/.][^\n]*\n?$/.test(stderr.text)) return false;
  return commandPrograms()
    .lastScriptsOf(handler, placesOf(context))
    .some((path) => stderr.text.includes(basename(path)) && isMissingScript(path, job, context));
}

/** In every language, a shell puts the name of what it could not run between colons. */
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

/** Loaded on demand, since it brings the shell parser. */
function commandPrograms(): typeof import("../scripts/command-programs.ts") {
  return require("../scripts/command-programs.ts");
}
