// A pack's hooks start in the project, so a relative path to one of its own files has to be pointed into the pack.

import { join, normalize } from "node:path";
import { isRecord } from "../../base/json.ts";
import { languageByName } from "../../base/shell/languages.ts";
import { quote } from "../../base/shell/quote.ts";
import { innermostEvaluatedText } from "../../base/shell/wrappers.ts";
import { lstat } from "../../base/system/files.ts";
import { wordsOfStep } from "./builtins.ts";
import { PACK_ROOT } from "./handler.ts";

const BETWEEN_WORDS = /[\s;&|()<>=`"'\\]+/;
const BETWEEN_QUOTES = /["'\n]+/;
/** A quote counts only where it opens a word: in `"$DIR/"a.sh` it does not. */
const WORD_START = /(?<=(?:^|[\s;&|(<>=`])(?:\\?["']){0,3})/;
const WORD_END = /(?=$|[\s;&|)<>`]|\\?["'])/;
const LONGEST_PATH = 1024;

/**
 * The words in a hook file that name a script in the pack's folder, or any file there spelt with `./`. This runs at
 * every event, so it parses neither the JSON nor the shell. A review refuses a script that it has missed.
 */
export function ownFilesNamedIn(hookFileText: string, folder: string): string[] {
  const text = hookFileText.replace(/\\(u[\da-fA-F]{4}|["\\/nrt])/g, (escaped) => JSON.parse(`"${escaped}"`) as string);
  const words = new Set([...text.split(BETWEEN_WORDS), ...text.split(BETWEEN_QUOTES)]);
  return [...words].filter((word) => {
    const needsNoMode = word.startsWith("./") || languageByName(word) !== undefined;
    if (!(needsNoMode || word.includes("/")) || word.length > LONGEST_PATH || /^\/|\.\.|\0/.test(word)) return false;
    const entry = lstat(join(folder, word));
    return entry?.isFile() === true && (needsNoMode || (entry.mode & 0o100) !== 0);
  });
}

/** Gives a function that puts the pack's folder, as a variable, before each of `ownFiles` in a text. */
export function pointerInto(ownFiles: readonly string[]): (text: string) => string {
  if (ownFiles.length === 0) return (text) => text;
  const longestFirst = ownFiles.toSorted((one, other) => other.length - one.length).map(RegExp.escape);
  const pattern = new RegExp(`${WORD_START.source}(?:${longestFirst.join("|")})${WORD_END.source}`, "g");
  return (text) => text.replace(pattern, (word) => `\${${PACK_ROOT}}/${normalize(word)}`);
}

/** The options of the built-in `run` with the whole path of each of the pack's files, as no shell fills one in. */
export function stepsInPack(options: unknown, pointIntoPack: (text: string) => string, folder: string): unknown {
  if (!isRecord(options) || !Array.isArray(options.commands)) return undefined;
  const commands = options.commands.map((step) => {
    const words = isRecord(step) ? wordsOfStep(step) : [];
    const shellText = innermostEvaluatedText(words);
    const placed = words.map((word) => {
      const pointed = pointIntoPack(word);
      if (word !== shellText) return pointed.replaceAll(`\${${PACK_ROOT}}`, () => folder);
      return pointed.includes(`\${${PACK_ROOT}}`) ? withPackRoot(pointed, folder) : word;
    });
    return Bun.deepEquals(placed, words) ? step : { ...step, command: placed };
  });
  return { ...options, commands };
}

/** Sets the variable in the text itself, so that whoever reads that can follow it into the pack. */
function withPackRoot(shellText: string, folder: string): string {
  const {
    quotePlaceholders,
  }: typeof import("../../base/shell/quote-variables.ts") = require("../../base/shell/quote-variables.ts");
  return `${PACK_ROOT}=${quote(folder)}; ${quotePlaceholders(shellText, [PACK_ROOT])}`;
}
