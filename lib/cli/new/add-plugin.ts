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
import { CASES_SCHEMA, type Change, createFile, type HookFolder, initialise } from "../init/hook-folder.ts";
import { CASE_FILE_SUFFIX } from "../test/case-schema.ts";
import { exampleFor } from "./examples.ts";

/**
 * Adds a plugin, its cases and its entry in the hook file, setting the folder up first if need be.
 * @throws HookcageError, with nothing written, when a name is taken or the hook file cannot be edited.
 */
export async function addPlugin(folder: HookFolder, name: string, event: EventName): Promise<Change[]> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u.test(name)) {
    throw new UsageError(`"${name}" cannot name a plugin: use up to 64 letters, digits, - and _, as in no-publish.`);
  }
  const { matcher, source, cases } = exampleFor(event);
  const path = `${SCOPES[folder.scope].inRepository ? basename(folder.path) : "."}/${name}.ts`;
  const caseFile = { $schema: `./${CASES_SCHEMA}`, hook: path, cases };
  const files = new Map([
    [join(folder.path, `${name}.ts`), source],
    [join(folder.path, name + CASE_FILE_SUFFIX), `${JSON.stringify(caseFile, null, 2)}\n`],
  ]);
  const taken = [...files.keys()].find(lstat) ?? namesake(folder.path, `${name}.ts`);
  if (taken) throw new HookcageError(`${taken} already exists, so nothing was written. Choose another name.`);

  const withEntry = (file: SettingsFile): string => {
    const { hooks } = parseHookFile(file.text, { path: file.path, scope: folder.scope });
    const listed = hooks.some((it) => it.event === event && it.handler.type === "plugin" && it.handler.path === path);
    if (listed) return file.text;
    return appendValue(file.text, ["hooks", event], { matcher, hooks: [{ type: "plugin", path }] });
  };
  try {
    const before = readSettingsFile(folder.hookFile);
    requireWritable(before);
    withEntry(before);
  } catch (error) {
    throw new HookcageError(`Cannot add to the hook file: ${messageOf(error)}. Run: hookcage check`);
  }

  const setUp = (await initialise(folder)).filter(({ action }) => action === "created");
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
