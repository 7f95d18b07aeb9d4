import { resolve } from "node:path";
import { HookcageError } from "../../../base/errors.ts";

export const PATCH_FILE_LIMIT = 1000;

/** What a patch does to one file. A move deletes one file and updates another. */
export interface FileChange {
  /** Absolute and normalised. */
  readonly path: string;
  readonly operation: "add" | "update" | "delete";
  /** The lines that the patch expects to find, context included. */
  readonly before: readonly string[];
  /** The lines that replace `before`. */
  readonly after: readonly string[];
}

export interface PatchOptions {
  /** Codex keeps the spaces that start a file's name. Copilot does not. */
  readonly trimsNames?: boolean;
}

interface Section extends FileChange {
  readonly before: string[];
  readonly after: string[];
}

const HEADERS = [
  ["*** Add File: ", "add"],
  ["*** Update File: ", "update"],
  ["*** Delete File: ", "delete"],
] as const;
const MOVE = "*** Move to: ";
const MARKER = /^(\*\*\* (End of File$|Environment ID:)|@@( |$))/;

/**
 * Lists the files that an `apply_patch` text touches, each once, with paths resolved against `cwd`.
 * @throws HookcageError for any unrecognised line, since that line might name a file.
 */
export function readPatch(text: string, cwd: string, { trimsNames }: PatchOptions = {}): FileChange[] {
  const files = new Map<string, Section>();
  const open = (name: string, operation: FileChange["operation"]): Section => {
    const path = resolve(cwd, trimsNames ? trim(name) : name);
    const earlier = files.get(path);
    const section = { path, operation, before: earlier?.before ?? [], after: earlier?.after ?? [] };
    if (files.set(path, section).size > PATCH_FILE_LIMIT) refuse(`it touches more than ${PATCH_FILE_LIMIT} files`);
    return section;
  };

  let section: Section | undefined;
  for (const line of bodyOf(text)) {
    // Inside an update, a leading space marks a line of context, even one that reads like a header.
    const marker = section?.operation === "update" ? trimEnd(line) : trim(line);
    const header = HEADERS.find(([prefix]) => marker.startsWith(prefix));
    if (header) section = open(marker.slice(header[0].length), header[1]);
    else if (section?.operation === "update" && marker.startsWith(MOVE)) {
      open(section.path, "delete");
      section = open(marker.slice(MOVE.length), "update");
    } else if (section && section.operation !== "delete" && line.startsWith("+")) section.after.push(line.slice(1));
    else if (section?.operation === "update" && line.startsWith("-")) section.before.push(line.slice(1));
    else if (section?.operation === "update" && (line === "" || line.startsWith(" "))) {
      section.before.push(line.slice(1));
      section.after.push(line.slice(1));
    } else if (marker !== "" && !MARKER.test(marker)) refuse("a line is neither a header nor part of a change");
  }
  if (files.size === 0) refuse("it names no file");
  return [...files.values()];
}

/** The lines between the opening and the closing marker. Some models wrap the whole in a here-document. */
function bodyOf(text: string): string[] {
  const all = trim(text).split(/\r?\n/);
  const wrapped = /^<<(['"]?)EOF\1$/.test(all[0] ?? "") && all.at(-1)?.endsWith("EOF");
  const lines = wrapped ? all.slice(1, -1) : all;
  if (trim(lines[0] ?? "") !== "*** Begin Patch") refuse('it does not start with "*** Begin Patch"');
  if (trim(lines.at(-1) ?? "") !== "*** End Patch") refuse('it does not end with "*** End Patch"');
  return lines.slice(1, -1);
}

// Trims as Rust, and so Codex, does. JavaScript's trim differs at U+0085 and U+FEFF, and could name another file.
function trimEnd(text: string): string {
  let end = text.length;
  while (/\p{White_Space}/u.test(text[end - 1] ?? "")) end--;
  return text.slice(0, end);
}

function trim(text: string): string {
  return trimEnd(text).replace(/^\p{White_Space}+/u, "");
}

function refuse(cause: string): never {
  throw new HookcageError(`the patch cannot be checked, as ${cause}`);
}
