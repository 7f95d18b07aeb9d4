import { dirname, join } from "node:path";
import { tryReadText } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import { isRecord } from "../../core/event/event.ts";
import type { Target } from "../../core/hosts/targets.ts";
import type { Entry } from "./entries.ts";

/** A setting with which a host runs none of the user's hooks. */
export interface Switch {
  readonly path: string;
  readonly setting: string;
}

/** The settings, the user's or the project's, that keep the host from calling hookcage. */
export function switchesOff({ name, projectFiles }: Target, userFile: string, workspace: string): Switch[] {
  const files = [...new Set([userFile, ...projectFiles.map((file) => join(workspace, file))])];
  const where = (paths: readonly string[], setting: string, isOff: (value: unknown) => boolean): Switch[] =>
    paths.filter((path) => isOff(settingIn(path, setting.split(".")))).map((path) => ({ path, setting }));

  switch (name) {
    case "claude":
    case "copilot":
      return where(files, "disableAllHooks", (value) => value === true);
    case "codex":
      return where(files.map(codexConfigBeside), "features.hooks", (value) => value === false);
    case "gemini":
      return [
        ...where(files, "hooksConfig.enabled", (value) => value === false),
        ...where(files, "hooksConfig.disabled", (value) => Array.isArray(value) && value.includes("hookcage")),
      ];
    default:
      return [];
  }
}

/** The entries that Codex will skip without a word, because the user has not approved them as they are now. */
export function unapprovedByCodex(hooksFile: string, entries: readonly Entry[]): Entry[] {
  const states = settingIn(codexConfigBeside(hooksFile), ["hooks", "state"]);
  return entries.filter(({ event, group, index, handler }) => {
    const event_name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const state = isRecord(states) ? states[`${hooksFile}:${event_name}:${group}:${index}`] : undefined;
    // Codex hashes the definition as JSON, with its defaults filled in and its keys in order.
    const { command, onFailure, timeout, type } = handler;
    const definition = JSON.stringify({ event_name, hooks: [{ async: false, command, onFailure, timeout, type }] });
    return !isRecord(state) || state.enabled === false || state.trusted_hash !== `sha256:${sha256(definition)}`;
  });
}

function codexConfigBeside(hooksFile: string): string {
  return join(dirname(hooksFile), "config.toml");
}

function settingIn(path: string, names: readonly string[]): unknown {
  try {
    const settings: unknown = (path.endsWith(".toml") ? Bun.TOML : Bun.JSONC).parse(tryReadText(path) ?? "");
    return names.reduce((value, name) => (isRecord(value) ? value[name] : undefined), settings);
  } catch {
    // What the host cannot read either sets nothing.
    return undefined;
  }
}
