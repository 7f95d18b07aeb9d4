// The YAML block at the top of a skill's, a command's or a subagent's Markdown file, which may declare hooks.

import { HookcageError, messageOf } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";

/** The block may end at a line of dashes, or already at the first dashes in any line. */
const BLOCKS = [/^\s*---[^\S\n]*\n([\s\S]*?)\n---/, /^\s*---[^\S\n]*\n([\s\S]*?)---/];

/** Without the word, an escape or an anchor, no reading of a block gives it hooks. */
const MAY_SPELL_HOOKS = /hooks["']?\s*:|\\[xuU\n]/;
const ANCHOR = /[:-] +&\w/;

export interface Frontmatter {
  readonly name?: string;
  /** As written, in the shape of the `hooks` of a settings file. */
  readonly hooks?: unknown;
  /** Set if the block has hooks but is not plain YAML, so that Claude Code may read others from it. */
  readonly isGuessed?: true;
}

/** @throws HookcageError when the block may have hooks that cannot be read, or can be read in two ways. */
export function frontmatterOf(path: string, text: string): Frontmatter {
  const plain = text.replaceAll("\r\n", "\n");
  try {
    const [long = {}, short = {}] = BLOCKS.map((pattern) => read(pattern.exec(plain)?.[1]?.trimEnd() ?? ""));
    if (Bun.deepEquals(long, short) || (long.hooks ?? short.hooks) === undefined) return long.name ? long : short;
    throw new Error("it has --- inside a line, which may or may not end it");
  } catch (error) {
    throw new HookcageError(`${path}: cannot read the hooks in its frontmatter: ${messageOf(error)}`);
  }
}

/** Claude Code bears with tabs, and with a description that is not valid YAML, which many files have. */
function read(block: string): Frontmatter {
  try {
    return fieldsIn(`${block}\n`);
  } catch (error) {
    const mended = block.replace(/^description:.*/gm, "").replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
    if (!MAY_SPELL_HOOKS.test(mended) && !ANCHOR.test(block))
      return { name: /^name: *["']?([^"'\n]*)/m.exec(mended)?.[1]?.trim() };
    const fields = fieldsIn(`${mended.replace(/^([\w-]+): +([^\s{"'|>&].*)/gm, quoteValue)}\n`);
    if (fields.hooks === undefined) throw error;
    return { ...fields, isGuessed: true };
  }
}

function quoteValue(_line: string, name: string, value: string): string {
  return `${name}: ${JSON.stringify(value.trim())}`;
}

function fieldsIn(yaml: string): Frontmatter {
  const fields: unknown = Bun.YAML.parse(yaml);
  if (!isRecord(fields)) return {};
  const { name, hooks } = fields;
  return { name: typeof name === "object" ? undefined : name?.toString(), hooks: hooks ?? undefined };
}

/** A subagent's `Stop` hooks run at `SubagentStop`, unless it runs as the session's own agent. */
export function withStopOfSubagent(hooks: unknown): unknown {
  if (!isRecord(hooks) || !Array.isArray(hooks.Stop)) return hooks;
  return { ...hooks, SubagentStop: [hooks.SubagentStop ?? [], hooks.Stop].flat() };
}
