import { closeSync, openSync } from "node:fs";
import { join, relative } from "node:path";
import type { HookContext } from "hookcage";
import { block, defineHook, expandPath, fileLookup, globMatcher, type HookEvent, notice, touchedFiles } from "hookcage";
import type { InferOutput } from "valibot";
import { queryGit } from "../shared/git-query.ts";
import { configuredFormatters } from "./formatters.ts";
import { Options } from "./options.ts";

const EVENTS = ["PostToolUse", "PostToolBatch", "PreToolUse", "Stop", "SubagentStop"] as const;
/** Keeps a command line well under the kernel's limit. */
const FILES_PER_RUN = 500;
/** How much of a failure's start, and of its end, the model is shown. */
const EXCERPT = 2000;

type RunEvent = HookEvent<(typeof EVENTS)[number]>;
type RunContext = HookContext<InferOutput<typeof Options>>;

/** What failed, and why commands were skipped. */
interface Findings {
  readonly failures: string[];
  readonly problems: Set<string>;
}

export default defineHook(EVENTS, Options, async (event, context) => {
  const findings: Findings = { failures: [], problems: new Set() };
  for (const [workspace, files] of await placesToCheck(event, context))
    await check({ ...context, workspace }, files, findings);

  const { failures, problems } = findings;
  // Print failures to standard error, where hookcage looks for sandbox refusals and names the grant for each.
  for (const failure of failures) console.error(failure);
  const skipped = notice(`The built-in "run" skipped a command: ${[...problems].join("; ")}.`);
  if (failures.length > 0) return { ...block(failures.join("\n\n")), ...(problems.size > 0 ? skipped : {}) };
  return problems.size > 0 ? skipped : undefined;
});

/** The workspace with its files. Beside a bare repository, each worktree in the workspace that has changes. */
async function placesToCheck(
  event: RunEvent,
  { workspace, checkouts = [] }: RunContext,
): Promise<Map<string, string[] | undefined>> {
  const files = await filesFor(event, workspace);
  const worktrees = files ? [] : checkouts.filter((folder) => folder.startsWith(`${workspace}/`));
  if (files?.length === 0 && event.hook_event_name.startsWith("Post")) return new Map();
  if (worktrees.length === 0) return new Map([[workspace, files]]);
  const all = await Promise.all(worktrees.map(async (folder) => [folder, await filesFor(event, folder)] as const));
  return new Map(all.filter(([, changed]) => changed?.length !== 0));
}

async function check(
  { options, workspace, home, scope }: RunContext,
  files: string[] | undefined,
  { failures, problems }: Findings,
): Promise<void> {
  // Only a repository's hook uses the project's programs: the user's hook also runs in unapproved repositories.
  // A new worktree has no packages installed, so the session's workspace is searched next.
  const roots = scope === "repo" ? [workspace, process.env.HOOKCAGE_PROJECT_DIR ?? workspace] : [];
  const own = roots.flatMap((root) => ["node_modules/.bin", ".venv/bin"].map((folder) => join(root, folder)));
  const PATH = [...own, process.env.PATH].join(":");

  for (const { argv, globs, passFiles } of options.commands ?? configuredFormatters(workspace)) {
    const matching = files?.filter(globMatcher(globs ?? ["*"], { workspace, home })) ?? [];
    if ((globs || passFiles) && matching.length === 0) {
      if (!files) problems.add("git cannot tell which files have changed here");
      continue;
    }
    const [name = "", ...args] = argv;
    const program = Bun.which(name.includes("/") ? expandPath(name, workspace, home) : name, { PATH });
    if (!program) {
      problems.add(`${name} was not found${name.includes("/") ? ", or is not executable" : " on PATH"}`);
      continue;
    }
    // The ./ prefix keeps a file name from being read as an option.
    const names = passFiles ? matching.map((path) => `./${relative(workspace, path)}`) : [];
    do {
      const failure = await failureOf([program, ...args, ...names.splice(0, FILES_PER_RUN)], workspace, PATH);
      if (failure) failures.push(`${argv.join(" ")} ${failure}`);
    } while (names.length > 0);
  }
}

/** After a tool, the workspace files that it edited. Otherwise all uncommitted files, or `undefined` if git fails. */
async function filesFor(event: RunEvent, workspace: string): Promise<string[] | undefined> {
  const paths = event.hook_event_name.startsWith("Post") ? touchedFiles(event, "write") : await uncommitted(workspace);
  const files = paths?.map(fileLookup().find).filter(({ path, id }) => id && path.startsWith(join(workspace, "/")));
  return files && [...new Set(files.map(({ path }) => path))];
}

async function uncommitted(workspace: string): Promise<string[] | undefined> {
  const lists = await Promise.all([
    queryGit(workspace, "ls-files", "-z", "--modified", "--others", "--exclude-standard"),
    queryGit(workspace, "diff", "-z", "--cached", "--name-only", "--relative"),
  ]);
  if (lists.includes(undefined)) return undefined;
  const names = lists.join("").split("\0");
  return names.map((name) => join(workspace, name));
}

async function failureOf(argv: string[], cwd: string, PATH: string): Promise<string | undefined> {
  // A file, unlike a pipe, keeps both streams in order, costs no memory, and cannot be held open by a daemon.
  const path = join(process.env.TMPDIR ?? "/tmp", `run-${crypto.randomUUID()}.log`);
  const descriptor = openSync(path, "wx", 0o600);
  const log = Bun.file(path);
  try {
    const child = Bun.spawn(argv, { cwd, env: { ...process.env, PATH }, stdio: ["ignore", descriptor, descriptor] });
    if ((await child.exited) === 0) return undefined;
    const parts = log.size > 2 * EXCERPT ? [log.slice(0, EXCERPT), log.slice(log.size - EXCERPT)] : [log];
    const output = (await Promise.all(parts.map((part) => part.text()))).join("\n[...]\n");
    return `failed (${child.signalCode ?? `exit code ${child.exitCode}`}):\n${output}`.trimEnd();
  } finally {
    closeSync(descriptor);
    await log.delete();
  }
}
