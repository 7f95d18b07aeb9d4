import { describe, expect, test } from "bun:test";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../lib/base/system/sha256.ts";
import { PACKAGE, REPOSITORIES, writeRepository } from "../../fixtures/stored/repositories.ts";
import { localName, writeTeam } from "../../fixtures/stored/team.ts";
import { lacks } from "../../support/needs.ts";
import { bash, prompt, ROOT, world } from "../../support/world.ts";

const STORED = join(ROOT, "tests/fixtures/stored/version-1");

const stored = (w, path) => readFileSync(join(STORED, path), "utf8").replaceAll("ROOT", w.root);

/** A repository with the approval that the first release wrote for it. */
function approvedEarlier(name) {
  const w = world();
  writeRepository(w, name);
  const folder = join(w.state, "trust", sha256(w.workspace).slice(0, 32));
  for (const path of new Bun.Glob("**").scanSync(join(STORED, name))) {
    w.write(join(folder, path), stored(w, join(name, path)));
  }
  return w;
}

const decisions = async (w, ...lines) => {
  const results = [];
  for (const line of lines) results.push((await w.run(bash(line))).decision);
  return results;
};
const reviewOf = async (w) => (await w.json(["trust"])).reviews[0];

describe.skipIf(lacks("python3"))("an approval of the first release", () => {
  test.each(Object.keys(REPOSITORIES))("of %s is still trusted", async (name) => {
    expect((await approvedEarlier(name).repoSource()).state).toBe("trusted");
  });

  test("runs its hooks, and goes on running them from its copies after an edit", async () => {
    const w = approvedEarlier("plain");
    const lines = ["ls", "by-script", "by-python", "by-plugin"];
    const expected = ["continue", "block", "block", "block"];
    expect(await decisions(w, ...lines)).toEqual(expected);
    for (const path of [".hookcage/lib.sh", "rules/words.txt", "tools/words.py"]) w.write(path, "");
    rmSync(w.path(".hookcage/word.ts"));
    expect((await w.repoSource()).state).toBe("changed");
    expect(await decisions(w, ...lines)).toEqual(expected);
  });

  test("serves a package that is gone", async () => {
    const w = approvedEarlier("package");
    rmSync(w.path("node_modules"), { recursive: true });
    expect(await decisions(w, "ls", "by-plugin")).toEqual(["continue", "block"]);
  });

  test("keeps its digest where the same files are pinned, and trust offers to renew it", async () => {
    const w = approvedEarlier("plain");
    const [run] = (await w.run()).runs;
    expect(await reviewOf(w)).toMatchObject({ digest: run.trust_digest, approved: false });
    await w.trust();
    expect(await reviewOf(w)).toMatchObject({ digest: run.trust_digest, approved: true });
  });

  test("leaves code that it never pinned in sight, until it is renewed", async () => {
    const w = approvedEarlier("unseen-helper");
    w.write(".hookcage/checks/new.sh", "true");
    expect(await w.run()).toMatchObject({ decision: "continue", notices: [] });
    expect(await decisions(w, "by-helper")).toEqual(["block"]);
    const { approved, files } = await reviewOf(w);
    expect([approved, files.filter(({ change }) => change === "new").length]).toEqual([false, 2]);
    await w.trust();
    w.write(".hookcage/checks/word.sh", "");
    expect(await w.repoSource()).toMatchObject({ state: "changed", changed: [".hookcage/checks/word.sh"] });
  });

  test.each(["missing-import", "missing-late-import"])("with a %s holds until it is renewed", async (name) => {
    const w = approvedEarlier(name);
    for (const [path, text] of Object.entries(PACKAGE)) w.write(path, text);
    expect(await decisions(w, "ls")).not.toEqual(["continue"]);
    await w.trust();
    expect(await decisions(w, "ls", "by-plugin")).toEqual(["continue", "block"]);
  });

  test("holds once a file that it kept no copy of has changed", async () => {
    const w = approvedEarlier("large");
    expect(await decisions(w, "ls", "by-script")).toEqual(["continue", "block"]);
    w.write(".hookcage/guard.sh", "#!/bin/sh\n");
    expect(await decisions(w, "ls")).not.toEqual(["continue"]);
    expect(w.audit().at(-1)).toMatchObject({ type: "hook.hold", cause: expect.stringContaining("guard.sh") });
  });
});

test("the audit log of the first release is read whole", async () => {
  const w = world();
  const text = stored(w, "audit.jsonl");
  w.write(join(w.state, "audit.jsonl"), text);
  const records = (lines) => lines.trimEnd().split("\n").map(JSON.parse);
  expect(records((await w.cli(["log", "--json"])).stdout)).toEqual(records(text));
  const { stdout, stderr } = await w.cli(["log"]);
  expect([stdout, stderr]).toEqual([expect.stringContaining("python3 tools/guard.py"), ""]);
});

/** The user and the repository of team.ts, with the state folder that 0.2.0 left for them. */
function upgraded() {
  const w = world();
  writeTeam(w);
  const files = JSON.parse(readFileSync(join(STORED, "../0.2.0.json"), "utf8"));
  for (const [path, text] of Object.entries(files)) w.write(join(w.state, localName(path, w)), localName(text, w));
  return w;
}

describe("what 0.2.0 stored", () => {
  const GUARDED = ["by-repository", "by-users-pack", "by-script-of-pack", "by-data-of-pack", "by-program-of-pack"];

  test("keeps every guard on, also one that 0.2.0 pointed into its pack", async () => {
    expect(await decisions(upgraded(), "ls", ...GUARDED)).toEqual(["continue", ...GUARDED.map(() => "block")]);
  });

  test("keeps each hook's state, and the user's grants, wanted refusals and switches", async () => {
    const { context, notices } = await upgraded().run(prompt());
    const remembered = ["user", "repository", "granted", "pack-data", "personal", "pack-state", "users-pack"];
    expect(context.split("\n")).toEqual(remembered);
    expect(notices.filter((notice) => !notice.includes("hookcage trust"))).toEqual([expect.stringContaining("noisy")]);
  });

  test("keeps the state of a file that is broken at the first event", async () => {
    const w = upgraded();
    w.write(".hookcage/hooks.local.json", "{");
    expect((await w.run(prompt())).context.split("\n")).toContain("personal");
  });

  test("keeps the pins of a pack's run whose steps are migrated", async () => {
    const w = upgraded();
    w.write("scripts/check.sh", "exit 0");
    expect((await w.run({ hook_event_name: "Stop" })).reason).toContain("approved-check");
  });

  test("gives each hook file a state of its own from then on", async () => {
    const w = upgraded();
    await w.run(prompt());
    const [shared] = new Bun.Glob("workspaces/*-repo/state").scanSync({ cwd: w.state, onlyFiles: false });
    for (const name of ["repository", "personal"]) w.write(join(w.state, shared, name), `later-${name}`);
    const lines = (await w.run(prompt())).context.split("\n");
    expect(lines.filter((line) => /repository|personal/.test(line))).toEqual(["later-repository", "personal"]);
  });

  test("stays trusted where a pack's commands mean the same, and says what to write where they do not", async () => {
    const w = upgraded();
    const { sources } = await w.json(["list"]);
    const states = sources
      .filter(({ scope }) => scope === "repo")
      .map(({ state, unapprovable }) => [state, unapprovable]);
    const advice = expect.stringContaining("${CLAUDE_PLUGIN_ROOT}");
    expect(states).toEqual([
      ["changed", [advice, advice, advice]],
      ["trusted", []],
    ]);
  });

  test("approves a pack again only once its words mean what they did, or after revoke", async () => {
    const w = upgraded();
    const approve = async () => {
      const { digest } = (await w.json(["list"])).sources.find(({ scope }) => scope === "pack");
      return w.cli(["trust", "--digest", digest]);
    };
    expect(await approve()).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("meant the pack's file") });
    const written = w.read("~/pack/hooks.json");
    w.write("~/pack/hooks.json", written.replaceAll("./mine.sh", "${CLAUDE_PLUGIN_ROOT}/mine.sh"));
    expect([(await approve()).exitCode, await decisions(w, "by-users-pack")]).toEqual([0, ["block"]]);

    const other = upgraded();
    await other.cli(["revoke", "~/pack"]);
    expect((await other.json(["list"])).sources.find(({ scope }) => scope === "pack").unapprovable).toEqual([]);
  });

  test("opens its audit log whole", async () => {
    const w = upgraded();
    expect((await w.cli(["log", "--json"])).stdout.trimEnd().split("\n").map(JSON.parse)).toEqual(w.audit());
  });
});
