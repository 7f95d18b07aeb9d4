import { HookcageError } from "../../base/errors.ts";
import { setValue } from "../../base/jsonc/edit.ts";
import type { Node } from "../../base/jsonc/parse.ts";
import { parseJsonc, pathTo } from "../../base/jsonc/parse.ts";
import { readSettingsFile, type SettingsFile } from "../../base/jsonc/settings-file.ts";
import type { Grants } from "../../core/config/grants.ts";
import { type Handler, timeoutOf } from "../../core/config/handler.ts";
import { HOOK_FILE_LIMIT } from "../../core/config/hook-file.ts";
import { runsUnder } from "../../core/config/hook-match.ts";
import { matcherNames, matchesEverything } from "../../core/config/matcher.ts";
import { parseHookFile, parseHookTree } from "../../core/config/parse-hook-file.ts";
import type { Scope } from "../../core/config/scopes.ts";
import { REPOSITORY_FILE } from "../../core/config/sources.ts";
import { withHooksAdded } from "../install/register.ts";
import type { Translated } from "./translate.ts";

type Placed = Omit<Translated, "handler"> & { handler: Handler; readonly node?: Node };

/** A hook file, and the hooks that are to be added to it. */
export class ImportTarget {
  readonly file: SettingsFile;
  readonly #runs = new Map<string, Placed[]>();
  readonly #added: Translated[] = [];
  /** The new `from` of each existing hook that was also found in another agent's settings. */
  readonly #origins = new Map<Node, readonly string[]>();
  readonly #timeouts = new Map<Node, number>();

  /** @throws HookcageError when the file exists and cannot be used. */
  constructor(
    path: string,
    private readonly scope: Scope,
    pendingText?: string,
  ) {
    const onDisk = readSettingsFile(path);
    this.file = { ...onDisk, text: pendingText ?? onDisk.text };
    const { text } = this.file;
    for (const [node, hook] of parseHookTree(text, parseJsonc(path, text), { path, scope }).hooks)
      this.#remember({ ...hook, node });
  }

  /** The agents from which the file's hooks were imported. */
  get agents(): string[] {
    return [...this.#runs.values()].flat().flatMap(({ handler }) => handler.from ?? []);
  }

  /**
   * Whether the file already runs this hook for the same calls, as after an interrupted import. If so, updates the
   * existing entry's `from` and timeout.
   */
  absorbs(hook: Translated): boolean {
    const twin = this.#twinsOf(hook).find(
      (it) =>
        it.handler.enabled !== false &&
        (hook.handler.from ?? []).every((agent) => runsUnder(it.handler, agent)) &&
        runsForAllOf(it, hook) &&
        (isOfSameAgent(it, hook) || timeoutOf(it.handler) >= timeoutOf(hook.handler)) &&
        // Keep the agent out of a wider twin's `from`, or a fallback or `uninstall` would give it the wider hook.
        (runsForAllOf(hook, it) || this.#returnsToAgentOf(it, hook)),
    );
    if (twin?.node && !this.#returnsToAgentOf(twin, hook))
      this.#origins.set(twin.node, [...new Set([...(twin.handler.from ?? []), ...(hook.handler.from ?? [])])]);
    if (twin) this.#lengthenTwins(hook);
    return twin !== undefined;
  }

  add(hook: Translated, grants: Grants): void {
    // Copy a twin's settings: only identical handlers are merged into one run when both match a call.
    const twins = this.#twinsOf(hook).filter((twin) => isOfSameAgent(twin, hook));
    const proposed = Object.keys(grants).length > 0 ? { sandbox: grants } : {};
    const { sandbox, pin } = twins[0]?.handler ?? { ...hook.handler, ...proposed };
    this.#lengthenTwins(hook);
    const { timeout } = twins[0]?.handler ?? hook.handler;
    const added = { ...hook, handler: { ...hook.handler, timeout, sandbox, pin }, node: undefined };
    this.#added.push(added);
    this.#remember(added);
  }

  /**
   * Raises the timeouts of the hook's twins from the same agent to the hook's own. An agent runs a repeated command
   * once, and too short a timeout would make a guard let the call pass.
   */
  #lengthenTwins(hook: Translated): void {
    const { handler } = hook;
    for (const twin of this.#twinsOf(hook).filter((it) => isOfSameAgent(it, hook))) {
      if (timeoutOf(twin.handler) >= timeoutOf(handler)) continue;
      twin.handler = { ...twin.handler, timeout: timeoutOf(handler) };
      if (twin.node) this.#timeouts.set(twin.node, timeoutOf(handler));
    }
  }

  /** @throws HookcageError when the result would not be a usable hook file. */
  text(): string {
    const { path } = this.file;
    let { text } = this.file;
    for (const [node, from] of this.#origins) text = setValue(text, [...pathTo(node), "from"], from);
    for (const [node, seconds] of this.#timeouts) text = setValue(text, [...pathTo(node), "timeout"], seconds);
    text = withHooksAdded(this.file.path, text, this.#added);
    if (Buffer.byteLength(text) > HOOK_FILE_LIMIT) throw new HookcageError(`${path} would be over the limit of 1 MiB`);
    parseHookFile(text, { path, scope: this.scope });
    return text;
  }

  /**
   * Whether the first hook already goes back to the second's agents, in a fallback or by `uninstall`. A hook in the
   * shared file with no `from` is in every agent's fallback, and adding `from` would take it out of the others.
   */
  #returnsToAgentOf({ handler: { from } }: Placed, { handler }: Translated): boolean {
    if (from === undefined) return this.file.path.endsWith(REPOSITORY_FILE);
    return (handler.from ?? []).every((agent) => from.includes(agent));
  }

  #twinsOf(hook: Placed): Placed[] {
    return this.#runs.get(runOf(hook)) ?? [];
  }

  #remember(hook: Placed): void {
    this.#runs.set(runOf(hook), [...this.#twinsOf(hook), hook]);
  }
}

function isOfSameAgent(one: Placed, other: Placed): boolean {
  return Bun.deepEquals(one.handler.from, other.handler.from);
}

function runOf({ event, handler }: Placed): string {
  const action = handler.type === "command" ? [handler.command, handler.args] : [];
  return JSON.stringify([event, action, handler.async === true, handler.onFailure === "block"]);
}

function runsForAllOf({ matcher, handler }: Placed, other: Placed): boolean {
  return covers(matcher, other.matcher) && (handler.if === undefined || handler.if === other.handler.if);
}

function covers(matcher: string, other: string): boolean {
  if (matcher === other || matchesEverything(matcher)) return true;
  const names = matcherNames(matcher);
  return !matchesEverything(other) && matcherNames(other)?.every((name) => names?.includes(name)) === true;
}
