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

const BRIDGE_PARTS = ["hooks/hooks.json", "hooks/register.ts"];

/** The list of the plugins that come before all others. Only the user's settings can set it. */
const FIRST_PLUGINS = "prependPlugins";

/** Each file's text, by its path in the bridge's folder. The manifest comes first, since it marks the folder as ours. */
function bridgeFiles(executable: string, user: UserLocations): [path: string, text: string][] {
  const installed = JSON.stringify({ executable, variables: fixedVariables(user) });
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return [
    [PLUGIN_MANIFEST, json({ name: BRIDGE_NAME, description: DESCRIPTION })],
    ["hooks/register.ts", BRIDGE_SOURCE.replace('{ executable: "", variables: {} }', () => installed)],
    ["hooks/hooks.json", json({ modules: ["./register.ts"] })],
  ];
}

export function isBridgeCurrent(userFolder: string, executable: string, user: UserLocations): boolean {
  const folder = bridgeFolderIn(userFolder);
  return bridgeFiles(executable, user).every(([path, text]) => tryReadText(join(folder, path)) === text);
}

/** @throws HookcageError if the folder holds something of the user's, such as a skill of the same name. */
export function requireRoomForBridge(userFolder: string): void {
  const folder = bridgeFolderIn(userFolder);
  if (
    lstat(join(folder, PLUGIN_MANIFEST))
      ? !isOurs(folder)
      : [...BRIDGE_PARTS, "SKILL.md"].some((name) => lstat(join(folder, name)))
  )
    throw new HookcageError(`${folder} is not hookcage's, and its bridge needs that name. Rename the folder`);
}

export function writeBridge(userFolder: string, executable: string, user: UserLocations): void {
  for (const [name, text] of bridgeFiles(executable, user)) {
    const path = join(bridgeFolderIn(userFolder), name);
    mkdirSync(dirname(path), { recursive: true });
    if (tryReadText(path) !== text) writeAtomically(path, text, { mode: 0o644 });
  }
}

/** Whether there is a bridge for `removeBridge` to remove. */
export function isBridgeThere(userFolder: string): boolean {
  return isOurs(bridgeFolderIn(userFolder));
}

export function removeBridge(userFolder: string): void {
  const folder = bridgeFolderIn(userFolder);
  if (!isOurs(folder)) return;
  // Claude Code may have put type declarations beside the manifest. Anything else is the user's.
  for (const name of [...BRIDGE_PARTS, dirname(PLUGIN_MANIFEST)])
    rmSync(join(folder, name), { recursive: true, force: true });
  for (const path of [join(folder, "hooks"), folder, dirname(folder)])
    if (lstat(path)?.isDirectory() && listFolder(path).length === 0) rmdirSync(path);
}

function isOurs(folder: string): boolean {
  return fileOfClaude(join(folder, PLUGIN_MANIFEST)).description === DESCRIPTION;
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
