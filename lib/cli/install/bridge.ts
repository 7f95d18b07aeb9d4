// Puts the bridge into Claude Code's folder, and takes it out again.

import { mkdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { removeNodes, setValue } from "../../base/jsonc/edit.ts";
import { itemsOf, nodeAt, parseJsonc, valueAt } from "../../base/jsonc/parse.ts";
import { listFolder, lstat, tryReadText, writeAtomically } from "../../base/system/files.ts";
import { BRIDGE_ID, bridgeFolderIn } from "../../core/hosts/claude/bridge-place.ts";
import { BRIDGE_NAME } from "../../core/hosts/claude/extensions.ts";
import { fileOfClaude, PLUGIN_MANIFEST } from "../../core/hosts/claude/plugins.ts";
import type { UserLocations } from "../../core/workspace/locations.ts";
import { BRIDGE_SOURCE } from "./bridge-source.ts";
import { fixedVariables } from "./handlers.ts";

const DESCRIPTION = "Hands the hooks that you did not write to hookcage. To remove it, run: hookcage uninstall claude";

/** The list of the plugins that come before all others. Only the user's settings can set it. */
const FIRST_PLUGINS = "prependPlugins";

/** Each file's text, by its path in the bridge's folder. The file that makes Claude Code load the others comes last. */
function bridgeFiles(executable: string, user: UserLocations): [path: string, text: string][] {
  const installed = JSON.stringify({ executable, variables: fixedVariables(user) });
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return [
    ["hooks/register.ts", BRIDGE_SOURCE.replace('{ executable: "", variables: {} }', () => installed)],
    ["hooks/hooks.json", json({ modules: ["./register.ts"] })],
    [PLUGIN_MANIFEST, json({ name: BRIDGE_NAME, description: DESCRIPTION })],
  ];
}

export function isBridgeCurrent(userFolder: string, executable: string, user: UserLocations): boolean {
  const folder = bridgeFolderIn(userFolder);
  return bridgeFiles(executable, user).every(([path, text]) => tryReadText(join(folder, path)) === text);
}

/** @throws HookcageError if the folder holds something of the user's, such as a skill of the same name. */
export function requireRoomForBridge(userFolder: string): void {
  const folder = bridgeFolderIn(userFolder);
  if (lstat(folder) && !isOurs(folder))
    throw new HookcageError(`${folder} is not hookcage's, and its bridge needs that name. Rename the folder`);
}

export function writeBridge(userFolder: string, executable: string, user: UserLocations): void {
  for (const [name, text] of bridgeFiles(executable, user)) {
    const path = join(bridgeFolderIn(userFolder), name);
    mkdirSync(dirname(path), { recursive: true });
    if (tryReadText(path) !== text) writeAtomically(path, text, { mode: 0o644 });
  }
}

/** Whether there is a bridge, or the start of one, for `removeBridge` to remove. */
export function isBridgeThere(userFolder: string): boolean {
  return isOurs(bridgeFolderIn(userFolder));
}

export function removeBridge(userFolder: string): void {
  const folder = bridgeFolderIn(userFolder);
  if (!isOurs(folder)) return;
  rmSync(folder, { recursive: true });
  if (lstat(dirname(folder))?.isDirectory() && listFolder(dirname(folder)).length === 0) rmdirSync(dirname(folder));
}

/** Without a manifest, an `install` was cut short, and has left no more than `hooks` and an empty folder. */
function isOurs(folder: string): boolean {
  if (!lstat(folder)?.isDirectory()) return false;
  const manifest = join(folder, PLUGIN_MANIFEST);
  if (lstat(manifest)) return fileOfClaude(manifest).description === DESCRIPTION;
  return listFolder(folder).every(({ name }) => name === "hooks" || name === dirname(PLUGIN_MANIFEST));
}

/** Whether the text of the user's settings puts the bridge before every other plugin. */
export function hasBridgeFirst(path: string, text: string): boolean {
  return nodeAt(parseJsonc(path, text), [FIRST_PLUGINS, 0])?.value === BRIDGE_ID;
}

export function withBridgeFirst(path: string, text: string): string {
  if (hasBridgeFirst(path, text)) return text;
  const others = itemsOf(nodeAt(parseJsonc(path, text), [FIRST_PLUGINS])).map((node) => valueAt(node));
  return setValue(text, [FIRST_PLUGINS], [BRIDGE_ID, ...others.filter((name) => name !== BRIDGE_ID)]);
}

export function withoutBridge(path: string, text: string): string {
  const list = nodeAt(parseJsonc(path, text), [FIRST_PLUGINS]);
  const ours = itemsOf(list).filter(({ value }) => value === BRIDGE_ID);
  if (!list || ours.length === 0) return text;
  return removeNodes(text, ours.length === itemsOf(list).length ? [list] : ours);
}
