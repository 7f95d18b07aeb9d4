import { entryOf } from "../../../base/entry-of.ts";
import { importing as gemini, inClaudesNames, inOwnNames } from "../gemini/importing.ts";
import type { ImportRules } from "../protocol/import-rules.ts";
import { QWEN_TOOLS, titlesOf } from "./adapter.ts";

export const QWEN_IMPORTING: ImportRules = {
  ignoredFields: ["if", "args", "onFailure"],
  blockingFields: gemini.blockingFields,
  // Without anchors, "edit" also matches "notebook_edit".
  matcher: (matcher, event) =>
    inClaudesNames(matcher, event, (name) => (name === "edit" && matcher.isList ? "Edit|NotebookEdit" : meant(name))),
  nativeMatcher: (matcher) => inOwnNames(matcher, QWEN_TOOLS),

  namesFor(word) {
    // Only tool names with an underscore count, since "edit" and "agent" are also ordinary words.
    const tool = word.includes("_") ? entryOf(QWEN_TOOLS, word) : undefined;
    return tool && [tool.name];
  },
};

/** Claude Code's name for a tool that a matcher names. Qwen takes that name too. */
function meant(name: string): string | undefined {
  return Object.entries(QWEN_TOOLS).find(([own, it]) => [own, it.name, ...titlesOf(own)].includes(name))?.[1].name;
}
