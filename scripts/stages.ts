// Bun makes a chunk of each set of modules that the same entry points reach, and every chunk takes time to load. When
// code that is loaded on demand imports all that came before it, and not parts, what came before stays in one piece.

import { readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

const ROOT = dirname(import.meta.dir);

/** For each role, the modules that it loads in turn. `before` picks the later code that never runs without one. */
const STAGES: Readonly<Record<string, readonly { readonly entry: string; readonly before: RegExp }[]>> = {
  event: [
    { entry: "lib/roles/event.ts", before: /\.ts$/ },
    { entry: "lib/core/engine/stages.ts", before: /\/lib\/core\/(launch|sandbox|policy)\/|\/plugins\// },
    { entry: "lib/core/launch/start-launcher.ts", before: /\/lib\/core\/(sandbox|policy)\// },
    { entry: "lib/core/policy/run-process.ts", before: /\/lib\/core\/(sandbox|policy)\// },
  ],
  hook: [{ entry: "lib/roles/hook.ts", before: /\.ts$/ }],
};

const closures = new Map<string, ReadonlySet<string>>();

/** The modules of ours that load together with `entry`. */
function closureOf(entry: string): ReadonlySet<string> {
  return closures.getOrInsertComputed(entry, () => {
    const found = new Set([entry]);
    for (const file of found) {
      for (const { kind, path } of new Bun.Transpiler({ loader: "ts" }).scanImports(readFileSync(file))) {
        if (kind === "import-statement" && path.startsWith(".")) found.add(resolve(dirname(file), path));
      }
    }
    return found;
  });
}

/** The imports to put before a module's text. A module never imports its own stage or a later one, so none makes a cycle. */
export function importsOfEarlierStages(file: string, role: string): string {
  const stages = STAGES[role] ?? [];
  const own = stages.findIndex(({ entry }) => closureOf(join(ROOT, entry)).has(file));
  const earlier = stages.slice(0, own < 0 ? undefined : own).filter(({ before }) => before.test(file));
  return earlier.map(({ entry }) => `import ${JSON.stringify(join(ROOT, entry))};`).join("");
}
