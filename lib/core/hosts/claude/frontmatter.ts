// The YAML block at the top of a skill's, a command's or a subagent's Markdown file, which may declare hooks.

import { HookcageError, messageOf } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";

/** The block may end at a line of dashes, or already at the first dashes in any line. */
const BLOCKS = [/^\s*---[^\S\n]*\n([\s\S]*?)\n---/, /^\s*---[^\S\n]*\n([\s\S]*?)---/];

/** The word, an escape or an alias: without one of these, no reading of a block gives it hooks. */
const MAY_SPELL_HOOKS = /hooks["']?\s*:|\\[xuU\n]|\*\w/;

export interface Frontmatter {
  readonly name?: string;
  /** As written, in the shape of the `hooks` of a settings file. */
  readonly hooks?: unknown;
}

/** @throws HookcageError when the block may have hooks that cannot be read. */
export function frontmatterOf(path: string, text: string): Frontmatter {
  const plain = text.replaceAll("\r\n", "\n");
  const readings = [...new Set(BLOCKS.map((pattern) => pattern.exec(plain)?.[1] ?? ""))].map(read);
  const sound = readings.filter((reading): reading is Frontmatter => !(reading instanceof Error));
  const failure = readings.find((reading) => reading instanceof Error);
  const withHooks = sound.find(({ hooks }) => hooks !== undefined);
  if (failure && !withHooks) throw new HookcageError(`${path}: its frontmatter is not valid YAML: ${failure.message}`);
  return withHooks ?? sound.find(({ name }) => name) ?? {};
}

/** Claude Code bears with tabs, and with a description that is not valid YAML, which many files have. */
function read(block: string): Frontmatter | Error {
  try {
    return fieldsIn(block);
  } catch (error) {
    const mended = block.replace(/^description:.*/gm, "").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
    const failure = new Error(messageOf(error));
    if (!MAY_SPELL_HOOKS.test(mended)) return { name: /^name: *["']?([^"'\n]*)/m.exec(mended)?.[1]?.trim() };
    try {
      const fields = fieldsIn(mended.replace(/^([\w-]+): +([^\s{"'|>&].*)/gm, quoteValue));
      return fields.hooks === undefined ? failure : fields;
    } catch {
      return failure;
    }
  }
}

function quoteValue(_line: string, name: string, value: string): string {
  return `${name}: ${JSON.stringify(value.trim())}`;
}

function fieldsIn(yaml: string): Frontmatter {
  const fields: unknown = Bun.YAML.parse(yaml);
  if (!isRecord(fields)) return {};
  return { name: fields.name === undefined ? undefined : String(fields.name), hooks: fields.hooks ?? undefined };
}

/** A subagent's `Stop` hooks run at `SubagentStop`, unless it runs as the session's own agent. */
export function withStopOfSubagent(hooks: unknown): unknown {
  if (!isRecord(hooks) || !Array.isArray(hooks.Stop)) return hooks;
  return { ...hooks, SubagentStop: [hooks.SubagentStop ?? [], hooks.Stop].flat() };
}
