import { ask, block, type HookContext, type ShellCommand, wildcardAccepts } from "hookcage";
import * as v from "valibot";
import { commandsOf, defineGuard, requireComplete } from "../shared/tool-guard.ts";
import { deletesEverything } from "./deletes.ts";
import { discardsWork } from "./discards.ts";
import { forcesClean, forcesPush, skipsVerification } from "./git.ts";
import { withListedOperands } from "./listings.ts";
import { dropsData } from "./sql.ts";

interface Rule {
  readonly applies: (commands: readonly ShellCommand[], context: HookContext) => boolean;
  readonly reason: string;
}

const RULES = {
  "recursive-delete": {
    applies: (commands, context) => commands.some((command) => deletesEverything(command, context)),
    reason:
      "This would delete a system folder, the home folder, the whole workspace or its history. Name only what should go.",
  },
  "force-push": {
    applies: (commands) => commands.some(forcesPush),
    reason: "A force push can overwrite other people's commits. Use --force-with-lease.",
  },
  "reset-hard": {
    applies: discardsWork,
    reason: "This discards all uncommitted work. Use git stash or git reset --keep, or name the files to restore.",
  },
  "force-clean": {
    applies: (commands) => commands.some(forcesClean),
    reason: "git clean deletes untracked files for good. List them with git clean -n and remove those you mean.",
  },
  "no-verify": {
    applies: (commands) => commands.some(skipsVerification),
    reason: "This skips the repository's git hooks. Fix what they report instead.",
  },
  "sql-drop": {
    applies: dropsData,
    reason: "DROP and TRUNCATE destroy data. Ask a person to run this.",
  },
} satisfies Record<string, Rule>;

// The guard runs inside hookcage with no timeout, and a repository can write its rules. So rules are few and short, and
// use wildcards: a crafted regular expression could take hours.
const OwnRule = v.strictObject({
  command: v.pipe(
    v.string(),
    v.trim(),
    v.nonEmpty("must not be empty"),
    v.maxLength(200, "must be under 200 characters"),
  ),
  reason: v.optional(v.string()),
  decision: v.optional(v.picklist(["block", "ask"]), "block"),
});

const Options = v.strictObject({
  disable: v.optional(v.array(v.picklist(Object.keys(RULES))), []),
  rules: v.optional(v.pipe(v.array(OwnRule), v.maxLength(200, "must hold at most 200 rules")), []),
});

export default defineGuard("guard", Options, (event, context) => {
  const { disable, rules } = context.options;
  const commands = commandsOf(event, context);
  const spelledOut = withListedOperands(commands);
  for (const [name, { applies, reason }] of Object.entries<Rule>(RULES)) {
    if (disable.includes(name) || !applies(spelledOut, context)) continue;
    return block(`Blocked by guard (${name}): ${reason}`);
  }

  const broken = rules.filter(({ command }) => commands.some(matcherFor(command)));
  const rule = broken.find(({ decision }) => decision === "block") ?? broken[0];
  if (!rule) return requireComplete(commands);
  const detail = `guard (${rule.command})${rule.reason ? `: ${rule.reason}` : "."}`;
  return rule.decision === "block" ? block(`Blocked by ${detail}`) : ask(`Held by ${detail}`);
});

/** Makes a rule's test. The first word must match the program, and each other word an argument, in any order. */
function matcherFor(pattern: string): (command: ShellCommand) => boolean {
  const [name = "", ...words] = pattern.split(/\s+/);
  const wanted = name.slice(name.lastIndexOf("/") + 1);
  return ({ program, argv }) =>
    wildcardAccepts(wanted, program) &&
    words.every((word) => argv.some((argument, index) => index > 0 && wildcardAccepts(word, argument)));
}
