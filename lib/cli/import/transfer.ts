import { basename, join } from "node:path";
import { requireWritable, writeSettingsFile } from "../../base/jsonc/settings-file.ts";
import { makePrivateFolder, writeAtomically } from "../../base/system/files.ts";
import { sha256 } from "../../base/system/sha256.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import { extended } from "../../core/config/pack-sources.ts";
import { parseHookFile } from "../../core/config/parse-hook-file.ts";
import { SCOPES } from "../../core/config/scopes.ts";
import { LOCAL_FILE, REPOSITORY_FILE } from "../../core/config/sources.ts";
import { AGENTS } from "../../core/hosts/index.ts";
import { statePath } from "../../core/state/layout.ts";
import type { Fallback } from "../export/fallback.ts";
import { fallbackFor, fallbackPath, requireExportable, withFallback } from "../export/fallback.ts";
import { ignoreLocalFile } from "../init/ignore-local.ts";
import { ImportTarget } from "./destination.ts";
import type { ImportSelection, Move } from "./selection.ts";

/** A selection together with what it does to the hook file. */
export interface Transfer extends ImportSelection {
  readonly into: ImportTarget;
  /** The hook file's new text. */
  readonly text: string;
  /** The moves that the hook file has already, which are only removed from the agent's. */
  readonly duplicates: ReadonlySet<Move>;
  /** What people without hookcage get, which is part of `remainder`. */
  readonly fallback?: Fallback;
}

export interface TransferOptions {
  /** The hook file's text after earlier transfers that were not made, as in a dry run. */
  readonly pending: string | undefined;
  /** The agents whose hooks this import moves into the same hook file. */
  readonly agents: readonly string[];
  readonly keepsFallback: boolean;
}

/**
 * Works out the change, and makes none.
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
  // Found out now, since a hook that is copied and then cannot be removed would run twice.
  requireWritable(selection.file);
  const transfer = { ...selection, into, duplicates, text: into.text() };
  const { agent, file, origin } = selection;
  const isCommitted = SCOPES[origin.scope].inRepository && file.path === fallbackPath(agent, origin.locations);
  if (!keepsFallback || !isCommitted) return transfer;
  const fallback = fallbackFor(repositoryFile(transfer), agent, origin.locations);
  return { ...transfer, fallback, remainder: withFallback(file.path, selection.remainder, fallback) };
}

/** Where several agents have hooks, each keeps its own. An agent that runs another's settings keeps that agent's. */
function forOwnAgent(selection: ImportSelection): ImportSelection {
  const { name } = selection.agent;
  const hosts = [name, ...AGENTS.flatMap(({ host }) => (host.runsHooksOf?.includes(name) && host.name) || [])];
  const moves = selection.moves.map((move) => ({
    ...move,
    handler: { ...move.handler, hosts: move.handler.hosts ?? hosts },
  }));
  return { ...selection, moves };
}

/** The hook file as it is about to be, with its packs. */
function repositoryFile({ destination: path, text, origin }: Transfer): HookFile {
  const place = { scope: "repo", path, name: REPOSITORY_FILE } as const;
  const source = extended({ ...place, file: parseHookFile(text, place), text, sha256: null }, origin.locations);
  requireExportable(source);
  return source.file;
}

/**
 * Moves the hooks and gives the path of the backup. Each write is atomic, and a hook leaves the agent's file only
 * once it is in ours. So a crash leaves it in one or both, and another import finishes the job.
 */
export function carryOut({ origin, agent, file, into, text, remainder }: Transfer): string {
  // Settings may hold secrets, so the copy is kept out of the repository, where no hook can read it.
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
