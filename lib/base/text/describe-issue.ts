import type { BaseIssue } from "valibot";

/** Says what is wrong in one clause: the field, what was expected and what was found. */
export function describeIssue(issue: BaseIssue<unknown>, parents: readonly string[] = []): string {
  const path = [...parents, ...(issue.path ?? []).map(({ key }) => String(key))];
  // A union reports every branch; the one that got inside the value is the one the author meant.
  const inner = issue.issues?.find((branch) => branch.path);
  if (inner) return describeIssue(inner, path);
  const field = path.length > 0 ? `"${path.join(".")}"` : "the value";
  if (issue.kind === "validation" && issue.message.startsWith("must")) return `${field} ${issue.message}`;
  if (issue.expected === "never") return `${field} is not a known field`;
  if (issue.received === "undefined") return `${field} is missing`;
  return `${field} must be ${issue.expected}, not ${issue.received.slice(0, 80)}`;
}
