import { decodeText, parseJsonc, stripComments, valueAt } from "../../base/jsonc/parse.ts";
import { claude } from "../hosts/claude/adapter.ts";
import { fallbackGate } from "../hosts/fallback.ts";
import { eventsIn } from "../hosts/hooks-block.ts";
import { type HookFileOrigin, NO_HOOKS } from "./hook-file.ts";
import { parseHookFile } from "./parse-hook-file.ts";
import type { SourceContent } from "./source.ts";

/** @throws JsoncError when the file as a whole cannot be understood. */
export function sourceContent(bytes: Uint8Array, origin: HookFileOrigin): SourceContent {
  const written = decodeText(origin.path, bytes);
  const text = origin.runsFallbacks ? withoutGates(origin.path, written) : written;
  const file = parseHookFile(text, origin);
  if (!origin.native) return { file, text };
  const hasNone = file.hooks.length === 0 && file.problems.length === 0 && !file.agentHandlers;
  const hooksText = hasNone ? null : nativeHooksText(origin.path, text);
  return { file: hooksText === null ? NO_HOOKS : file, text: hooksText };
}

/** Strips the gates from fallbacks. Only Claude Code's gates occur, as no other agent's settings are read as hooks. */
function withoutGates(path: string, text: string): string {
  const gates = eventsIn({ path, root: parseJsonc(path, text) }).map(({ name }) =>
    JSON.stringify(fallbackGate(claude, name)).slice(1, -1),
  );
  return gates.reduce((rest, gate) => rest.replaceAll(gate, ""), text);
}

/** Only the `hooks` of an agent's settings, so that an approval survives the agent's edits to its permissions. */
function nativeHooksText(path: string, text: string): string | null {
  const events = eventsIn({ path, root: parseJsonc(path, text) });
  if (events.length === 0) return null;
  const lines = events.map(({ name, value }) => `${JSON.stringify(name)}: ${JSON.stringify(valueAt(value), null, 2)}`);
  return `{ "hooks": {\n${lines.join(",\n")}\n} }\n`;
}

/** Whether an unparsable file contains `"required": true`. Any depth counts, since a typo can change the nesting. */
export function seemsRequired(bytes: Buffer): boolean {
  return /"required"\s{0,9}:\s{0,9}true/.test(stripComments(bytes.toString()));
}
