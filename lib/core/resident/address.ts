import { close, flock, open } from "../../base/system/descriptor.ts";
import { LOCK_EX, LOCK_NB, O_DIRECTORY, O_RDONLY, SOCK_STREAM } from "../../base/system/kernel.ts";
import { pathOfDescriptor } from "../../base/system/open-path.ts";
import { readProcessFile, statOfProcess } from "../../base/system/process-facts.ts";
import { openUnixSocket } from "../../base/system/unix-sockets.ts";
import { statePath } from "../state/layout.ts";

/** Matches the command line of a shell that was given a command, such as `/bin/bash -lc ...`. */
const HOOK_SHELL = /^[^\0]*sh\0(-[^\0]*\0)*-\w*c\0/;

/** The agent behind a `hookcage run` whose parent is `parent`: that process, or its parent if it is the hook's shell. */
export function agentBehind(parent: number): number {
  const isShell = HOOK_SHELL.test(readProcessFile(parent, "cmdline") ?? "");
  return isShell ? (statOfProcess(parent)?.parent ?? 0) : parent;
}

/**
 * The folder of the engine for one agent process and this executable. It lies in the state folder, so whoever could put
 * a false engine there could also forge an approval.
 */
export function engineFolderOf(agent: number, stateFolder: string, executable = process.execPath): string {
  const rest = Bun.hash.crc32(`${statOfProcess(agent)?.startTime} ${executable}`);
  return statePath(stateFolder, "engines", `${agent}-${rest.toString(16)}`);
}

/** A socket's path may have only 107 bytes, so it is reached through a descriptor of its folder. */
export function socketIn(folder: number): string {
  return `${pathOfDescriptor(folder)}/socket`;
}

/** Gives a socket, or a negative errno if no engine listens in the open folder. */
export function connectIn(folder: number): number {
  return openUnixSocket("connect", SOCK_STREAM, socketIn(folder));
}

/** Opens an engine's folder and takes its lock, which says "this engine is in use". `undefined` if it is not free. */
export function claimEngineFolder(path: string): number | undefined {
  const folder = open(path, O_RDONLY | O_DIRECTORY);
  if (folder < 0) return undefined;
  if (flock(folder, LOCK_EX | LOCK_NB) === 0) return folder;
  close(folder);
  return undefined;
}
