// A pack of thousands of files is covered whole, though an event reads only what its hooks open.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { bash, command, on, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

/** The hook runs the prompt as shell text in the pack's folder, so no reading of its code could find those files. */
async function approvedPack(sandbox, { pages = 150, hooks = {} } = {}) {
  const w = world({ sandbox });
  w.write("~/pack/hooks/hooks.json", {
    hooks: { ...on("UserPromptSubmit", command('sh "${CLAUDE_PLUGIN_ROOT}/start.sh"')), ...hooks },
  });
  w.write("~/pack/start.sh", 'cd "$CLAUDE_PLUGIN_ROOT"; eval "$(jq -r .prompt)" 2>/dev/null; true');
  w.write("~/pack/lib/deep/say.sh", "#!/bin/sh\necho approved");
  w.write("~/pack/data/rules.txt", "rule");
  for (let page = 0; page < pages; page++) w.write(`~/pack/docs/${page}.md`, `page ${page}`);
  w.userHooks({}, { extends: ["~/pack"] });
  w.review = async () => (await w.json(["trust"])).reviews[0];
  w.approve = async () => expect((await w.cli(["trust", "--digest", (await w.review()).digest])).exitCode).toBe(0);
  w.said = async (line) => (await w.run(prompt(line))).context;
  await w.approve();
  return w;
}

describe.each(BACKENDS)("under $backend", (sandbox) => {
  const testHere = test.skipIf(lacksBackend(sandbox));

  testHere("an edited file is served as approved, told when it is used, and then reviewed", async () => {
    const w = await approvedPack(sandbox);
    w.write("~/pack/lib/deep/say.sh", "#!/bin/sh\necho edited");
    expect(await w.run(prompt("cat data/rules.txt"))).toMatchObject({ context: "rule", notices: [] });
    const told = [expect.stringContaining("The pack ~/pack has changed")];
    expect(await w.run(prompt("lib/deep/say.sh"))).toMatchObject({ context: "approved", notices: told });

    const { state, files } = await w.review();
    expect([state, files.filter(({ change }) => change !== "unchanged").map(({ path }) => path)]).toEqual([
      "changed",
      ["lib/deep/say.sh"],
    ]);
    await w.approve();
    expect(await w.said("lib/deep/say.sh")).toBe("edited");
  });

  testHere("a new program or link is hidden, whatever its name", async () => {
    const w = await approvedPack(sandbox);
    w.write("~/pack/lib/a.png", "picture");
    w.write("~/pack/lib/b.png", "#!/bin/sh");
    symlinkSync("a.png", w.path("~/pack/lib/c.log"));
    expect(await w.said("cat lib/a.png lib/b.png lib/c.log")).toBe("picture");
  });

  testHere("removed folders stay, and new files and links are hidden", async () => {
    const w = await approvedPack(sandbox);
    for (const folder of ["lib", "data"]) rmSync(w.path(`~/pack/${folder}`), { recursive: true });
    w.write("~/pack/other/rules.txt", "swapped");
    w.write("~/pack/docs/new.sh", "echo new");
    symlinkSync("other", w.path("~/pack/data"));
    symlinkSync("other", w.path("~/pack/alias"));
    const line =
      "ls lib/deep; lib/deep/say.sh; cat data/rules.txt alias/rules.txt; sh docs/new.sh; echo; ls docs | wc -l";
    expect(await w.said(line)).toBe("say.sh\napproved\nrule\n150");
  });
});

test("with no supervisor, any change stops the hook", async () => {
  const w = await approvedPack({ supervisor: false });
  expect(await w.said("lib/deep/say.sh")).toBe("approved");
  w.write("~/pack/lib/deep/say.sh", "#!/bin/sh\necho edited");
  expect(await w.run(prompt("lib/deep/say.sh"))).toMatchObject({
    context: "",
    notices: [expect.stringContaining("say.sh has changed")],
  });
});

test("a guard holds if the trust store has lost its lists", async () => {
  const w = await approvedPack(undefined, { hooks: on("PreToolUse", command("cat $CLAUDE_PLUGIN_ROOT/data/*.txt")) });
  expect((await w.run(bash())).decision).toBe("continue");
  const [repository] = readdirSync(join(w.state, "trust"));
  rmSync(join(w.state, "trust", repository, "files"), { recursive: true });
  expect((await w.run(bash())).decision).toBe("ask");
});

test("what an event reads of the approval does not grow with the pack, and the review counts the rest", async () => {
  const sizes = [];
  for (const pages of [150, 2500]) {
    const w = await approvedPack(undefined, { pages });
    const folder = join(w.state, "trust", readdirSync(join(w.state, "trust"))[0]);
    sizes.push(
      readFileSync(
        join(
          folder,
          readdirSync(folder).find((name) => name.endsWith(".json")),
        ),
      ).length,
    );
    await w.cli(["revoke", "~/pack"]);
    const { stdout } = await w.cli(["trust"]);
    expect(stdout.replace(/\s+/g, " ")).toContain(`${(pages + 3).toLocaleString("en")} files in packs`);
    expect(stdout.split("\n").length).toBeLessThan(40);
  }
  expect(sizes[1]).toBe(sizes[0]);
});

test("the review shows the scripts that a hook reaches by computed paths, however long", async () => {
  const w = world();
  w.write("~/pack/hooks/hooks.json", {
    hooks: on("Stop", command('R=$CLAUDE_PLUGIN_ROOT; for d in $R; do node "$d/run.js" steps/long.js; done')),
  });
  w.write("~/pack/run.js", 'require("./lib/helper"); // lib/mentioned.js');
  w.write("~/pack/steps/long.js", `${"step();\n".repeat(3000)}LAST_STEP`);
  for (const name of ["helper", "mentioned", "unused"]) w.write(`~/pack/lib/${name}.js`, `IN_${name}`);
  w.userHooks({}, { extends: ["~/pack"] });
  expect((await w.cli(["trust"])).stdout.match(/LAST_STEP|\bIN_\w+/g)).toEqual(["IN_helper", "LAST_STEP"]);
  expect((await w.cli(["trust", "--full"])).stdout).toContain("IN_unused");
});
