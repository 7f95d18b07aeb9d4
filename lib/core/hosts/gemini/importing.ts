import { entryOf } from "../../../base/entry-of.ts";
import { rulesFor } from "../../event/events.ts";
import type { ImportRules } from "../protocol/import-rules.ts";
import { GEMINI_EVENTS, GEMINI_TOOLS } from "./adapter.ts";

export const importing: ImportRules = {
  pastesVariables: ["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"],
  ignoredFields: ["if", "args", "async", "onFailure"],
  blockingFields: { env: 'hookcage has no "env" field; set the variables in the command' },
  allowApprovesNothing: true,
  higherExitCodesBlock: true,

  // Keep a regular expression unchanged: tools also match by their host's names, so it still works under Gemini.
  matcher({ text, names, isList }, event) {
    if (event === "Notification") return text.replace("ToolPermission", "permission_prompt");
    if (!names || rulesFor(event).matcherField !== "tool_name") return text;
    const known = [...new Set(names.flatMap((name) => entryOf(GEMINI_TOOLS, name)?.name ?? []))].join("|");
    const others = names.filter((name) => !entryOf(GEMINI_TOOLS, name));
    if (others.length === 0) return known;
    // Gemini matches substrings of tool names, so "shell" must stay a pattern. A plain name would match only exactly.
    const pattern = isList ? `(${others.join("|")})` : text;
    return known ? `^(${known})$|${pattern}` : pattern;
  },

  nativeMatcher(matcher) {
    const own = (name: string): string =>
      Object.keys(GEMINI_TOOLS).find((tool) => GEMINI_TOOLS[tool]?.name === name) ?? name;
    const text = matcher.replace("permission_prompt", "ToolPermission").replace(/\b[A-Z]\w+/g, own);
    // Anchor the names, or "replace" would match any tool with that word in its name.
    return /^[A-Z][\w|, ]*$/.test(matcher) ? `^(${text.split(/\s*[|,]\s*/).join("|")})$` : text;
  },

  namesFor(word) {
    // Only tool names with an underscore count, since "replace" and "glob" are also ordinary words.
    const name = word.includes("_") ? entryOf(GEMINI_TOOLS, word)?.name : entryOf(GEMINI_EVENTS, word);
    return name ? [name] : undefined;
  },
};
