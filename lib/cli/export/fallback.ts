import { join } from "node:path";
import { HookcageError } from "../../base/errors.ts";
import { quote } from "../../base/shell/quote.ts";
import { quoteVariables } from "../../base/shell/quote-variables.ts";
import { inert } from "../../base/text/inert.ts";
import type { HookEntry } from "../../core/config/handler.ts";
import { nameOf } from "../../core/config/handler.ts";
import type { HookFile } from "../../core/config/hook-file.ts";
import type { Source } from "../../core/config/source.ts";
import { fallbackGate, isFallback, registrationGate } from "../../core/hosts/fallback.ts";
import { hasHooks } from "../../core/hosts/hidden-hooks.ts";
import { PROJECT_VARIABLES } from "../../core/hosts/index.ts";
import type { Installable } from "../../core/hosts/protocol/profile.ts";
import type { Locations } from "../../core/workspace/locations.ts";
import type { RegistrationEntry } from "../install/entries.ts";
import { entriesInText } from "../install/entries.ts";
import { withHooksAdded, withoutHandlers } from "../install/register.ts";
import type { NativeHook } from "./native-hook.ts";
import { asShell, nativeEvent, nativeHooks, projectRoot, runsUnderAgent } from "./native-hook.ts";

/** What people without hookcage get from a repository's hook file, under one agent. */
export interface Fallback {
  readonly entries: readonly NativeHook[];
  /** The hooks that the agent cannot run by itself, each with the reason. */
  readonly missing: readonly { readonly hook: HookEntry; readonly reason: string }[];
}

/** Where one file can hide another's hooks, the fallback goes into the first that has any. */
export function fallbackPath({ projectFiles, rankedFiles }: Installable, { workspace }: Locations): string {
  const paths = projectFiles.map((name) => join(workspace, name));
  return (rankedFiles && paths.find(hasHooks)) ?? paths[0] ?? workspace;
}

/** Builds an agent's fallback. An imported hook goes only to the agents in its `from`, and other hooks to all. */
export function fallbackFor({ hooks, declared }: HookFile, agent: Installable, locations: Locations): Fallback {
  const entries: NativeHook[] = [];
  const missing: Fallback["missing"][number][] = [];
  for (const hook of hooks) {
    const { from, enabled } = hook.handler;
    if (enabled === false || !runsUnderAgent(hook, agent) || from?.includes(agent.name) === false) continue;
    const native = nativeHooks(hook, agent, "repo", locations);
    if (typeof native === "string") missing.push({ hook, reason: native });
    else
      entries.push(
        ...native.map((entry) => gated(asUnderHookcage(entry, hook, agent), fallbackGate(agent.host, entry.event))),
      );
  }
  const start = missing.length > 0 ? nativeEvent("SessionStart", agent) : undefined;
  const beforeTool = declared.required ? nativeEvent("PreToolUse", agent) : undefined;
  // These two messages are for people without hookcage, so their gate tests only whether the agent calls hookcage.
  const say = (event: string, matcher: string, command: string): NativeHook =>
    gated({ event, matcher, handler: { type: "command", command } }, registrationGate(agent.host, event));
  if (start) entries.push(say(start, "startup", tellMissing(missing)));
  if (beforeTool) entries.push(say(beforeTool, "", stopWithout(agent)));
  return { entries, missing };
}

function gated(entry: NativeHook, gate: string): NativeHook {
  return { ...entry, handler: { ...entry.handler, command: gate + asShell(entry.handler), args: undefined } };
}

/** Runs a hook written for hookcage in bash, at the project's root. An agent would use sh, in its current folder. */
function asUnderHookcage(entry: NativeHook, { handler: { from } }: HookEntry, agent: Installable): NativeHook {
  if (from) return entry;
  const line = quoteVariables(asShell(entry.handler), PROJECT_VARIABLES);
  const command = `cd ${projectRoot(agent)}; exec "$(command -v bash || echo sh)" -c ${quote(line)}`;
  return { ...entry, handler: { ...entry.handler, command, args: undefined } };
}

function tellMissing(missing: Fallback["missing"]): string {
  const names = [...new Set(missing.map(({ hook }) => nameOf(hook.handler)))];
  const listed = [...names.slice(0, 5), ...(names.length > 5 ? [`${names.length - 5} more`] : [])].join(", ");
  const systemMessage = inert(`These hooks of this repository need hookcage, and do not run for you: ${listed}`);
  return `printf '%s\\n' ${quote(JSON.stringify({ systemMessage }))}`;
}

/** Shell code that blocks the call, but only where hookcage could be installed: Linux with glibc, on x64 or arm64. */
function stopWithout({ name }: Installable): string {
  const message = `This repository requires hookcage. Ask the person to install it, and to run: hookcage install ${name}`;
  const stop = `getconf GNU_LIBC_VERSION > /dev/null 2>&1 || exit 0; echo ${quote(message)} >&2; exit 2`;
  return `case $(uname -sm) in 'Linux x86_64' | 'Linux aarch64') ${stop} ;; esac`;
}

export function fallbacksIn(path: string, text: string): RegistrationEntry[] {
  return entriesInText(path, text).filter(({ event, handler }) => isFallback(handler.command, event, path));
}

/** The text of an agent's settings with its fallback replaced by this one. Unchanged entries keep their places. */
export function withFallback(path: string, text: string, { entries }: Fallback): string {
  const present = fallbacksIn(path, text);
  const [had, wanted] = [new Set(present.map(keyOfEntry)), new Map(entries.map((entry) => [keyOfEntry(entry), entry]))];
  const outdated = present.filter((entry) => !wanted.has(keyOfEntry(entry)));
  const added = [...wanted].flatMap(([key, entry]) => (had.has(key) ? [] : entry));
  return withHooksAdded(path, withoutHandlers(text, outdated, { keepBlock: true }), added);
}

/** Rejects a hook file with an error or a skipped entry, because a guard could silently drop out of the fallback. */
export function requireExportable({ path, error, file }: Source): void {
  const skipped = file.problems.find(({ skipped: isSkipped, code }) => isSkipped && code !== "host-only");
  const fault = error?.message ?? (skipped && `${skipped.path ?? path}:${skipped.line}: ${skipped.message}`);
  if (fault) throw new HookcageError(`The fallback cannot be written: ${fault}. Run: hookcage check`);
}

export function keyOfEntry({
  event,
  matcher,
  handler,
}: Pick<RegistrationEntry, "event" | "matcher" | "handler">): string {
  return JSON.stringify([event, matcher || "", JSON.stringify(handler, Object.keys(handler).sort())]);
}
