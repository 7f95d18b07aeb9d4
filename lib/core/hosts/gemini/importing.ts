import { entryOf } from "../../../base/entry-of.ts";
import { rulesFor } from "../../event/events.ts";
import type { ImportRules, Matcher } from "../protocol/import-rules.ts";
import type { Tool } from "../protocol/translate.ts";
import { GEMINI_EVENTS, GEMINI_TOOLS } from "./adapter.ts";

export const importing: ImportRules = {
  pastesVariables: ["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
  ignoredFields: ["if", "args", "async", "onFailure"],
  blockingFields: { env: 'hookcage has no "env" field; set the variables in the command' },
  allowApprovesNothing: true,
  higherExitCodesBlock: true,

  matcher(matcher, event) {
    if (event === "Notification") return matcher.text.replace("ToolPermission", "permission_prompt");
    return inClaudesNames(matcher, event, (name) => entryOf(GEMINI_TOOLS, name)?.name);
  },
  nativeMatcher: (matcher) => inOwnNames(matcher, GEMINI_TOOLS).replace("permission_prompt", "ToolPermission"),

  namesFor(word) {
    // Only tool names with an underscore count, since "replace" and "glob" are also ordinary words.
    const name = word.includes("_") ? entryOf(GEMINI_TOOLS, word)?.name : entryOf(GEMINI_EVENTS, word);
    return name ? [name] : undefined;
  },
};

/** Translates the names in a matcher. A regular expression stays, and still works: tools match by their host's names too. */
export function inClaudesNames(
  { text, names, isList }: Matcher,
  event: string,
  translated: (name: string) => string | undefined,
): string {
  if (!names || rulesFor(event).matcherField !== "tool_name") return text;
  const known = [...new Set(names.flatMap((name) => translated(name) ?? []))].join("|");
  const others = names.filter((name) => !translated(name));
  if (others.length === 0) return known;
  // The agent matches substrings of tool names, so "shell" must stay a pattern. A plain name would match only exactly.
  const pattern = isList ? `(${others.join("|")})` : text;
  return known ? `^(${known})$|${pattern}` : pattern;
}

/** The inverse of `inClaudesNames`. */
export function inOwnNames(matcher: string, tools: Readonly<Record<string, Tool>>): string {
  const own = (name: string): string => Object.keys(tools).find((tool) => tools[tool]?.name === name) ?? name;
  const text = matcher.replace(/\b[A-Z]\w+/g, own);
  // Anchor the names, or "replace" would match any tool with that word in its name.
  return /^[A-Z][\w|, ]*$/.test(matcher) ? `^(${text.split(/\s*[|,]\s*/).join("|")})$` : text;
}
