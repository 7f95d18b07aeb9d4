// .hookcage/hooks.local.json, which git ignores and so does not copy into a worktree.
import { expect, test } from "bun:test";
import { command, on, prompt, world } from "../../support/world.ts";

const FILE = ".hookcage/hooks.local.json";
const inWorktree = { cwd: "../linked" };

async function trustPersonal(w, options) {
  const [{ digest }] = (await w.json(["trust"], options)).reviews;
  expect((await w.cli(["trust", "--digest", digest], options)).exitCode).toBe(0);
}

async function withWorktree(content) {
  const w = world();
  w.write(".hookcage/.gitignore", "hooks.local.json\n");
  w.write(FILE, content);
  await w.git("init", "-q");
  await w.git("add", ".");
  await w.git("commit", "-qm", "First");
  await w.git("worktree", "add", "-q", "../linked");
  await trustPersonal(w);
  return w;
}

test("a new worktree runs what is approved in its main checkout, and is not asked to drop that", async () => {
  const w = await withWorktree({ hooks: {} });
  w.write(FILE, { hooks: on("UserPromptSubmit", command("./mine/say.sh")) });
  w.write("mine/say.sh", "#!/bin/sh\necho first");
  await trustPersonal(w);
  const left = expect.stringContaining("is only in the main checkout");
  expect(await w.run(prompt(), inWorktree)).toMatchObject({ context: "first", notices: [left] });
  expect(await w.cli(["trust"], inWorktree)).toMatchObject({ exitCode: 0, stdout: left });

  w.write("mine/say.sh", "#!/bin/sh\necho second");
  expect((await w.run(prompt(), inWorktree)).context).toBe("first");
  await trustPersonal(w);
  expect((await w.run(prompt(), inWorktree)).context).toBe("second");
});

test("import in a worktree does not displace the main checkout's, and adds to a copy", async () => {
  const w = await withWorktree({ hooks: on("UserPromptSubmit", command("echo main")) });
  w.write("../linked/.claude/settings.local.json", { hooks: on("UserPromptSubmit", command("echo own")) });
  expect(await w.cli(["import"], inWorktree)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("copy") });
  w.write(`../linked/${FILE}`, w.read(FILE));
  await w.cli(["import"], inWorktree);
  await trustPersonal(w, inWorktree);
  expect([(await w.run(prompt())).context, (await w.run(prompt(), inWorktree)).context]).toEqual(["main", "main\nown"]);
});

test("import works in a worktree that has no hooks from there, and that file can be removed again", async () => {
  const w = await withWorktree({ hooks: {} });
  w.write("../linked/.claude/settings.local.json", { hooks: on("UserPromptSubmit", command("echo own")) });
  expect((await w.cli(["import"], inWorktree)).exitCode).toBe(0);
  await trustPersonal(w, inWorktree);
  await w.exec(["rm", `../linked/${FILE}`]);
  expect(await w.run(prompt(), inWorktree)).toMatchObject({
    context: "own",
    notices: [expect.stringContaining("removed")],
  });
  expect((await w.cli(["trust"], inWorktree)).stderr).toContain("hookcage trust --digest");
  await trustPersonal(w, inWorktree);
  expect((await w.run(prompt(), inWorktree)).context).toBe("");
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
