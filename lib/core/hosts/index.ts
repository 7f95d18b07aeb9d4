import { entryOf } from "../../base/entry-of.ts";
import { UsageError } from "../../base/errors.ts";
import { claude } from "./claude/adapter.ts";
import { codex } from "./codex/adapter.ts";
import { copilot } from "./copilot/adapter.ts";
import { cursor } from "./cursor/adapter.ts";
import { droid } from "./droid/adapter.ts";
import { gemini } from "./gemini/adapter.ts";
import { opencode } from "./opencode/adapter.ts";
import { pi } from "./pi/adapter.ts";
import { plain } from "./plain/adapter.ts";
import type { Host } from "./protocol/host.ts";
import type { Profile } from "./protocol/profile.ts";
import { qwen } from "./qwen/adapter.ts";
import { salaam } from "./salaam/adapter.ts";
import { vscode } from "./vscode/adapter.ts";

/**
 * Every agent. Profiles are loaded on demand, since an event with no matching hook needs only the adapter.
 * If two agents claim a call or a path, the later one wins.
 */
export const AGENTS: readonly { readonly host: Host; load(): { readonly profile: Profile } }[] = [
  { host: claude, load: () => require("./claude/profile.ts") },
  { host: codex, load: () => require("./codex/profile.ts") },
  { host: gemini, load: () => require("./gemini/profile.ts") },
  { host: copilot, load: () => require("./copilot/profile.ts") },
  { host: droid, load: () => require("./droid/profile.ts") },
  { host: opencode, load: () => require("./opencode/profile.ts") },
  { host: pi, load: () => require("./pi/profile.ts") },
  { host: salaam, load: () => require("./salaam/profile.ts") },
  { host: cursor, load: () => require("./cursor/profile.ts") },
  { host: vscode, load: () => require("./vscode/profile.ts") },
  // After VS Code, which would claim Qwen's read_file.
  { host: qwen, load: () => require("./qwen/profile.ts") },
];

/** The hosts that `--host` takes, by name. */
export const NAMEABLE_HOSTS: Readonly<Record<string, Host>> = Object.fromEntries(
  AGENTS.flatMap(({ host }) => (host.guestOnly ? [] : [[host.name, host]])),
);

/** The folder in which a project keeps an agent's settings. */
export function dotFolderOf({ dotFolder, name }: Host): string {
  return dotFolder ?? `.${name}`;
}

/** Every variable in which a hook may expect the workspace's path. A hook gets the first two, and its own agent's. */
export const PROJECT_VARIABLES: readonly string[] = [
  "HOOKCAGE_PROJECT_DIR",
  ...AGENTS.flatMap(({ host }) => host.projectVariable ?? []),
];

/** The project variables that a hook gets only under one agent. */
export const HOST_PROJECT_VARIABLES: readonly string[] = AGENTS.flatMap(
  ({ host }) => (host !== claude && host.projectVariable) || [],
);

export function hostNamed(name: string | undefined): Host {
  if (name === undefined) return plain;
  const host = entryOf(NAMEABLE_HOSTS, name);
  if (!host) throw new UsageError(`Unknown host "${name}". Choose one of: ${Object.keys(NAMEABLE_HOSTS).join(", ")}`);
  return host;
}

/** The host that says what kind of session it is in. Only its help lists the options for that. */
export const HOST_WITH_SESSION_KINDS = salaam.name;
