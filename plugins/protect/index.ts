import { join, relative, resolve } from "node:path";
import { block, type FileLookup, fileLookup, globMatcher, type HookEvent, shellFiles, touchedFiles } from "hookcage";
import * as v from "valibot";
import { containsPrivateKey, hasSecretName } from "../shared/secret-files.ts";
import { anchored, commandsOf, defineGuard, requireComplete, type ToolEvent } from "../shared/tool-guard.ts";
import { withoutHarmlessWords } from "./harmless.ts";

const Globs = v.optional(v.array(v.pipe(v.string(), v.nonEmpty("must not be empty"))), []);
const Options = v.strictObject({ paths: Globs, allow: Globs });

export default defineGuard("protect", Options, (event, context) => {
  const { options, workspace, home, checkouts = [] } = context;
  const cwd = event.cwd || workspace;
  const commands = commandsOf(event, context);
  const files = fileLookup();
  const [isListed, isAllowed] = [globMatcher(options.paths, context), globMatcher(options.allow, context)];
  const circumstances = { home, workspace, mayBeText: commands.length > 0 };
  const isProtected = (path: string): boolean =>
    (isListed(path) || hasSecretName(path, files, circumstances)) && !isAllowed(path);

  // A protected file may also have an innocent name: a hard link to it, or the target of a link named .env.
  let known: ReadonlySet<string | undefined> | undefined;
  const isSameAsProtected = (path: string): boolean => {
    const identity = files.find(path).id;
    if (identity === undefined || isAllowed(path)) return false;
    known ??= new Set(
      [...new Set([workspace, ...checkouts, cwd, join(home, ".ssh")])]
        .flatMap((folder) => files.list(folder).map((name) => join(folder, name)))
        .filter(isProtected)
        .map((secret) => files.find(secret).id),
    );
    return known.has(identity);
  };

  const judged = commands.map((command) => withoutHarmlessWords(command, files, isListed));
  const named = judged.length > 0 ? shellFiles(judged, home).map(({ path }) => path) : [];
  for (const spelt of new Set([...toolPaths(event, cwd, files), ...named])) {
    const path = resolve(spelt);
    const names = [spelt, path].map(files.find).flatMap((found) => [found.path, ...found.links]);
    const isKey = !isAllowed(path) && containsPrivateKey(spelt, files);
    if (!isKey && ![...new Set([path, ...names])].some(isProtected) && !isSameAsProtected(path)) continue;
    const shown = path.startsWith(`${workspace}/`) ? relative(workspace, path) : path;
    return block(
      `Blocked by protect: ${shown} is a protected file. Do not read or change it ` +
        "in any other way; ask the person for what you need.",
    );
  }
  return requireComplete(commands, event);
});

/** The files that a file tool names, both normalised and as written, plus the files that Grep's `glob` selects. */
function toolPaths(event: HookEvent<ToolEvent>, cwd: string, files: FileLookup): string[] {
  const paths = touchedFiles({ ...event, cwd });
  const { file_path, notebook_path, path, glob }: Record<string, unknown> = { ...event.tool_input };
  const written = file_path ?? notebook_path ?? path;
  if (paths.length > 0 && typeof written === "string") paths.push(anchored(written, cwd));
  if (event.tool_name !== "Grep" || typeof glob !== "string") return paths;

  const folder = paths[0] ?? cwd;
  const wanted = glob.split(/\s+|,(?![^{]{0,200}\})/).filter((it) => !it.startsWith("!") && /[^*/]/.test(it));
  const listed = files.list(folder).map((name) => join(folder, name));
  const picked = listed.filter(globMatcher(wanted, { home: folder, workspace: folder }));
  return [...paths, ...wanted.map((name) => anchored(name, folder)), ...picked];
}
