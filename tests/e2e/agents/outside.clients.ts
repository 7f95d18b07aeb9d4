// The inventory lists the files whose hooks the real clients run, and a session is told of them.
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { install } from "../../core/hosts/support.ts";
import { command, on, world } from "../../support/world.ts";
import { clientEnvironment, drive } from "./drive.ts";

const TRUSTING = { env: { COPILOT_ALLOW_ALL: "true" } };
const json = (text) => ({ hooks: on("SessionStart", command(text)) });
const flat = (bash) => ({ version: 1, hooks: { sessionStart: [{ type: "command", bash }] } });
const toml = (text) => `[[hooks.SessionStart]]\n[[hooks.SessionStart.hooks]]\ntype = "command"\ncommand = "${text}"\n`;
const extension = (folder, host = "gemini") => ({
  [`${folder}/${host}-extension.json`]: { name: basename(folder), version: "1.0.0" },
  [`${folder}/hooks/hooks.json`]: json,
});

/** A function stands for a file with a hook. Some of these files are ones that the client does not read. */
const FILES = {
  claude: { ".claude/settings.json": json, ".claude/settings.local.json": json, ".claude/hooks.json": json },
  codex: { ".codex/hooks.json": json, ".codex/config.toml": toml, ".claude/settings.json": json },
  gemini: {
    ".gemini/settings.json": json,
    ...extension("~/.gemini/extensions/on"),
    ...extension("~/.gemini/extensions/off"),
    ...extension(".gemini/extensions/unread"),
  },
  qwen: {
    ".qwen/settings.json": json,
    ".claude/settings.json": json,
    ...extension("~/.qwen/extensions/on", "qwen"),
    ...extension("~/.qwen/extensions/off", "qwen"),
    ...extension(".qwen/extensions/unread", "qwen"),
  },
  droid: {
    ".factory/hooks.json": (text) => on("Stop", command(text)),
    ".factory/settings.json": json,
    ".factory/settings.local.json": json,
    ".claude/settings.json": json,
  },
  copilot: {
    ".github/hooks/below/a.json": flat,
    ".github/copilot/settings.json": flat,
    ".github/copilot/settings.local.json": flat,
    ".claude/settings.local.json": json,
    "~/.copilot/settings.json": flat,
    ".gemini/settings.json": json,
  },
};

test.each(Object.keys(FILES))("%s: list shows exactly the hooks that ran", async (host) => {
  const w = world();
  await install(w, host);
  // Take away the bridge, if there is one, so that the client runs its hooks itself.
  await w.exec(["rm", "-rf", w.path("~/.claude/skills/hookcage")]);
  w.write("marks/.keep", "");
  for (const [index, [path, content]] of Object.entries(FILES[host]).entries())
    w.write(path, typeof content === "function" ? content(`touch ${w.path(`marks/${index}`)}`) : content);
  if (host === "gemini" || host === "qwen") {
    const disable = [`${process.env.HOSTS_PREFIX}/node_modules/.bin/${host}`, "extensions", "disable", "off"];
    await w.exec(disable, { env: { ...clientEnvironment(w), GEMINI_API_KEY: "dummy" } });
    expect(w.read(`~/.${host}/extensions/extension-enablement.json`)).toContain("!");
  }
  await drive(w, host, [], TRUSTING);
  const { inventory } = await w.json(["list"]);
  const listed = inventory.flatMap(({ kind, agents, text }) => (kind === "hook" && agents.includes(host) ? text : []));
  const ran = readdirSync(w.path("marks")).filter((name) => name !== ".keep");
  expect(ran.length).toBeGreaterThan(1);
  expect(listed.map((text) => basename(text)).sort()).toEqual(ran.sort());
});

test("gemini: the first session shows the notice, and the second does not", async () => {
  const w = world();
  await install(w, "gemini");
  w.write(".gemini/settings.json", json("true"));
  expect((await drive(w, "gemini")).shown).toContain("from .gemini/settings.json (new)");
  expect((await drive(w, "gemini")).shown).not.toContain("outside hookcage");
});
