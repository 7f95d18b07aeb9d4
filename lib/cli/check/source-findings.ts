import { join } from "node:path";
import { error } from "../../core/config/diagnostic.ts";
import type { Source } from "../../core/config/source.ts";
import { REPOSITORY_FILE } from "../../core/config/sources.ts";
import { missedFilesOf } from "../../core/scripts/missed-pack-files.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import { staleFallbacks } from "../export/project-settings.ts";
import type { Finding } from "./finding.ts";

const TOP = { line: 1, column: 1 };

/** Findings beyond the text of a hook file in use here: its packs, its fallbacks and the organisation's limits. */
export function sourceFindings(path: string, sources: readonly Source[], locations: Locations): Finding[] {
  const source = sources.find((each) => each.path === path);
  if (!source) return [];
  const { file, error: fault, fix = "Correct the file." } = source;
  if (fault) return [{ path, ...TOP, ...error("unusable", fault.message, `This version does not run. ${fix}`) }];

  const problems = file.problems.filter((problem) => problem.path !== undefined || problem.code === "limited");
  const stale = source.name === REPOSITORY_FILE ? staleFallbacks(file, locations) : [];
  const message = `the fallback for people without hookcage is not what ${REPOSITORY_FILE} gives now`;
  const missed = (source.packs ?? []).flatMap((pack) => {
    const folder = join(source.root?.workspace ?? locations.workspace, pack.folder);
    return missedFilesOf(pack, folder, locations.home).map((it) => ({
      path: join(folder, "hooks.json"),
      ...TOP,
      ...it,
    }));
  });
  return [
    ...missed,
    // A pack's handler that only an agent can run is just a warning, because the user cannot fix the pack.
    ...problems.map(
      ({ path: inPack, line, column, severity, code, message: text, fix: advice }): Finding => ({
        ...{ path: inPack ?? path, line, column, code, message: text, fix: advice },
        severity: code === "host-only" ? "warning" : severity,
      }),
    ),
    ...stale.map((each) => ({ path: each, ...TOP, ...error("stale-fallback", message, "Run: hookcage export") })),
  ];
}
