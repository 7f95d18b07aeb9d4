import { HookcageError, messageOf } from "../../base/errors.ts";
import { decodeText, JsoncError, parseJsonc } from "../../base/jsonc/parse.ts";
import { readRegularFile, realPath } from "../../base/system/files.ts";
import { choicesInForce } from "../../core/allowed/choices.ts";
import { error } from "../../core/config/diagnostic.ts";
import { HOOK_FILE_LIMIT } from "../../core/config/hook-file.ts";
import { ORGANISATION_FILE } from "../../core/config/organisation.ts";
import { DEFAULT_SETTINGS } from "../../core/config/settings.ts";
import { LOCAL_FILE, settingsOf } from "../../core/config/sources.ts";
import { PinReader } from "../../core/trust/pin-reader.ts";
import { locationsFor } from "../../core/workspace/locations.ts";
import type { OpenWorkspace } from "../common/workspace.ts";
import type { CheckContext } from "./check-context.ts";
import { checkText } from "./check-text.ts";
import type { Finding } from "./finding.ts";
import { formatAt, guessFormat, OWN_FORMAT } from "./formats.ts";
import { sourceFindings } from "./source-findings.ts";

export interface CheckedFile {
  readonly path: string;
  /** The format that the file was read in, such as `hookcage` or `claude`. */
  readonly format: string;
  /** In file order. */
  readonly findings: readonly Finding[];
}

/** Checks the file at an absolute `path`. It reads scripts and plugins, and runs nothing. */
export async function checkFile(
  path: string,
  { locations: here, sources }: OpenWorkspace,
  asOrganisations = false,
): Promise<CheckedFile> {
  const pack = sources.find((source) => (source.root || source.workspace) && source.path === path);
  if (pack) return { path, format: "pack", findings: sourceFindings(path, sources, here) };
  const isUserFile = realPath(path) === realPath(here.userFile) && !OWN_FORMAT.paths.test(path);
  const isOrganisations = asOrganisations || path === ORGANISATION_FILE;
  const place = isUserFile || isOrganisations ? { format: OWN_FORMAT, folder: here.home } : formatAt(path);
  const folder = place?.folder && realPath(place.folder);
  const inRepository = folder && (folder !== here.home || OWN_FORMAT.paths.test(path));
  let format = place?.format ?? OWN_FORMAT;
  try {
    const bytes = readRegularFile(path, HOOK_FILE_LIMIT)?.bytes;
    if (!bytes) throw new HookcageError(`${path} is a link to a file that does not exist`);
    const text = decodeText(path, bytes);
    const root = parseJsonc(path, text);
    if (!place) format = guessFormat(text, { path, root });
    const locations = inRepository ? { ...locationsFor(folder, process.env), workspace: folder } : here;
    const scope = isOrganisations ? "org" : inRepository ? "repo" : "user";
    const context: CheckContext = {
      path,
      format,
      settings: settingsOf(sources) ?? DEFAULT_SETTINGS,
      scripts: new Map(),
      pins: new PinReader(locations.workspace),
      choices: path.endsWith(LOCAL_FILE) ? choicesInForce(scope, locations) : {},
      scope,
      locations,
      placed: folder !== undefined,
    };
    // In managed mode hookcage runs the hooks in some of an agent's files, so hookcage's own fields work there.
    const isRunByUs = sources.some((source) => realPath(source.path) === realPath(path));
    const all = [...(await checkText(text, root, context)), ...sourceFindings(path, sources, here)].sort(
      (a, b) => a.line - b.line || a.column - b.column,
    );
    const findings = all
      .filter(({ code }) => !(code === "hookcage-only" && isRunByUs))
      // Report a missing program once, because installing it fixes every hook that uses it.
      .filter((it) => it.code !== "missing-program" || it === all.find(({ message }) => message === it.message));
    return { path, format: format.name, findings };
  } catch (failure) {
    return { path, format: format.name, findings: [{ path, ...failureFinding(failure) }] };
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
