// Runs one table of hooks and agent steps on a real client: natively, and after `import` and `install`. On Claude Code,
// `expectSame` also runs it in the two ways of the bridge.
import { expect } from "bun:test";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { install } from "../../../core/hosts/support.ts";
import { world } from "../../../support/world.ts";
import { drive } from "../drive.ts";

/** Copilot's own files cannot be imported, but it also runs a project's hooks for Claude Code. */
const FILES = {
  claude: { user: "~/.claude/settings.json", repo: ".claude/settings.json" },
  codex: { user: "~/.codex/hooks.json" },
  gemini: { user: "~/.gemini/settings.json" },
  copilot: { repo: ".claude/settings.json" },
};
const ENVIRONMENT = { claude: { ENABLE_TOOL_SEARCH: "false" }, copilot: { COPILOT_ALLOW_ALL: "true" } };

export const call = (name, input) => ({ name, input });
/** A line of shell that prints `output` as JSON. */
export const prints = (output) => `printf '%s\\n' '${JSON.stringify(output)}'`;
export const specific = (hookEventName, fields) => prints({ hookSpecificOutput: { hookEventName, ...fields } });

/**
 * A row of the table. `script` is shell, with the event in `$event`. Each run is noted as the row's `label`, or its
 * event, and then what the call is about.
 */
export const hook = (event, script = "", fields = {}) => ({ event, script, ...fields });

const ABOUT = `.tool_input | objects | .command // .file_path // .notebook_path // .path // .pattern // empty`;

function writeHooks(w, rows, file, seesName) {
  const hooks = {};
  for (const [index, { event, script, matcher, label: _label, ...fields }] of rows.entries()) {
    const name = seesName ? '(.tool_name // "")' : '""';
    const note = `jq -r --arg on ${index} '[$on, ${name}, ([${ABOUT}][0] // "" | sub("^/.*/home/(project/)?"; ""))] | map(select(. != "")) | join(" ")'`;
    // Natively, Claude Code quotes a hook's command to the model, so the markers are kept in a script.
    const path = `${file.startsWith("~") ? "~/" : ""}hooks/${index}.sh`;
    const text = `#!/bin/sh\nevent=$(cat)\nprintf %s "$event" | ${note} >> ${w.path("notes/fired")}\n${script}\n`;
    hooks[event] ??= [];
    hooks[event].push({ matcher, hooks: [{ type: "command", command: w.write(path, text), ...fields }] });
  }
  w.write("notes/fired", "");
  w.write(file, { hooks });
}

/** Makes the session's own agent one with a hook on each of `events`, so that hookcage must answer those alone. */
function closeEvents(w, events) {
  const hooks = Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: "command", command: "true" }] }]]));
  w.write(".claude/agents/main.md", `---\n${JSON.stringify({ name: "main", description: "Main", hooks })}\n---\nWork.`);
  w.write(".claude/settings.local.json", { agent: "main" });
}

/**
 * `way` is `native`, `imported`, `bridged` for a project's hooks that are only approved, or `in place` for the user's
 * hooks while hookcage answers in Claude Code's place.
 */
async function observe(host, { hooks, calls = [], setup, scope, backend, sessions = [{}], ...options }, way) {
  const caged = way !== "native";
  const w = world({ sandbox: caged && backend ? { backend } : undefined });
  const file = FILES[host][{ bridged: "repo", "in place": "user" }[way] ?? scope ?? Object.keys(FILES[host])[0]];
  await w.git("init", "-q");
  writeHooks(w, hooks, file, host === "claude");
  await setup?.(w);
  let imported = "";
  if (way === "in place")
    closeEvents(
      w,
      hooks.map(({ event }) => event),
    );
  if (way === "bridged" || way === "in place") {
    await install(w, host);
    await w.trustAll();
  } else if (caged) {
    const result = await w.cli(["import"]);
    expect(result).toMatchObject({ exitCode: 0 });
    imported = result.stdout.replace(/\s+/g, " ");
    await install(w, host);
    if (w.exists(".hookcage/hooks.json")) await w.trust();
  }
  const env = { ...ENVIRONMENT[host], ...options.env };
  const [turns, shown] = [[], []];
  for (const session of sessions) {
    const steps = session.calls ?? (typeof calls === "function" ? calls(w) : calls);
    const result = await drive(w, host, steps, { ...options, env, ...session });
    turns.push(...result.turns);
    shown.push(result.shown);
  }
  const files = readdirSync(w.root, { recursive: true }).map((path) => basename(path));
  const seen = {
    fired: w
      .read("notes/fired")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.replace(/^\d+/, (row) => hooks[row].label ?? hooks[row].event))
      .sort(),
    ran: [...new Set(files.filter((name) => name.startsWith("ran-")))].sort(),
    told: [...new Set(turns.join().match(/MARK-[\w-]+/g))].sort(),
    turns: turns.length,
  };
  return { w, seen, imported, shown: shown.join() };
}

/**
 * `seen` is which hooks fired, which `ran-*` files the steps made, which `MARK-*` words the model was sent, and how many
 * turns it took. Unless the table says that one `stays`, every hook must have moved.
 */
export async function sideBySide(host, table) {
  const [native, caged] = await Promise.all([observe(host, table, "native"), observe(host, table, "imported")]);
  expect(native.seen.fired).not.toBeEmpty();
  if (table.stays) expect(caged.imported).toMatch(new RegExp(`stays: .*${table.stays}`));
  else expect(caged.imported).not.toContain("stays:");
  if (!table.stays) expect(caged.w.audit().filter(({ type }) => type === "hook.run").length).toBeGreaterThan(0);
  return { native, caged };
}

/**
 * `expected` is part of what the client does natively, so that two runs in which nothing happens cannot pass.
 * The table's `differs` has what a way of the bridge does otherwise, as the manual says.
 */
export async function expectSame(host, table, expected) {
  const { native, caged } = await sideBySide(host, table);
  expect(native.seen).toMatchObject(expected);
  expect(caged.seen).toEqual(native.seen);
  const ways = host === "claude" && !table.stays ? ["bridged", "in place"] : [];
  const others = await Promise.all(ways.map((way) => observe(host, table, way)));
  for (const [index, way] of ways.entries())
    expect({ way, ...others[index].seen }).toEqual({ way, ...native.seen, ...table.differs?.[way] });
  return { native, caged };
}

/** For a row of the docs' table: `import` says `warning`, and hookcage differs in `difference` and in nothing else. */
export async function expectDifference(host, table, warning, difference) {
  const { native, caged } = await sideBySide(host, table);
  expect(caged.imported.toLowerCase()).toContain(warning);
  expect(native.seen).not.toMatchObject(difference);
  expect(caged.seen).toEqual({ ...native.seen, ...difference });
}

/** The runs in one list that the other lacks. */
export const without = (all, some) => all.filter((line) => !some.includes(line));
