import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { HookcageError, messageOf, UsageError } from "../../base/errors.ts";
import { appendValue } from "../../base/jsonc/edit.ts";
import {
  readSettingsFile,
  requireWritable,
  type SettingsFile,
  writeSettingsFile,
} from "../../base/jsonc/settings-file.ts";
import { lstat, realPath } from "../../base/system/files.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import type { EventName } from "../../core/event/events.ts";
import { CASES_SCHEMA } from "../init/generated-files.ts";
import { type Change, createFile, type HookFolder, initialise } from "../init/hook-folder.ts";
import { CASE_FILE_SUFFIX } from "../test/case-schema.ts";
import { exampleFor, pluginSource } from "./examples.ts";

/**
 * Adds a plugin, its cases and an entry in the hook file for each event, setting the folder up first if need be.
 * @throws HookcageError, with nothing written, when a name is taken or the hook file cannot be edited.
 */
export async function addPlugin(folder: HookFolder, name: string, ...events: EventName[]): Promise<Change[]> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u.test(name)) {
    throw new UsageError(`"${name}" cannot name a plugin: use up to 64 letters, digits, - and _, as in no-publish.`);
  }
  const examples = events.map(exampleFor);
  const cases = examples.flatMap(({ event, cases: own }) =>
    own.map((it) => (events.length > 1 ? { ...it, name: `${event}: ${it.name}` } : it)),
  );
  const path = `${SCOPES[folder.scope].inRepository ? basename(folder.path) : "."}/${name}.ts`;
  const caseFile = { $schema: `./${CASES_SCHEMA}`, hook: path, cases };
  const files = new Map([
    [join(folder.path, `${name}.ts`), pluginSource(examples)],
    [join(folder.path, name + CASE_FILE_SUFFIX), `${JSON.stringify(caseFile, null, 2)}\n`],
  ]);
  const taken = [...files.keys()].find(lstat) ?? namesake(folder.path, `${name}.ts`);
  if (taken) throw new HookcageError(`${taken} already exists, so nothing was written. Choose another name.`);

  const withEntry = (file: SettingsFile): string => {
    const { hooks } = parseHookFile(file.text, { path: file.path, scope: folder.scope });
    const listed = hooks.filter(({ handler }) => handler.type === "plugin" && handler.path === path);
    return examples
      .filter(({ event }) => !listed.some((it) => it.event === event))
      .reduce(
        (text, { event, matcher }) =>
          appendValue(text, ["hooks", event], { matcher, hooks: [{ type: "plugin", path }] }),
        file.text,
      );
  };
  try {
    const before = readSettingsFile(folder.hookFile);
    requireWritable(before);
    withEntry(before);
  } catch (error) {
    throw new HookcageError(`Cannot add to the hook file: ${messageOf(error)}. Run: hookcage check`);
  }

  const setUp = (await initialise(folder)).filter(({ action }) => action !== "kept");
  const created: Change[] = [];
  try {
    for (const [target, text] of files) {
      createFile(target, text);
      created.push({ path: target, action: "created" });
    }
    const file = readSettingsFile(folder.hookFile);
    writeSettingsFile(file, withEntry(file));
  } catch (error) {
    for (const change of created) rmSync(change.path);
    throw error;
  }
  const isNew = setUp.some((change) => change.path === folder.hookFile);
  return [...setUp, ...created, ...(isNew ? [] : [{ path: folder.hookFile, action: "updated" } as const])];
}

/** Finds a file whose name differs only in case. Bun confuses such files when it resolves an import. */
function namesake(folder: string, name: string): string | undefined {
  const entries = lstat(realPath(folder))?.isDirectory() ? readdirSync(folder) : [];
  const found = entries.find((entry) => entry.toLowerCase() === name.toLowerCase());
  return found && join(folder, found);
}
