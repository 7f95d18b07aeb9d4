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

test.each([FILE, ".hookcage/hooks.json"])("a personal grant serves a hook of %s", async (file) => {
  const w = world();
  w.write("~/rules.txt", "rule");
  w.write(file, { hooks: on("UserPromptSubmit", command("cat ~/rules.txt")) });
  await trustPersonal(w);
  expect((await w.run(prompt())).context).toBe("");
  await w.cli(["allow", "--yes"]);
  expect((await w.run(prompt())).context).toBe("rule");
});

test("each hook file and each pack has private folders of its own", async () => {
  const w = world();
  const folders = "$HOOKCAGE_STATE_DIR $HOOKCAGE_CACHE_DIR $TMPDIR /dev/shm";
  const hooksOf = (name) => ({
    ...on("SessionStart", command(`for folder in ${folders}; do touch $folder/${name}; done`)),
    ...on("UserPromptSubmit", command(`echo ${name}: $(for folder in ${folders}; do ls $folder; done)`)),
  });
  for (const name of ["one", "two"]) w.write(`${name}/hooks.json`, { hooks: hooksOf(name) });
  w.write(".hookcage/hooks.json", { extends: ["./one", "./two"], hooks: hooksOf("shared") });
  w.write(FILE, { hooks: hooksOf("personal") });
  for (const { digest } of (await w.json(["trust"])).reviews) await w.cli(["trust", "--digest", digest]);
  await w.run({ hook_event_name: "SessionStart" });
  const expected = ["shared", "one", "two", "personal"].map((name) => `${name}:${` ${name}`.repeat(4)}`);
  expect((await w.run(prompt())).context.split("\n")).toEqual(expected);
});

test("identical hooks of two files run once, unless their files approved different versions of the script", async () => {
  const w = world();
  w.write("say.sh", "echo old");
  for (const file of [FILE, ".hookcage/hooks.json"])
    w.write(file, { hooks: on("UserPromptSubmit", command("sh say.sh")) });
  for (const { digest } of (await w.json(["trust"])).reviews) await w.cli(["trust", "--digest", digest]);
  expect((await w.run(prompt())).context).toBe("old");
  w.write("say.sh", "echo new");
  await w.trust();
  expect((await w.run(prompt())).context).toBe("new\nold");
});
