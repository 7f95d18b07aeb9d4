import { describe, expect, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import Ajv from "ajv";
import * as prettier from "prettier";
import { addPlugin } from "../../../lib/cli/new/add-plugin.ts";
import { EVENTS } from "../../../lib/core/event/events.ts";
import { typeErrors } from "../../support/tsc.ts";
import { bash, command, on, plugin, world } from "../../support/world.ts";

function validator(w, path) {
  return new Ajv({ strict: false }).compile(JSON.parse(w.read(path)));
}

describe("init", () => {
  test("sets up the workspace from a folder inside it, and git sees nothing that is generated", async () => {
    const w = world();
    await w.git("init");
    w.write("src/a.txt", "");
    expect((await w.cli(["init"], { cwd: "src" })).exitCode).toBe(0);
    expect((await w.repoSource()).state).toBe("untrusted");
    expect((await w.git("ls-files", "--others", "--exclude-standard", ".hookcage")).trim().split("\n")).toEqual(
      [".gitignore", "hooks.json", "tsconfig.json"].map((name) => `.hookcage/${name}`),
    );
  });

  test("creates only what is missing", async () => {
    const w = world();
    await w.cli(["init"]);
    const edited = ["hooks.json", "tsconfig.json"].map((name) => `.hookcage/${name}`);
    for (const path of edited) w.write(path, "mine");
    rmSync(w.path(".hookcage/types"), { recursive: true });
    expect((await w.cli(["init"])).stdout.match(/^created.*/gm)).toEqual(["created  .hookcage/types"]);
    expect(edited.map((path) => w.read(path))).toEqual(["mine", "mine"]);
  });

  test.each(["init", "test", "trust"])(
    "%s renews what another build generated, and keeps the approval",
    async (name) => {
      const w = world();
      await w.cli(["new", "releases"]);
      await w.trust();
      const generated = ["hooks.schema.json", "types/node_modules/hookcage/plugin/api.d.ts"].map(
        (it) => `.hookcage/${it}`,
      );
      const current = generated.map((path) => w.read(path));
      for (const path of [...generated, ".hookcage/types/node_modules/gone.d.ts"]) w.write(path, "older");
      w.write(".hookcage/types/.gitignore", "# For editors only. To get this folder back, run: hookcage init\n*\n");
      rmSync(w.path(".hookcage/cases.schema.json"));

      expect((await w.cli([name])).exitCode).toBe(0);
      expect(generated.map((path) => w.read(path))).toEqual(current);
      expect(["types/node_modules/gone.d.ts", "cases.schema.json"].map((it) => w.exists(`.hookcage/${it}`))).toEqual([
        false,
        true,
      ]);
      expect((await w.repoSource()).state).toBe("trusted");
    },
  );

  test("never replaces a folder named types that is the user's own", async () => {
    const w = world();
    w.write(".hookcage/types/mine.d.ts", "mine");
    await w.cli(["init"]);
    await w.cli(["test"]);
    expect(readdirSync(w.path(".hookcage/types"))).toEqual(["mine.d.ts"]);
  });

  test("other commands generate nothing in a folder that it has not set up, or through a link", async () => {
    const w = world();
    w.repoHooks({});
    await w.cli(["trust"]);
    expect(readdirSync(w.path(".hookcage"))).toEqual(["hooks.json"]);

    rmSync(w.path(".hookcage"), { recursive: true });
    w.write("~/elsewhere/tsconfig.json", "./types/node_modules");
    symlinkSync(w.path("~/elsewhere"), w.path(".hookcage"));
    await w.cli(["trust"]);
    expect(readdirSync(w.path("~/elsewhere"))).toEqual(["tsconfig.json"]);
  });

  test("writes nothing through a repository's links", async () => {
    const w = world();
    mkdirSync(w.path("~/elsewhere"));
    symlinkSync(w.path("~/elsewhere"), w.path(".hookcage"));
    expect(await w.cli(["init"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("leaves the workspace"),
    });

    rmSync(w.path(".hookcage"));
    mkdirSync(w.path(".hookcage"));
    symlinkSync(w.path("~/elsewhere"), w.path(".hookcage/types"));
    symlinkSync(w.path("~/elsewhere/new"), w.path(".hookcage/tsconfig.json"));
    expect((await w.cli(["init"])).exitCode).toBe(0);
    expect(readdirSync(w.path("~/elsewhere"))).toEqual([]);
  });

  test("does not make the home folder a workspace", async () => {
    const w = world();
    expect(await w.cli(["init"], { cwd: w.home })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("--user"),
    });
    expect(w.exists("~/.hookcage")).toBe(false);
  });

  test("its schemas take what each hook file takes", async () => {
    const w = world();
    await w.cli(["init"]);
    await w.cli(["init", "--user"]);
    const schemas = [".hookcage", "~/.config/hookcage"].map((folder) => validator(w, `${folder}/hooks.schema.json`));
    const accepts = (handler) => schemas.map((valid) => valid({ hooks: on("PreToolUse", handler, "Bash") }));

    expect(accepts(command("x", { timeout: 5, sandbox: { read: ["~/a"] } }))).toEqual([true, true]);
    expect(accepts(plugin("a.ts", { options: { any: 1 } }))).toEqual([true, true]);
    expect(accepts({ type: "plugin", name: "guard" })).toEqual([true, true]);
    expect(accepts(command("x", { canApprove: true }))).toEqual([false, true]);
    expect(accepts(command("x", { sandbox: "off" }))).toEqual([false, true]);
    expect(accepts(command("x", { timeout: "5" }))).toEqual([false, false]);
    expect(accepts(command("x", { sandbox: { netwrok: true } }))).toEqual([false, false]);
    expect(accepts({ type: "plugin" })).toEqual([false, false]);
    expect(accepts({ type: "plugin", name: "gaurd" })).toEqual([false, false]);
    expect(accepts({ type: "plugin", name: "guard", options: { absent: 1 } })).toEqual([false, false]);
    expect(w.read(".hookcage/hooks.schema.json")).toContain("or a list of hosts");
  });
});

describe("new", () => {
  test("gives every event a plugin that type-checks, fits the schemas and passes its cases", async () => {
    const w = world();
    await w.cli(["init"]);
    const folder = { scope: "repo", path: w.path(".hookcage"), hookFile: w.path(".hookcage/hooks.json") };
    const validCases = validator(w, ".hookcage/cases.schema.json");
    for (const event of Object.keys(EVENTS)) {
      await addPlugin(folder, event, event);
      expect(validCases(JSON.parse(w.read(`.hookcage/${event}.cases.json`)))).toBe(true);
    }
    expect(validator(w, ".hookcage/hooks.schema.json")(Bun.JSONC.parse(w.read(folder.hookFile)))).toBe(true);
    expect(await typeErrors(folder.path)).toEqual([]);
    const { cases } = await w.json(["test"]);
    expect(cases.length).toBeGreaterThan(Object.keys(EVENTS).length);
    expect(cases.filter(({ failures, runs }) => failures.length > 0 || runs.length !== 1)).toEqual([]);
  });

  test("registers one file for several events", async () => {
    const w = world();
    const events = ["PreToolUse", "PostToolUse", "Stop", "Notification"];
    expect(await w.cli(["new", "all", "--event", events.join()])).toMatchObject({ exitCode: 0, stderr: "" });
    expect((await w.repoSource()).hooks.map(({ event, label }) => [event, label])).toEqual(
      events.map((event) => [event, ".hookcage/all.ts"]),
    );
    expect(await typeErrors(w.path(".hookcage"))).toEqual([]);
    expect(await w.json(["test"])).toMatchObject({ passed: 7, failed: 0 });
    const text = w.read(".hookcage/all.ts");
    expect(await prettier.format(text, { filepath: "all.ts" })).toBe(text);
  });

  test("says when no agent sends the event", async () => {
    expect((await world().cli(["new", "watch", "--event", "Stop,FileChanged"])).stderr).toContain(
      "sends it FileChanged",
    );
  });

  test("keeps a hook file as it was saved, and its cases pass beside hooks that block", async () => {
    const w = world();
    const start = '\uFEFF// mine\r\n{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n';
    const group = '\t\t\t{ "hooks": [{ "type": "command", "command": "exit 2" }] }, // why\r\n';
    w.write(".hookcage/hooks.json", `${start}${group}\t\t],\r\n\t},\r\n}\r\n`);
    expect((await w.cli(["new", "done.ts", "--event", "Stop"])).exitCode).toBe(0);
    expect(w.read(".hookcage/hooks.json")).toStartWith(start + group);
    expect(await w.json(["test"])).toMatchObject({ passed: 2, failed: 0 });
  });

  test("--user adds a hook that is in force at once", async () => {
    const w = world();
    await w.cli(["new", "mine", "--user"]);
    expect(await w.run(bash("npm publish"))).toMatchObject({ decision: "block" });
    expect(await w.json(["test", "--user"])).toMatchObject({ passed: 2, failed: 0 });
    expect(w.exists(".hookcage")).toBe(false);
  });

  test.each([
    [["../escape"], {}, 2, "cannot name a plugin"],
    [["a", "--event", "stop"], {}, 2, 'Did you mean "Stop"?'],
    [["a"], { "a.ts": "mine" }, 1, "a.ts already exists"],
    [["a"], { "a.cases.json": "mine" }, 1, "a.cases.json already exists"],
    [["a"], { "hooks.json": "{ oops" }, 1, "hooks.json:1:3"],
    [["a"], { "hooks.json": '{ "hooks": { "PreToolUse": 1 } }' }, 1, "must be a list"],
  ])("%j beside %j is refused, and nothing is written", async (args, files, exitCode, message) => {
    const w = world();
    mkdirSync(w.path(".hookcage"));
    for (const [name, text] of Object.entries(files)) w.write(`.hookcage/${name}`, text);
    expect(await w.cli(["new", ...args])).toMatchObject({ exitCode, stderr: expect.stringContaining(message) });
    const left = readdirSync(w.path(".hookcage")).map((name) => [name, w.read(`.hookcage/${name}`)]);
    expect(Object.fromEntries(left)).toEqual(files);
  });
});

test("Prettier finds nothing to change in what init, new and import write, so it does not end an approval", async () => {
  const w = world();
  for (const event of ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "SessionStart", "Notification"]) {
    await w.cli(["new", event, "--event", event]);
  }
  w.write(".claude/settings.json", { hooks: on("Stop", command('echo "$TEAM_NAME"')) });
  await w.cli(["import"]);
  expect(w.read(".hookcage/hooks.json")).toContain('["TEAM_NAME"]');
  for (const name of readdirSync(w.path(".hookcage")).filter((name) => name !== "types" && name !== ".gitignore")) {
    const text = w.read(`.hookcage/${name}`);
    expect(await prettier.format(text, { filepath: name })).toBe(text);
  }
});

test("new refuses a name that differs from another only in case, since one of the two would not load", async () => {
  const w = world();
  await w.cli(["new", "deploy"]);
  expect(await w.cli(["new", "Deploy"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("deploy.ts already exists"),
  });
});

test("a generated file that a pin covers is not renewed, so the approval stays", async () => {
  const w = world();
  await w.cli(["new", "check"]);
  w.repoHooks({ Stop: [{ hooks: [{ type: "command", command: "true", pin: [".hookcage/*.json"] }] }] });
  w.write(".hookcage/hooks.schema.json", "{}");
  await w.trust();
  await w.cli(["test"]);
  expect((await w.repoSource()).state).toBe("trusted");
});
