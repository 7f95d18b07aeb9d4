// What hookcage has taken over from Claude Code in one session. The bridge keeps only the names of these records.

import { dirname } from "node:path";
import { HookcageError } from "../../../base/errors.ts";
import { recallJson } from "../../../base/json.ts";
import { lstat, makePrivateFolder, tryReadText, writeAtomically } from "../../../base/system/files.ts";
import { listEntries } from "../../../base/system/list-entries.ts";
import { sha256 } from "../../../base/system/sha256.ts";
import { statePath } from "../../state/layout.ts";
import type { Extension } from "./extensions.ts";

export interface Takeover {
  readonly workspace: string;
  /** Usually ~/.claude. */
  readonly userFolder: string;
  /** The plugins, skills and subagents whose hooks hookcage runs. */
  readonly extensions: readonly Extension[];
  /** The `hooks` that the user wrote in Claude Code's own settings. */
  readonly ownHooks?: object;
  /** Tells of the hooks that were taken out, and that nothing runs. */
  readonly notices?: readonly string[];
  /** Set for an event at which Claude Code runs no hook, so that hookcage must run the user's own too. */
  readonly isInPlace?: boolean;
}

/** Stores a record under the hash of its content, and gives that name. */
export function storeTakeover(takeover: Takeover, stateFolder: string): string {
  const text = JSON.stringify(takeover);
  const id = sha256(text).slice(0, 16);
  const path = statePath(stateFolder, "takeovers", id);
  makePrivateFolder(dirname(path));
  writeAtomically(path, text, { durable: false });
  return id;
}

/** @throws HookcageError if the record is gone: the hooks that it names would otherwise stop without a word. */
export function storedTakeover(id: string, stateFolder: string): Takeover {
  const takeover = /^[0-9a-f]+$/.test(id) ? read(statePath(stateFolder, "takeovers", id)) : undefined;
  if (!takeover) throw new HookcageError("the list of this session's hooks is missing. Restart Claude Code");
  return takeover;
}

/** Joins the record of the settings, which comes first, with those of the active skills and subagents. */
export function joinedTakeover(ids: string, stateFolder: string): Takeover {
  const parts = ids.split(",").map((id) => storedTakeover(id, stateFolder));
  return {
    ...(parts[0] as Takeover),
    extensions: parts.flatMap(({ extensions }) => extensions),
    notices: parts.flatMap(({ notices = [] }) => notices),
  };
}

/** What sessions in a workspace have loaded lately. Only this tells of a plugin that `--plugin-dir` gave, for example. */
export function extensionsSeenIn(workspace: string, stateFolder: string): Extension[] {
  return listEntries(statePath(stateFolder, "takeovers"))
    .flatMap(({ name }) => read(statePath(stateFolder, "takeovers", name)) ?? [])
    .flatMap((takeover) => (takeover.workspace === workspace ? takeover.extensions : []))
    .filter(({ path }) => lstat(path));
}

function read(path: string): Takeover | undefined {
  return recallJson<Takeover>(tryReadText(path));
}
