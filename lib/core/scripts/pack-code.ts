// Packs often reach their files by computed paths, as in `node "$ROOT/scripts/run.js" check.js`. So this goes by the
// names that their code mentions. The result only decides what a person is shown or told: an approval covers it all.

import { dirname, join } from "node:path";
import { withoutComments } from "../../base/shell/comments.ts";
import { languageByName, languageOfFile } from "../../base/shell/languages.ts";
import { lstat, realPath, tryReadText } from "../../base/system/files.ts";
import { ancestry, isWithin } from "../../base/system/paths.ts";
import type { CommandHandler } from "../config/handler.ts";
import { filesOfModule, importedModules } from "./python-modules.ts";

/** A word with a slash or an extension. */
const PATH_WORD = /[\w@.-]*[\w.](?:\/[\w@.-]+)+|[\w-][\w.-]*\.[a-z]{2,4}\b/g;
const ENDINGS = ["", ".js", ".cjs", ".mjs", ".ts"];
/** A larger file is a bundle, which holds its imports already. */
const LARGEST_FOLLOWED = 256 << 10;
const MOST_FILES = 200;

/** The files of its pack that a command mentions itself, as absolute paths. */
export function packFilesNamedBy({ pack, command, args = [] }: CommandHandler): string[] {
  const text = [command, ...args].join(" ");
  const files = pack ? filesMentionedIn(text, [pack.folder]) : [];
  // A wrapper is often given the name of a file beside it, as in `hooks/run session-start`.
  const words = [...new Set(text.match(/(?<=\s["']?)\w[\w.-]*(?=["']?(\s|$))/g))];
  const beside = files.flatMap((file) => words.map((word) => join(dirname(file), word)));
  return [...new Set([...files, ...beside.filter((path) => lstat(path)?.isFile())])];
}

/** Those files, followed by the ones that they mention in turn. */
export function packFilesUsedBy(handler: CommandHandler): string[] {
  const top = handler.pack?.folder ?? "";
  const found = new Set(packFilesNamedBy(handler));
  for (const path of found) {
    const text = tryReadText(path) ?? "";
    const isCode = languageByName(path) !== undefined || text.startsWith("#!");
    if (!isCode || text.length > LARGEST_FOLLOWED || found.size > MOST_FILES) continue;
    const language = languageOfFile(path, text);
    const code = withoutComments(text, language);
    const folders = [...ancestry(dirname(path))].filter((folder) => isWithin(folder, top));
    const modules = language === "python" ? importedModules(code) : [];
    const imported = modules.flatMap((module) => folders.flatMap((folder) => filesOfModule(module, folder)));
    for (const file of [...filesMentionedIn(code, folders), ...imported])
      if (isWithin(realPath(file), top)) found.add(file);
  }
  return [...found];
}

/** `folders` are where a path may start, ending with the pack's own. A word's first name may be a variable's. */
function filesMentionedIn(text: string, folders: readonly string[]): string[] {
  const top = folders.at(-1) ?? "";
  const words = [...new Set(text.match(PATH_WORD))].flatMap((word) => [word, word.replace(/^[^/.]*\//, "")]);
  const spellings = [...new Set(words)].flatMap((word) =>
    word.startsWith(".") ? ENDINGS.map((it) => word + it) : word,
  );
  const paths = new Set(spellings.flatMap((word) => folders.map((folder) => join(folder, word))));
  return [...paths].filter((path) => lstat(path)?.isFile() && isWithin(realPath(path), top));
}
