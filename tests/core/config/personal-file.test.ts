// .hookcage/hooks.local.json, which git ignores and so does not copy into a worktree.
import { expect, test } from "bun:test";
import { command, on, prompt, world } from "../../support/world.ts";
import { install } from "../hosts/support.ts";

const FILE = ".hookcage/hooks.local.json";
const inWorktree = { cwd: "../linked" };

async function trustPersonal(w, options) {
  const [{ digest }] = (await w.json(["trust"], options)).reviews;
  expect((await w.cli(["trust", "--digest", digest], options)).exitCode).toBe(0);
}

async function withWorktree(content) {
  const w = world();
  w.write(".hookcage/.gitignore", "hooks.local.json\n");
  w.write("pack/hooks.json", { hooks: on("UserPromptSubmit", command("./say.sh")) });
  w.write("pack/say.sh", "#!/bin/sh\necho approved");
  w.write(FILE, content);
  await w.git("init", "-q");
  await w.git("add", ".");
  await w.git("commit", "-qm", "First");
  await w.git("worktree", "add", "-q", "../linked");
  await trustPersonal(w);
  return w;
}

test("a new worktree runs its main checkout's, with nothing to review", async () => {
  const w = await withWorktree({ hooks: on("UserPromptSubmit", command('basename "$PWD"')) });
  expect(await w.run(prompt(), inWorktree)).toMatchObject({ context: "linked", notices: [] });
  expect((await w.cli(["check"], inWorktree)).exitCode).toBe(0);

  w.write(FILE, { hooks: on("UserPromptSubmit", command("echo unapproved")) });
  expect(await w.run(prompt(), inWorktree)).toMatchObject({
    context: "linked",
    notices: [expect.stringContaining("hookcage trust")],
  });
});

test("a script that git does not copy runs there as it is approved in the main checkout", async () => {
  const w = await withWorktree({ hooks: {} });
  w.write(FILE, { hooks: on("UserPromptSubmit", command("./mine/say.sh")) });
  w.write("mine/say.sh", "#!/bin/sh\necho first");
  await trustPersonal(w);
  expect(await w.run(prompt(), inWorktree)).toMatchObject({ context: "first", notices: [] });
  expect(await w.cli(["trust"], inWorktree)).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("already") });

  w.write("mine/say.sh", "#!/bin/sh\necho second");
  expect(await w.run(prompt(), inWorktree)).toMatchObject({ context: "first", notices: [expect.any(String)] });
  expect(await w.cli(["trust"], inWorktree)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("only in") });
  await trustPersonal(w);
  expect((await w.run(prompt(), inWorktree)).context).toBe("second");
});

test("import in a worktree keeps the hooks that it had from the main checkout", async () => {
  const w = await withWorktree({ hooks: on("UserPromptSubmit", command("echo main")) });
  w.write("../linked/.claude/settings.local.json", { hooks: on("UserPromptSubmit", command("echo own")) });
  await w.cli(["import"], inWorktree);
  await trustPersonal(w, inWorktree);
  expect([(await w.run(prompt())).context, (await w.run(prompt(), inWorktree)).context]).toEqual(["main", "main\nown"]);
});

test("uninstall in a worktree returns them to the main checkout", async () => {
  const w = await withWorktree({ hooks: on("UserPromptSubmit", command("echo main", { from: ["claude"] })) });
  await install(w, "claude");
  await w.cli(["uninstall", "claude"], inWorktree);
  expect(w.read(".claude/settings.local.json")).toContain("echo main");
});

test("a worktree's own comes first", async () => {
  const w = await withWorktree({ hooks: on("UserPromptSubmit", command("echo main")) });
  w.write(`../linked/${FILE}`, { hooks: on("UserPromptSubmit", command("echo own")) });
  await trustPersonal(w, inWorktree);
  expect([(await w.run(prompt())).context, (await w.run(prompt(), inWorktree)).context]).toEqual(["main", "own"]);
});

test("in a worktree its packs are that worktree's, as approved", async () => {
  const w = await withWorktree({ extends: ["./pack"], hooks: {} });
  w.write("pack/say.sh", "#!/bin/sh\necho edited in main");
  expect(await w.run(prompt(), inWorktree)).toMatchObject({ context: "approved", notices: [] });
  w.write("../linked/pack/hooks.json", { hooks: {} });
  expect((await w.run(prompt(), inWorktree)).context).toBe("approved");
});

test.each([
  [FILE, []],
  [".hookcage/hooks.json", ["missing-grant"]],
])("after a personal grant, check finds in %s: %j", async (file, codes) => {
  const w = world();
  w.write("~/rules.txt", "rule");
  w.write(file, { hooks: on("UserPromptSubmit", command("cat ~/rules.txt")) });
  await trustPersonal(w);
  await w.run(prompt());
  await w.cli(["allow", "--yes"]);
  expect((await w.run(prompt())).context).toBe("rule");
  expect((await w.json(["check"])).findings.map(({ code }) => code)).toEqual(codes);
});
