import { HookcageError, messageOf } from "../../base/errors.ts";
import { decodeText, JsoncError, parseJsonc } from "../../base/jsonc/parse.ts";
import type { Environment } from "../../base/system/environment.ts";
import { readRegularFile, realPath } from "../../base/system/files.ts";
import { error } from "../../core/config/diagnostic.ts";
import { HOOK_FILE_LIMIT } from "../../core/config/hook-file.ts";
import { loadSource } from "../../core/config/sources.ts";
import { isManaged } from "../../core/hosts/claude/drop-in.ts";
import { type Locations, locate } from "../../core/workspace/locations.ts";
import { checkText } from "./check-text.ts";
import { DIALECTS, dialectAt, dialectOf } from "./dialects.ts";
import type { Finding } from "./finding.ts";
import { loadBuiltins } from "./plugins.ts";
import type { Subject } from "./subject.ts";

export interface CheckedFile {
  readonly path: string;
  /** Whose format it was read in, such as `hookcage` or `claude`. */
  readonly format: string;
  /** In file order. */
  readonly findings: readonly Finding[];
}

/** Checks the file at an absolute `path`. It reads scripts and plugins, and runs nothing. */
export async function checkFile(path: string, here: Locations, environment: Environment): Promise<CheckedFile> {
  const isUserFile = realPath(path) === realPath(here.userFile) && !DIALECTS.hookcage.paths.test(path);
  const place = isUserFile ? { dialect: DIALECTS.hookcage, folder: here.home } : dialectAt(path);
  const folder = place?.folder && realPath(place.folder);
  const inRepository = folder && (folder !== here.home || DIALECTS.hookcage.paths.test(path));
  let dialect = place?.dialect ?? DIALECTS.hookcage;
  try {
    const bytes = readRegularFile(path, HOOK_FILE_LIMIT)?.bytes;
    if (!bytes) throw new HookcageError(`${path} is a link to a file that does not exist`);
    const text = decodeText(path, bytes);
    const root = parseJsonc(path, text);
    if (!place) dialect = dialectOf(text, root);
    const subject: Subject = {
      path,
      dialect,
      environment,
      builtins: await loadBuiltins(),
      scripts: new Map(),
      scope: inRepository ? "repo" : "user",
      locations: inRepository ? { ...locate(folder, environment), workspace: folder } : here,
      placed: folder !== undefined,
    };
    const { settings } = loadSource({ path: here.userFile, scope: "user" }, here.userFile).file;
    const said = new Set<string>();
    const findings = checkText(text, root, subject, settings)
      .sort((a, b) => a.line - b.line || a.column - b.column)
      // In managed mode it is hookcage that runs the hooks in Claude Code's files.
      .filter(({ code }) => !(code === "hookcage-only" && dialect === DIALECTS.claude && isManaged()))
      // Installing a program fixes every hook that uses it.
      .filter(({ code, message }) => code !== "missing-program" || said.size < said.add(message).size)
      .map((diagnostic) => ({ path, ...diagnostic }));
    return { path, format: dialect.name, findings };
  } catch (failure) {
    return { path, format: dialect.name, findings: [{ path, ...failureFinding(failure) }] };
  }
}

function failureFinding(failure: unknown): Omit<Finding, "path"> {
  if (failure instanceof JsoncError) {
    const { position, code, reason, fix } = failure;
    return { ...position, ...error(code, reason, `${fix} Until then no hook in this file runs.`) };
  }
  const fix = "Make it a readable file within the limits. Until then no hook in it runs.";
  return { line: 1, column: 1, ...error("unreadable", messageOf(failure), fix) };
}
