import { join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { tryReadText } from "../../base/system/files.ts";
import { outsidePathEntries, outsideRepository, type Whereabouts } from "../../core/workspace/programs.ts";

/** The agent's program. Links stay unresolved, since a version manager's shim goes by the name that it is called by. */
export function findAgent(name: string, whereabouts: Whereabouts): string {
  const path = outsidePathEntries(whereabouts)
    .map((folder) => join(folder, name))
    .filter(outsideRepository(whereabouts.locations))
    .find((each) => Bun.which(each) !== null && !callsUs(each));
  if (path) return path;
  throw new HookcageError(`Cannot start ${name}: no folder on PATH has it, apart from any in this project.`);
}

/** Whether a program is a script that stands in for the alias. Starting it would loop. */
function callsUs(path: string): boolean {
  return /hookcage\S* +exec\b/.test(tryReadText(path) ?? "");
}
