import { context, defineHook, expandPath, fileLookup, notice } from "hookcage";
import * as v from "valibot";
import { queryGit } from "./shared/git-query.ts";

const MOST_CHANGES = 20;

const Options = v.strictObject({
  files: v.optional(v.array(v.pipe(v.string(), v.nonEmpty("must not be empty"))), []),
  git: v.optional(v.boolean(), true),
});

export default defineHook(
  ["SessionStart", "SubagentStart", "UserPromptSubmit"],
  Options,
  async (_event, { options, workspace, home, scope }) => {
    const sections = options.git ? await gitSummary(workspace) : [];
    const problems: string[] = [];
    const { find, read } = fileLookup();
    for (const name of options.files) {
      const path = expandPath(name, workspace, home);
      const text = read(path);
      if (text !== undefined) sections.push(section(name, text.replaceAll("\r\n", "\n")));
      // The user's hook file serves every repository, so a relative name that is absent here is not a problem.
      else if (scope === "repo" || /^[~/]/.test(name) || find(path).kind !== "absent") {
        problems.push(`${name} is missing, is not a file of up to 1 MiB, or needs a "read" grant`);
      }
    }
    return {
      ...context(sections.join("\n\n")),
      ...(problems.length > 0 ? notice(`The built-in "context" left out a file: ${problems.join("; ")}.`) : {}),
    };
  },
);

async function gitSummary(workspace: string): Promise<string[]> {
  const [status, log] = await Promise.all([
    queryGit(workspace, "status", "--porcelain", "--branch"),
    queryGit(workspace, "log", "-5", "--format=%h %<(100,trunc)%s"),
  ]);
  if (status === undefined) return [];
  const [branch = "", ...changes] = status.trimEnd().split("\n");
  const more = changes.length > MOST_CHANGES ? [`and ${changes.length - MOST_CHANGES} more`] : [];
  const shown = changes.length > 0 ? [...changes.slice(0, MOST_CHANGES), ...more] : ["No uncommitted changes"];
  return [
    section("Git status", [branch.replace("##", "Branch:"), ...shown].join("\n")),
    ...(log ? [section("Latest commits", log.replace(/ +$/gm, ""))] : []),
  ];
}

function section(title: string, text: string): string {
  return `## ${title}\n\n${text.trimEnd()}`;
}
