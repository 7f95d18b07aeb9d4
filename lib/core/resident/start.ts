import { processField } from "../../base/system/descendants.ts";
import { makePrivateFolder } from "../../base/system/files.ts";
import { INTERNAL } from "../launch/internal.ts";
import { agentBehind, claimEngineFolder, connectIn, engineFolderOf } from "./address.ts";
import { ownEngineFolder } from "./client.ts";
import { makePassFile } from "./protocol.ts";

/** The engine inherits its claimed folder as this descriptor, so that no second engine starts before it listens. */
export const CLAIMED_FOLDER = 3;

/** Starts the resident engine for this agent, unless it has one. A failure only means that events stay slower. */
export function startEngine(stateFolder: string): void {
  const agent = agentBehind(process.ppid);
  const path = engineFolderOf(agent, stateFolder);
  // A container's first process, and a tracer such as `strace -f`, may wait for the engine while it waits for them.
  if (agent <= 1 || processField(process.pid, "TracerPid") !== "0" || path !== ownEngineFolder()) return;
  try {
    makePrivateFolder(path);
    const folder = claimEngineFolder(path);
    if (folder === undefined || connectIn(folder) >= 0) return;
    // It is not detached, since it must keep our terminal for the built-in "notify".
    Bun.spawn([process.execPath, INTERNAL.resident, String(agent), path], {
      cwd: "/",
      env: {},
      stdio: [makePassFile(), "ignore", "ignore", folder],
    }).unref();
  } catch {
    // The next event tries again.
  }
}
