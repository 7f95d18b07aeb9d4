// Picks what an agent would start out of a parsed file. Agents' formats differ only in details, so one reader serves.

import { isRecord } from "../../base/json.ts";
import { quote } from "../../base/shell/quote.ts";
import { recordIn } from "../hosts/claude/plugins.ts";
import type { Found, Startable } from "../hosts/protocol/places.ts";
import { words } from "../hosts/protocol/profile.ts";

type Fields = Record<string, unknown>;
type Content = Pick<Found, "name" | "type" | "text">;

const SERVER_KEYS = words("mcpServers mcp_servers servers lspServers mcp");
const MOD_HOLDERS = words("hooks pi");
const MOD_KEYS = words("modules plugin extensions packages");
/** The fields that say what a handler or a server starts. Only these are shown, and those that win come first. */
const STARTING_FIELDS = words(
  "bash exec command powershell commandWindows headersHelper url httpUrl prompt server tool",
);
/** Keys that have a reader of their own, or whose values may be secrets. */
const NO_COMMANDS = new Set(["hooks", "env", "environment", "headers", "http_headers", ...SERVER_KEYS]);
const DEEPEST_SETTING = 4;

/** For each kind, what a file's top-level `fields` hold of it. `commandKeys` are the agent's own. */
export const CONTENTS: Readonly<Record<Startable, (fields: Fields, commandKeys: readonly string[]) => Content[]>> = {
  // A plugin's manifest may have a list of blocks, and each may be wrapped in another `hooks`.
  hook: ({ hooks }) =>
    recordsIn(hooks)
      .flatMap((block) => [...Object.entries(block), ...Object.entries(recordIn(block.hooks))])
      .flatMap(([event, groups]) => (Array.isArray(groups) ? handlersIn(event, groups) : [])),
  mod: (fields) =>
    [fields, ...MOD_HOLDERS.flatMap((key) => recordsIn(fields[key]))].flatMap((holder) =>
      MOD_KEYS.flatMap((name) => modsIn(holder[name]).map((text) => ({ name, text }))),
    ),
  server: (fields) =>
    SERVER_KEYS.flatMap((key) => recordsIn(fields[key]))
      .flatMap((servers) => Object.entries(servers))
      .map(([name, server]) => ({ name, text: startedBy(recordIn(server)) }))
      .filter(({ text }) => text !== ""),
  command: (fields, commandKeys) => commandsIn(fields, ["command", ...commandKeys], []),
  task: (fields) =>
    [fields, recordIn(fields.linux), recordIn(fields.osx), recordIn(fields.windows)]
      .flatMap(({ tasks }) => recordsIn(tasks))
      .filter(({ runOptions }) => /^folderOpen$/i.test(textsIn(recordIn(runOptions).runOn).join()))
      .map((task) => {
        const commands = [task, ...recordsIn([task.linux, task.osx, task.windows])].map(startedBy);
        const others = [...textsIn(task.script), ...textsIn(task.dependsOn).map((label) => `the task ${label}`)];
        return { name: textsIn(task.label).join(), text: [...commands, ...others].filter(Boolean).join(" ; ") };
      }),
  plugin: (fields) =>
    ["enabledPlugins", "plugins"].flatMap((name) =>
      Object.entries(recordIn(fields[name]))
        .filter(([, value]) => value && recordIn(value).enabled !== false)
        .map(([text]) => ({ name, text })),
    ),
};

/** Wraps the servers of a file that has them at its top, as a file for servers alone may. */
export function withServersWrapped(fields: Fields): Fields {
  return SERVER_KEYS.some((key) => key in fields) ? fields : { ...fields, servers: fields };
}

/** The further files that a package's manifest names, relative to the package. */
export function filesNamedIn(fields: Fields): string[] {
  return ["hooks", ...SERVER_KEYS].flatMap((key) => textsIn(fields[key]));
}

/** Some agents take handlers with no group around them. */
function handlersIn(event: string, groups: unknown[]): Content[] {
  return recordsIn(groups)
    .flatMap((group) => [group, ...recordsIn(group.hooks)])
    .map((handler) => ({ name: event, type: textsIn(handler.type)[0] ?? "command", text: startedBy(handler) }))
    .filter(({ text }) => text !== "");
}

/** An entry may come with options. One that starts with `-` or `!` only excludes others. */
function modsIn(list: unknown): string[] {
  const entries = [list].flat(2).flatMap((entry) => textsIn(isRecord(entry) ? entry.source : entry));
  return entries.filter((text) => !/^[-!]|^\+?builtin:/.test(text)).map(withoutLogin);
}

/** An address may carry a login or a token. */
function withoutLogin(address: string): string {
  return address.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "");
}

function commandsIn(fields: Fields, keys: readonly string[], path: readonly string[]): Content[] {
  return Object.entries(fields).flatMap(([key, value]) => {
    if (NO_COMMANDS.has(key) || path.length === DEEPEST_SETTING) return [];
    if (isRecord(value)) return commandsIn(value, keys, [...path, key]);
    const text = keys.includes(key) ? startedBy({ command: value, args: fields.args }) : "";
    return text ? { name: [...path, key].join("."), text } : [];
  });
}

function startedBy(fields: Fields): string {
  const texts = STARTING_FIELDS.map((key) => {
    // An editor's task may give a word as `{ "value": ... }`.
    const parts = [fields[key], key === "command" || key === "exec" ? fields.args : []].map((value) =>
      [value].flat().flatMap((word) => textsIn(isRecord(word) ? word.value : word)),
    );
    const [[first, ...rest] = [], args = []] = parts;
    if (first === undefined) return "";
    if (/url$/i.test(key)) return withoutLogin(first);
    return [first, ...[...rest, ...args].map(quote)].join(" ");
  });
  return texts.filter(Boolean).join(" ; ");
}

function recordsIn(value: unknown): Fields[] {
  return [value].flat().filter(isRecord);
}

function textsIn(value: unknown): string[] {
  return [value].flat().filter((each) => typeof each === "string");
}
