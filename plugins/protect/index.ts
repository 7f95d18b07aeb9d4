import { join, resolve } from "node:path";
import * as v from "valibot";
import { fileUses } from "../../lib/base/shell/file-uses.ts";
import { anchored, listNames, pathnameExpander } from "../../lib/base/shell/pathnames.ts";
import { lstat } from "../../lib/base/system/files.ts";
import { globMatcher } from "../../lib/base/system/glob.ts";
import { abbreviatePath } from "../../lib/base/system/paths.ts";
import { type Tracer, tracer } from "../../lib/base/system/trace.ts";
import { block, type HookEvent, touchedFiles } from "../../lib/core/plugin/api.ts";
import { commandsOf, defineGuard, requireComplete, type ToolEvent } from "../shared/tool-guard.ts";
import { isSecret } from "./secrets.ts";

const Globs = v.optional(v.array(v.pipe(v.string(), v.nonEmpty("must not be empty"))), []);
const Options = v.strictObject({ paths: Globs, allow: Globs });

export default defineGuard("protect", Options, (event, context) => {
  const { options, workspace, home } = context;
  const cwd = event.cwd || workspace;
  const commands = commandsOf(event, context);
  const expand = pathnameExpander();
  const trace = tracer();
  const [isListed, isAllowed] = [globMatcher(options.paths, context), globMatcher(options.allow, context)];
  const isProtected = (path: string): boolean =>
    (isListed(path) || isSecret(path, commands.length > 0)) && !isAllowed(path);

  // A file can also be reached by a name that says nothing: as a hard link, or as the target of a link named .env.
  let known: ReadonlySet<string | undefined> | undefined;
  const isSameAsProtected = (path: string): boolean => {
    const identity = identityOf(path, trace);
    if (identity === undefined || isAllowed(path)) return false;
    known ??= new Set(
      [...new Set([workspace, cwd, join(home, ".ssh")])]
        .flatMap((folder) => listNames(folder).map((name) => join(folder, name)))
        .filter(isProtected)
        .map((secret) => identityOf(secret, trace)),
    );
    return known.has(identity);
  };

  const named = commands.flatMap((command) => fileUses(command, home, expand).map(({ path }) => path));
  for (const spelt of new Set([...toolPaths(event, cwd), ...named])) {
    const path = resolve(spelt);
    const names = [trace(spelt), trace(path)].flatMap(({ path, links }) => [path, ...links.map((link) => link.path)]);
    if (![...new Set([path, ...names])].some(isProtected) && !isSameAsProtected(path)) continue;
    return block(
      `Blocked by protect: ${abbreviatePath(path, workspace, home)} is a protected file. Do not read or change it ` +
        "in any other way; ask the person for what you need.",
    );
  }
  return requireComplete(commands);
});

/** The files that a file tool names, both tidied and as written, and those that Grep's `glob` singles out. */
function toolPaths(event: HookEvent<ToolEvent>, cwd: string): string[] {
  const paths = touchedFiles({ ...event, cwd });
  const { file_path, notebook_path, path, glob }: Record<string, unknown> = { ...event.tool_input };
  const written = file_path ?? notebook_path ?? path;
  if (paths.length > 0 && typeof written === "string") paths.push(anchored(written, cwd));
  if (event.tool_name !== "Grep" || typeof glob !== "string") return paths;

  const folder = paths[0] ?? cwd;
  const wanted = glob.split(/\s+|,(?![^{]{0,200}\})/).filter((it) => !it.startsWith("!") && /[^*/]/.test(it));
  const picked = wanted.flatMap((pattern) => {
    const matcher = new Bun.Glob(pattern);
    return [pattern, ...listNames(folder).filter((name) => matcher.match(name))];
  });
  return [...paths, ...picked.map((name) => anchored(name, folder))];
}

function identityOf(path: string, trace: Tracer): string | undefined {
  const entry = lstat(trace(path).path);
  return entry?.isFile() ? `${entry.dev}:${entry.ino}` : undefined;
}
