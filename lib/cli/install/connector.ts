// Writes the connector of an agent that runs no command hooks.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { lstat, realPath, tryReadText, writeAtomically } from "../../base/system/files.ts";
import type { Installed } from "../../core/hosts/connector/ask.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { UserLocations } from "../../core/workspace/locations.ts";
import { CONNECTOR_SOURCES } from "./bridge-source.ts";
import { fixedVariables, REGISTERED_SECONDS, runArguments } from "./handlers.ts";

const HEADING = "// hookcage's connector.";

export function connectorText(agent: Installable, executable: string, user: UserLocations): string {
  const installed: Installed = {
    executable,
    args: Object.fromEntries(agent.registration.events.map((it) => [it, runArguments(agent, it, REGISTERED_SECONDS)])),
    variables: fixedVariables(user),
    timeoutSeconds: REGISTERED_SECONDS,
  };
  const fields = Object.entries(installed).map(([name, value]) => `  ${name}: ${JSON.stringify(value)},\n`);
  return (
    `${HEADING} "hookcage install" replaces this file. To remove it, run: hookcage uninstall ${agent.name}\n` +
    `const INSTALLED = {\n${fields.join("")}};\n\n${CONNECTOR_SOURCES[agent.name]}`
  );
}

/** The text of the connector at `path`. `undefined` if there is none, or the file is somebody else's. */
export function connectorAt(path: string): string | undefined {
  const text = tryReadText(path);
  return text?.includes(HEADING) ? text : undefined;
}

/**
 * Gives whether there was anything to change.
 * @throws HookcageError if a file of the user's has the connector's name.
 */
export function installConnector(path: string, text: string, dryRun: boolean): boolean {
  const before = connectorAt(path);
  if (before === undefined && lstat(path))
    throw new HookcageError(`${path} is not hookcage's, and its connector needs that name. Rename the file`);
  if (before !== text && !dryRun) {
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(realPath(path), text, { mode: 0o644 });
  }
  return before !== text;
}
