// The YAML block at the top of a skill's, a command's or a subagent's Markdown file, which may declare hooks.

import { HookcageError, messageOf } from "../../../base/errors.ts";
import { isRecord } from "../../../base/json.ts";

const BLOCK = /^\s*---[^\S\n]*\n([\s\S]*?)\n?---/;

export interface Frontmatter {
  readonly name?: string;
  /** As written, in the shape of the `hooks` of a settings file. */
  readonly hooks?: unknown;
}

/** @throws HookcageError when the block has hooks that are not valid YAML. */
export function frontmatterOf(path: string, text: string): Frontmatter {
  const block = BLOCK.exec(text.replaceAll("\r\n", "\n"))?.[1] ?? "";
  try {
    return fieldsIn(block);
  } catch {
    // Claude Code bears with a description that is not valid YAML, and many files have one.
    const wanted = block.match(/^(?:name|hooks|"[^\n]*"|'[^\n]*') *:.*(?:\n(?:[ \t#-].*)?$)*/gm) ?? [];
    try {
      return fieldsIn(wanted.join("\n"));
    } catch (error) {
      throw new HookcageError(`${path}: its frontmatter is not valid YAML: ${messageOf(error)}`);
    }
  }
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
