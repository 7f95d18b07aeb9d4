import { basename, join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { requireWritable, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { makePrivateFolder, writeAtomically } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import { extended } from "../../core/config/pack-sources.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { LOCAL_FILE, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { requireNoneHidden } from "../../core/hosts/hidden-hooks.ts";
import { AGENTS } from "../../core/hosts/index.ts";
import { statePath } from "../../core/state/layout.ts";
import type { Fallback } from "../export/fallback.ts";
import { fallbackFor, fallbackPath, requireExportable, withFallback } from "../export/fallback.ts";
import { ignoreLocalFile } from "../init/ignore-local.ts";
import { ImportTarget } from "./destination.ts";
import type { ImportSelection, Move } from "./selection.ts";

/** A selection, with the change that it makes to the hook file. */
export interface Transfer extends ImportSelection {
  readonly into: ImportTarget;
  /** The hook file's new text. */
  readonly text: string;
  /** The moves that the hook file already has. These hooks are only removed from the agent's file. */
  readonly duplicates: ReadonlySet<Move>;
  /** The hooks for people without hookcage. `remainder` already includes them. */
  readonly fallback?: Fallback;
}

export interface TransferOptions {
  /** In a dry run, the text that the hook file would have after the earlier transfers. */
  readonly pending: string | undefined;
  /** The agents whose hooks this import moves into the same hook file. */
  readonly agents: readonly string[];
  readonly keepsFallback: boolean;
}

/**
 * Works out the new text of both files, and writes nothing.
 * @throws HookcageError when either file cannot be changed.
 */
export function prepareTransfer(
  chosen: ImportSelection,
  { pending, agents, keepsFallback }: TransferOptions,
): Transfer {
  const into = new ImportTarget(chosen.destination, chosen.origin.scope, pending);
  const selection = new Set([...agents, ...into.agents]).size > 1 ? forOwnAgent(chosen) : chosen;
  const duplicates = new Set<Move>();
  for (const move of selection.moves) {
    if (into.absorbs(move)) duplicates.add(move);
    else into.add(move, move.grants);
  }
  // Check before writing: a hook that is copied but cannot be removed would run twice.
  requireWritable(selection.file);
  const transfer = { ...selection, into, duplicates, text: into.text() };
  const { agent, file, origin } = selection;
  if (!keepsFallback || !SCOPES[origin.scope].inRepository) return transfer;
  const committed = fallbackPath(agent, origin.locations);
  if (file.path !== committed && agent.rankedFiles)
    throw new HookcageError(`only ${committed} can have the fallback. Move them there first, or give --no-fallback`);
  if (file.path !== committed) return transfer;
  const fallback = fallbackFor(repositoryFile(transfer), agent, origin.locations);
  const remainder = withFallback(file.path, selection.remainder, fallback);
  requireNoneHidden(agent, file.path, remainder);
  return { ...transfer, fallback, remainder };
}

/** Limits each hook without `hosts` to the agents that ran it: its own, and any that run that agent's settings. */
function forOwnAgent(selection: ImportSelection): ImportSelection {
  const { name } = selection.agent;
  const hosts = [name, ...AGENTS.flatMap(({ host }) => (host.runsHooksOf?.includes(name) && host.name) || [])];
  const moves = selection.moves.map((move) => ({
    ...move,
    handler: { ...move.handler, hosts: move.handler.hosts ?? hosts },
  }));
  return { ...selection, moves };
}

/** The hook file as it will be after the transfer, with its packs. */
function repositoryFile({ destination: path, text, origin }: Transfer): HookFile {
  const place = { scope: "repo", path, name: REPOSITORY_FILE } as const;
  const source = extended({ ...place, file: parseHookFile(text, place), text, sha256: null }, origin.locations);
  requireExportable(source);
  return source.file;
}

/**
 * Moves the hooks and gives the path of the backup. Each write is atomic, and the hook file is written before the
 * agent's file. After a crash each hook is therefore in one file or both, and another import finishes the job.
 */
export function carryOut({ origin, agent, file, into, text, remainder }: Transfer): string {
  // Settings may hold secrets, so the backup goes in the state folder, which no hook can read.
  const folder = statePath(origin.locations.stateFolder, "backups");
  const bytes = file.bytes ?? "";
  const backup = join(folder, `${agent.name}-${sha256(bytes).slice(0, 12)}-${basename(file.path)}`);
  makePrivateFolder(folder);
  writeAtomically(backup, bytes);
  writeSettingsFile(into.file, text, SCOPES[origin.scope].inRepository ? 0o644 : 0o600);
  if (into.file.path.endsWith(LOCAL_FILE)) ignoreLocalFile(origin.locations.workspace);
  writeSettingsFile(file, remainder);
  return backup;
}
