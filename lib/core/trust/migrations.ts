// Converts approvals of 0.1.0 and 0.2.0 to the current form as they are read. The stored files are not changed.

import { normalize } from "node:path";
import type { Node } from "jsonc-parser";
import * as v from "valibot";
import { isRecord } from "../../base/json.ts";
import type { Pack } from "../config/handler.ts";
import { PACK_ROOT } from "../config/handler.ts";
import { NO_HOOKS } from "../config/hook-file.ts";
import { PATH_WORD, withPacks } from "../config/pack.ts";
import { ManifestSchema, NO_HOOK_FOLDERS, pinKey } from "./manifest.ts";

const paths = v.array(v.string());

/** The fields of an earlier manifest that the migration reads. */
const EarlierManifestSchema = v.looseObject({
  pins: v.array(v.looseObject({ path: v.string() })),
  handlers: v.array(v.looseObject({ files: paths })),
  hookFolders: v.optional(v.unknown()),
});

/** Migrates a stored approval of any shape. What is not recognised is left as it is. */
export function migrateApproval(stored: unknown): unknown {
  if (!isRecord(stored)) return stored;
  const manifest = migrateManifest(stored.manifest);
  if (!Array.isArray(stored.packs) || !v.is(ManifestSchema, manifest)) return { ...stored, manifest };
  const packs = stored.packs.map((pack) => withPathsSpeltOut(pack));
  // A handler's pins are filed under its text, so a handler whose text has changed needs its new key.
  const [before, after] = Bun.deepEquals(packs, stored.packs) ? [[], []] : [pinKeysOf(stored.packs), pinKeysOf(packs)];
  const handlers = manifest.handlers.flatMap((pins) => [
    pins,
    ...after.filter((_, index) => before[index] === pins.key).map((key) => ({ ...pins, key })),
  ]);
  return { ...stored, packs, manifest: { ...manifest, handlers } };
}

/** The words in a pack's commands that 0.2.0 took for files of the pack, and that now mean what they say. */
export function redirectedWordsOf(pack: Pack): string[] {
  const words = new Set<string>();
  withPathsSpeltOut(pack, (word) => words.add(word));
  return [...words];
}

function pinKeysOf(packs: readonly Pack[]): string[] {
  return withPacks(NO_HOOKS, packs, { path: "/", scope: "pack" }).hooks.map(({ handler }) => pinKey(handler));
}

export function migrateManifest(stored: unknown): unknown {
  if (!v.is(EarlierManifestSchema, stored)) return stored;
  const claimed = new Set(stored.handlers.flatMap(({ files }) => files));
  const sourced = stored.pins.map(({ path }) => path).filter((path) => !claimed.has(path));
  return { sourced, ...stored, ...(!stored.hookFolders && { hookFolders: NO_HOOK_FOLDERS, isFromFirstRelease: true }) };
}

/**
 * In 0.2.0, any word of a pack's command that named a file of the pack meant that file. Commands now run as written, so
 * each such word in the approved text gets the prefix `${CLAUDE_PLUGIN_ROOT}/`, except a program starting with `./`.
 */
function withPathsSpeltOut(pack: Pack, onWord?: (word: string) => void): Pack {
  const spellOut = (text: string, isProgram: boolean): string =>
    text.replace(PATH_WORD, (word: string, _, offset: number) => {
      const meansTheSame = isProgram && offset === 0 && word.startsWith("./");
      if (meansTheSame || !pack.scripts.includes(word)) return word;
      onWord?.(word);
      return `\${${PACK_ROOT}}/${normalize(word)}`;
    });
  const files = pack.files.map(({ path, text }) => {
    const { parseJsonc }: typeof import("../../base/jsonc/parse.ts") = require("../../base/jsonc/parse.ts");
    const words = pack.scripts.length > 0 ? commandWordsIn(parseJsonc(path, text)) : [];
    const spelt = words.reduceRight((rest, [{ value, offset, length }, isProgram]) => {
      const changed = spellOut(value, isProgram);
      return changed === value ? rest : rest.slice(0, offset) + JSON.stringify(changed) + rest.slice(offset + length);
    }, text);
    return { path, text: spelt };
  });
  return { ...pack, files };
}

/** The strings under each `command` and `args`, in file order, each with whether it starts with the program. */
function commandWordsIn(node: Node | undefined): [word: Node, isProgram: boolean][] {
  const [key, value] = node?.type === "property" ? (node.children ?? []) : [];
  if (!value || (key?.value !== "command" && key?.value !== "args"))
    return node?.children?.flatMap(commandWordsIn) ?? [];
  const words = (value.children ?? [value]).filter(({ type }) => type === "string");
  return words.map((word, index) => [word, key.value === "command" && index === 0]);
}
