import { entryOf } from "../../../base/entry-of.ts";
import { importing as gemini, inClaudesNames, inOwnNames } from "../gemini/importing.ts";
import type { ImportRules } from "../protocol/import-rules.ts";
import { QWEN_TOOLS } from "./adapter.ts";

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

/** The names under which hooks see a tool that a matcher names. Qwen also takes a tool's title, with or without "Tool". */
function meant(given: string): string | undefined {
  const name = given.replace(/(?<=\w)Tool$/, "");
  const known = Object.entries(QWEN_TOOLS).find(([own, it]) => [own, it.name, ...(it.aliases ?? [])].includes(name));
  if (known || !/^([A-Z][a-z]+)+$/.test(name)) return known?.[1].name;
  return `${name}|${name.replace(/(?<=.)(?=[A-Z])/g, "_").toLowerCase()}`;
}
