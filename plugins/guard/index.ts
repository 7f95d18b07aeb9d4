import { ask, block } from "hookcage";
import * as v from "valibot";
import { commandsOf, defineGuard, requireComplete } from "../shared/tool-guard.ts";
import { withListedOperands } from "./listings.ts";
import { withHostPaths } from "./mounts.ts";
import { patternMatcher } from "./patterns.ts";
import { changesNothing, RULES } from "./rules.ts";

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
  const commands = commandsOf(event, context, true);
  const spelledOut = withHostPaths(withListedOperands(commands), context.home);
  const runs = patternMatcher(commands);
  const reallyRuns = patternMatcher(commands.filter((command) => !changesNothing(command)));
  const broken = [
    ...Object.entries(RULES)
      .filter(([name]) => !disable.includes(name))
      .filter(([, { applies, patterns }]) => applies?.(spelledOut, context) || patterns?.some(reallyRuns))
      .map(([name, rule]) => ({ ...rule, name })),
    ...rules.filter(({ command }) => runs(command)).map((rule) => ({ ...rule, name: rule.command })),
  ];
  const rule = broken.find(({ decision }) => decision === "block") ?? broken[0];
  if (!rule) return requireComplete(commands, event);
  const detail = `guard (${rule.name})${rule.reason ? `: ${rule.reason}` : "."}`;
  return rule.decision === "block" ? block(`Blocked by ${detail}`) : ask(`Held by ${detail}`);
});
