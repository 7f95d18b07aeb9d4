// TEST_ENGINE decides where the events of every end-to-end test run: "resident", the default, or "none".
import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { close } from "../../lib/base/system/descriptor.ts";
import { statOfProcess } from "../../lib/base/system/process-facts.ts";
import { claimEngineFolder, engineFolderOf } from "../../lib/core/resident/address.ts";
import { makePassFile } from "../../lib/core/resident/protocol.ts";
import { processesRunning } from "./processes.ts";

export const ENGINE_MODE = process.env.TEST_ENGINE ?? "resident";

/** Called before a world's event. A world whose `engine` is "natural" gets an engine only as an agent would. */
export function arrangeEngine(w) {
  const engines = join(w.state, "engines");
  if (w.engine === "none" && existsSync(engines)) rmSync(engines, { recursive: true, force: true });
  if (w.engine === "resident") startEngineFor(w);
}

/** Starts what a first event would start, without sending one. */
function startEngineFor(w) {
  const path = engineFolderOf(process.pid, w.state, w.executable);
  if (existsSync(join(path, "socket"))) return;
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch {
    // Some tests spoil the state folder.
    return;
  }
  const folder = claimEngineFolder(path);
  if (folder === undefined) return;
  w.handOver();
  const options = { cwd: "/", env: {}, ...w.identity };
  const stdio = [makePassFile(), "ignore", "ignore", folder];
  Bun.spawn([w.executable, "--internal-resident", String(process.pid), path], { ...options, stdio }).unref();
  [stdio[0], folder].forEach(close);
  for (let attempt = 0; attempt < 2000; attempt++) {
    const free = claimEngineFolder(path);
    if (free !== undefined) return close(free);
    Bun.sleepSync(1);
  }
}

/** The pids of the engines that run for a world. */
export function enginesOf(w) {
  const found = processesRunning("--internal-resident", { loosely: true }).filter((pid) =>
    commandLineOf(pid).includes(w.root),
  );
  // An engine's child has the engine's command line until it has started its own program.
  return found.filter((pid) => statOfProcess(pid) && !found.includes(statOfProcess(pid)?.parent));
}

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}
