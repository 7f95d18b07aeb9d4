import { join } from "node:path";
import { processField } from "../../base/system/descendants.ts";
import { open } from "../../base/system/descriptor.ts";
import { O_PATH } from "../../base/system/kernel.ts";
import { listEntries } from "../../base/system/list-entries.ts";
import { withDescriptor } from "../../base/system/open-path.ts";
import { readProcessFile } from "../../base/system/process-facts.ts";
import { peerOf } from "../../base/system/unix-sockets.ts";
import type { SandboxRequest } from "../../core/policy/reach/request.ts";
import { connectIn } from "../../core/resident/address.ts";
import { statePath } from "../../core/state/layout.ts";
import type { HealthCheck } from "./health-check.ts";
import { ok } from "./health-check.ts";

/** Says whether events go to a resident engine, and lists the engines that run now. */
export function examineEngines({ locations, settings }: SandboxRequest): HealthCheck[] {
  if (!settings.resident)
    return [ok(`${locations.userFile} sets "resident": false, so every event runs in a process of its own.`)];
  const folder = statePath(locations.stateFolder, "engines");
  const running = listEntries(folder).flatMap(({ name }) => describeEngine(folder, name) ?? []);
  const none = "None is running. An agent's next event starts one, which ends with that agent.";
  return (running.length > 0 ? running : [none]).map(ok);
}

function describeEngine(parent: string, name: string): string | undefined {
  const socket = withDescriptor(open(join(parent, name), O_PATH), connectIn);
  const engine = withDescriptor(socket, peerOf);
  if (engine <= 0) return undefined;
  const agent = Number.parseInt(name, 10);
  const mebibytes = Math.round(Number.parseInt(processField(engine, "VmRSS") ?? "0", 10) / 1024);
  return `Process ${engine} answers the events of ${readProcessFile(agent, "comm")?.trim()} (process ${agent}), and uses ${mebibytes} MiB.`;
}
