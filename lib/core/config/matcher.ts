import { messageOf } from "../../base/errors.ts";

const NAME_LIST = /^[\w\s,|-]*$/;

export function matchesEverything(matcher: string): boolean {
  return ["", "*"].includes(matcher.trim());
}

/** The exact names in a matcher such as `Edit|Write`, or `undefined` when it is a regular expression. */
export function matcherNames(matcher: string): string[] | undefined {
  return NAME_LIST.test(matcher) ? matcher.split(/[|,]/).map((name) => name.trim()) : undefined;
}

/** Why `matcher` cannot be used, if it cannot. */
export function matcherFault(matcher: string): string | undefined {
  if (matchesEverything(matcher) || NAME_LIST.test(matcher)) return undefined;
  try {
    RegExp(matcher);
    return undefined;
  } catch (error) {
    return `matcher ${JSON.stringify(matcher.slice(0, 80))} is neither a list of names nor a pattern (${messageOf(error)})`;
  }
}

/** Whether `matcher` accepts any of `values`, such as the names that a tool goes by. */
export function matcherAccepts(matcher: string, values: readonly string[]): boolean {
  if (matchesEverything(matcher)) return true;
  const names = matcherNames(matcher);
  if (names) return values.some((value) => value !== "" && names.includes(value));
  const pattern = new RegExp(matcher);
  return values.some((value) => pattern.test(value));
}
