import { dirname } from "node:path";
import { isWithin } from "../../../base/system/paths.ts";
import type { Link, Trace } from "../../../base/system/trace.ts";
import { type Access, accessAt, exceeds, type PathRule } from "../../sandbox/cage/policy.ts";

/** Builds path rules from a sequence of openings and limits. Where two overlap, the later one wins. */
export class RuleSet {
  readonly #rules = new Map<string, PathRule>();
  readonly #links = new Map<string, Link>();

  /** Gives at least `access` to a path and all beneath it. An absent path gets nothing. */
  open({ path, kind, links }: Trace, access: Access): void {
    if (kind === "absent") return;
    for (const link of links) this.#links.set(link.path, link);
    this.#set({ path, kind, access }, (current) => exceeds(access, current));
  }

  /** As `open`, for a path that the hook may create. */
  expect({ path, kind, links }: Trace): void {
    for (const link of links) this.#links.set(link.path, link);
    this.#set({ path, kind, access: "write" }, (current) => current !== "write");
  }

  /** Lets the links on the way to a path be followed, and opens nothing. */
  keepLinks({ links }: Trace): void {
    for (const link of links) this.#links.set(link.path, link);
  }

  /** Allows at most `access` to a path and all beneath it, and keeps the links that lead there from being replaced. */
  limit({ path, kind, links }: Trace, access: Access): void {
    for (const link of links) {
      if (accessAt(this.#rules, link.path) !== "write") continue;
      this.#links.set(link.path, link);
      this.#rules.set(link.path, { path: link.path, kind: "link", access: "read" });
    }
    this.#set({ path, kind, access }, (current) => exceeds(current, access));
  }

  opens(path: string): boolean {
    return accessAt(this.#rules, path) !== "none";
  }

  finish(): { rules: PathRule[]; links: Link[] } {
    const rules = [...this.#rules.values()]
      .filter(({ path, access }) => access !== (path === "/" ? "none" : accessAt(this.#rules, dirname(path))))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
    return { rules, links: [...this.#links.values()] };
  }

  #set(rule: PathRule, replaces: (current: Access) => boolean): void {
    if (rule.kind === "folder") {
      for (const inner of this.#rules.values()) {
        if (replaces(inner.access) && isWithin(inner.path, rule.path)) {
          this.#rules.set(inner.path, { ...inner, access: rule.access });
        }
      }
    }
    if (replaces(accessAt(this.#rules, rule.path))) this.#rules.set(rule.path, rule);
  }
}
