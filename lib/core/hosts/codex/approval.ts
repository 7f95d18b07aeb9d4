import { dirname, join } from "node:path";
import { isRecord } from "../../../base/json.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import type { PlacedHandler } from "../protocol/registration-rules.ts";
import { settingIn } from "../protocol/switch.ts";

/** The handlers whose current definition the user has not approved in Codex. */
export function unapproved(hooksFile: string, handlers: readonly PlacedHandler[]): PlacedHandler[] {
  const states = settingIn(join(dirname(hooksFile), "config.toml"), "hooks.state");
  return handlers.filter(({ event, group, index, handler }) => {
    const event_name = event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const state = isRecord(states) ? states[`${hooksFile}:${event_name}:${group}:${index}`] : undefined;
    // Codex hashes the definition as JSON, with its defaults filled in and its keys in order.
    const { command, onFailure, timeout, type } = handler;
    const definition = JSON.stringify({ event_name, hooks: [{ async: false, command, onFailure, timeout, type }] });
    return !isRecord(state) || state.enabled === false || state.trusted_hash !== `sha256:${sha256(definition)}`;
  });
}
