import { basename, dirname, join, normalize, relative, resolve } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { isRecord } from "../../base/json.ts";
import { decodeText, nodeAt, parseJsonc, valueAt } from "../../base/jsonc/parse.ts";
import { isShell } from "../../base/shell/wrappers.ts";
import { lstat, readRegularFile, realPath } from "../../base/system/files.ts";
import { isWithin } from "../../base/system/paths.ts";
import { PLUGIN_MANIFEST } from "../hosts/claude/plugins.ts";
import { wordsOfStep } from "./builtins.ts";
import type { Handler, Pack, PackOfHook } from "./handler.ts";
import { PACK_ROOT } from "./handler.ts";
import type { HookFile, HookFileOrigin } from "./hook-file.ts";
import { HANDLER_LIMIT, HOOK_FILE_LIMIT } from "./hook-file.ts";
import { parseHookFile } from "./parse-hook-file.ts";

const MOST_FILES = 20;
/** The number of files that are always looked for: hooks.json, `PLUGIN_MANIFEST` and `PLUGIN_HOOKS`. */
const USUAL_FILES = 3;
const PLUGIN_HOOKS = "hooks/hooks.json";
/** A word that could be the path of a file in the pack. */
export const PATH_WORD = /(?<=^|[\s;&|("])(\.\/[\w./-]+|\w[\w./-]*\.(?:sh|py|rb|[cm]?[jt]s))(?=$|[\s;&|)"])/g;
const OWN_PROGRAM = /^\.\/[\w./-]+(?=$|[\s;&|])/;

/**
 * Reads the pack in `root`/`folder`. `undefined` when there are no hooks in it.
 * @throws HookcageError when one of its files cannot be read.
 */
export function readPack(name: string, root: string, folder: string): Pack | undefined {
  const top = join(root, folder);
  const seen = new Set<string>();
  const read = (path: string): Pack["files"] => {
    const real = realPath(resolve(top, path));
    if (!isWithin(real, top)) throw new HookcageError(`${resolve(top, path)} leads out of the pack ${name}`);
    const bytes = seen.has(real) ? undefined : readRegularFile(real, HOOK_FILE_LIMIT)?.bytes;
    seen.add(real);
    if (seen.size > MOST_FILES + USUAL_FILES)
      throw new HookcageError(`the pack ${name} names more than ${MOST_FILES} hook files`);
    return bytes ? [{ path: relative(top, real), text: decodeText(real, bytes) }] : [];
  };
  const own = read("hooks.json");
  const [manifest] = read(PLUGIN_MANIFEST);
  const isPlugin = manifest !== undefined || own.length === 0;
  const files = isPlugin ? pluginFiles(top, manifest, read) : own;
  const isOwnFile = (word: string): boolean => !word.includes("..") && lstat(join(top, word))?.isFile() === true;
  const scripts = isPlugin ? [] : [...new Set(own[0]?.text.match(PATH_WORD))].filter(isOwnFile);
  if (files.length > MOST_FILES) throw new HookcageError(`the pack ${name} names more than ${MOST_FILES} hook files`);
  return files.length > 0 ? { name, folder, files, isPlugin, scripts } : undefined;
}

/** A Claude Code plugin's hook files: the usual file, plus any that its manifest names or contains inline. */
function pluginFiles(
  top: string,
  manifest: Pack["files"][number] | undefined,
  read: (path: string) => Pack["files"],
): Pack["files"] {
  const node = manifest && nodeAt(parseJsonc(join(top, manifest.path), manifest.text), ["hooks"]);
  const usual = read(PLUGIN_HOOKS);
  const named = [...new Set([node && valueAt(node)].flat())].flatMap((entry) => {
    if (typeof entry === "string") return read(entry);
    const text = isRecord(entry) && JSON.stringify("hooks" in entry ? entry : { hooks: entry }, null, 2);
    return text ? [{ path: PLUGIN_MANIFEST, text }] : [];
  });
  return [...usual, ...named];
}

/**
 * Appends the packs' hooks to a file's own. A pack has no more powers than a repository.
 * @throws HookcageError when a pack's file cannot be parsed, or the total number of hooks is over the limit.
 */
export function withPacks(file: HookFile, packs: readonly Pack[], origin: HookFileOrigin): HookFile {
  const root = origin.root?.workspace ?? origin.workspace ?? dirname(dirname(origin.path));
  const parts = packs.flatMap((pack) =>
    pack.files.map(({ path: name, text }) => {
      const path = join(root, pack.folder, name);
      const { takenOver } = origin;
      const {
        hooks,
        problems,
        agentHandlers = [],
      } = parseHookFile(text, { path, scope: "pack", native: pack.isPlugin, takenOver });
      const mods = takenOver && !pack.isFrontmatter ? modsNamedIn(path, text) : [];
      const scripts = new Set(pack.scripts);
      const place = { name: pack.name, folder: join(root, pack.folder), data: origin.root?.data };
      const placed = hooks.map((hook) => ({ ...hook, handler: inPack(hook.handler, pack.folder, scripts, place) }));
      return { hooks: placed, problems: problems.map((problem) => ({ ...problem, path })), agentHandlers, mods };
    }),
  );
  const hooks = [file, ...parts].flatMap((part) => part.hooks);
  if (hooks.length > HANDLER_LIMIT)
    throw new HookcageError(`${origin.path} and its packs have more than ${HANDLER_LIMIT} handlers`);
  const [agentHandlers, mods] = [parts.flatMap((part) => part.agentHandlers), parts.flatMap((part) => part.mods)];
  const problems = [file, ...parts].flatMap((part) => part.problems);
  return { ...file, hooks, problems, ...(origin.takenOver && { agentHandlers, mods }) };
}

function modsNamedIn(path: string, text: string): string[] {
  const node = nodeAt(parseJsonc(path, text), ["modules"]);
  const names = [node && valueAt(node)].flat().filter((name) => typeof name === "string");
  return names.map((name) => realPath(resolve(dirname(path), name)));
}

/** Ties a handler to its pack. Commands run as written, except that a leading `./program` in the pack runs from it. */
function inPack(handler: Handler, folder: string, scripts: ReadonlySet<string>, pack: PackOfHook): Handler {
  const withOwnProgram = (text: string): string =>
    text.replace(OWN_PROGRAM, (word) => (scripts.has(word) ? `\${${PACK_ROOT}}/${normalize(word)}` : word));
  if (handler.type === "command") return { ...handler, command: withOwnProgram(handler.command), pack };
  const options = handler.name === "run" ? withPackFolder(handler.options, withOwnProgram, pack.folder) : undefined;
  return {
    ...handler,
    path: handler.path && join(folder, handler.path),
    pack: { ...pack, options, path: handler.path },
  };
}

/** The options of the built-in `run` with the pack's folder filled in, since no shell does that for a step. */
function withPackFolder(options: unknown, withOwnProgram: (text: string) => string, folder: string): unknown {
  if (!isRecord(options) || !Array.isArray(options.commands)) return undefined;
  const fill = (word: string, index: number, words: readonly string[]): string => {
    const isShellText = /^-[a-z]*c$/.test(words[index - 1] ?? "") && words.some((it) => isShell(basename(it)));
    if (isShellText) return word;
    return (index === 0 ? withOwnProgram(word) : word).replaceAll(`\${${PACK_ROOT}}`, () => folder);
  };
  const commands = options.commands.map((step) => {
    const words = isRecord(step) ? wordsOfStep(step) : [];
    const filled = words.map(fill);
    return Bun.deepEquals(filled, words) ? step : { ...step, command: filled };
  });
  return { ...options, commands };
}
