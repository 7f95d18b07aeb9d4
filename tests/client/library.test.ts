import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { bash, command, EXECUTABLE, on, prompt, ROOT, toolCall, world } from "../support/world.ts";
import { DENO, RUNTIMES } from "./runtimes.ts";

const guard = on("PreToolUse", command("echo not today >&2; exit 2"), "Bash");

test("the library and the example pass deno check", async () => {
  const { stderr, exitCode } = await world().exec([DENO, "check", "--quiet", "mod.ts", "examples/agent.ts"], {
    cwd: ROOT,
  });
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
});

test("importing it and making a client need no permission, so they do no work", async () => {
  const stdin = 'import { Hookcage } from "./mod.ts"; new Hookcage({ cwd: "/" }); console.log("made");';
  const result = await world().exec([DENO, "run", "--no-prompt", "-"], { cwd: ROOT, stdin });
  expect(result).toEqual({ stdout: "made\n", stderr: "", exitCode: 0 });
});

describe.each(RUNTIMES)("under %s", (_name, runtime) => {
  async function embed(w, calls, options = {}) {
    const stdin = { options: { executable: EXECUTABLE, ...options }, calls };
    const { stdout, stderr } = await w.exec([...runtime, join(import.meta.dir, "embedder.ts")], { stdin });
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  }

  test("the example lists, trusts and revokes, with the package's own executable", async () => {
    const w = world();
    w.repoHooks(guard);
    const typed = ["/hooks", "one", "/hooks trust", "n", "two", "/hooks trust", "y", "/hooks", "three"];
    const stdin = [...typed, "/hooks revoke", "four", ""].join("\n");
    const { stdout, stderr } = await w.exec([...runtime, join(ROOT, "examples/agent.ts")], { stdin });
    expect(stderr).toBe("");
    expect(stdout.match(/^(repo|one|two|three|four): .*\S|^\[audit\] trust.*/gm)).toEqual([
      "repo: untrusted",
      "one: continue",
      "two: continue",
      "[audit] trust.approve: approved",
      "repo: trusted",
      "three: block not today",
      "[audit] trust.revoke: revoked",
      "four: continue",
    ]);
  });

  test("onRecord sees what the audit log gets", async () => {
    const w = world();
    w.repoHooks(guard);
    const { digest } = await w.repoSource();
    const { records } = await embed(w, [["dispatch", bash()], ["trust", digest], ["dispatch", bash()], ["revoke"]]);
    expect(records.map(({ type }) => type)).toEqual(["hook.skip", "trust.approve", "hook.run", "trust.revoke"]);
    expect(records).toEqual(w.audit());
  });

  test("trust refuses a digest from before a change", async () => {
    const w = world();
    w.repoHooks(guard);
    const [{ reviews }] = (await embed(w, [["review"]])).results;
    w.repoHooks(on("PreToolUse", command("true")));
    const { results, records } = await embed(w, [["trust", reviews[0].digest], ["load"]]);
    expect(results[0].rejected).toStartWith("HookcageError: Nothing was approved");
    expect(results[1].sources[1].state).toBe("untrusted");
    expect(records).toEqual([]);
  });

  test("match explains and runs nothing", async () => {
    const w = world();
    w.userHooks({ ...on("PreToolUse", command("true"), "Bash"), ...on("Stop", command("true")) });
    const [{ hooks }] = (await embed(w, [["match", bash()]])).results;
    expect(hooks.map(({ event, action }) => `${event} ${action}`)).toEqual(["PreToolUse run", "Stop none"]);
    expect(w.audit()).toEqual([]);
  });

  test("the hook is confined and the embedder is not", async () => {
    const w = world();
    const diary = w.write("~/diary", "dear diary");
    w.userHooks(on("UserPromptSubmit", command('cat "$HOME"/dia* || echo refused')));
    const { results } = await embed(w, [
      ["dispatch", prompt()],
      ["read", diary],
    ]);
    expect(results).toMatchObject([{ context: "refused" }, "dear diary"]);
  });

  test("the workspace is the one around cwd, wherever the event says the agent is", async () => {
    const w = world();
    w.write("~/other/.hookcage/hooks.json", { hooks: guard });
    await w.trust({ cwd: "~/other" });
    const { results } = await embed(w, [["dispatch", w.event(bash())]], { cwd: w.path("~/other") });
    expect(results[0]).toMatchObject({ decision: "block", runs: [{ workspace: w.path("~/other") }] });
  });

  test("large events dispatched together each get their own answer", async () => {
    const w = world();
    w.userHooks(on("UserPromptSubmit", command("grep -o 'é[0-9]'")));
    const events = [1, 2, 3].map((number) => prompt(`${"é".repeat(200_000)}${number}`));
    const [answers] = (await embed(w, [["together", events]])).results;
    expect(answers.map(({ context }) => context)).toEqual(["é1", "é2", "é3"]);
  });

  test("an event that cannot be read blocks", async () => {
    const { results } = await embed(world(), [["dispatch", { nothing: true }]]);
    expect(results[0]).toMatchObject({ decision: "block", reason: expect.stringContaining("Cannot read the event") });
  });

  test("aborting ends and records the hook, and gives no verdict", async () => {
    const w = world();
    const started = w.write("out/keep", "").replace("keep", "started");
    w.userHooks(on("PreToolUse", command("touch out/started; sleep 500", { timeout: 600 })));
    const { results, records } = await embed(w, [
      ["abort", bash(), started],
      // The marker is there by now, so this one is aborted before it starts.
      ["abort", bash(), started],
    ]);
    expect(results).toEqual(Array(2).fill({ rejected: "Error: the user pressed Escape" }));
    expect(records).toMatchObject([{ type: "hook.run", exit_code: null }, { type: "hook.hold" }]);
    expect(records).toEqual(w.audit());
  });

  test.each([
    [{ sessionKind: "desk" }, "run", "block"],
    [{ sessionKind: "child" }, "skip", "continue"],
    [{ toolsUser: true }, "skip", "continue"],
  ])("in a salaam session with %j, hooks %s", async (options, action, decision) => {
    const w = world();
    w.userHooks(guard);
    const event = w.event(toolCall("salaam_local", { command: "ls" }));
    const { results } = await embed(
      w,
      [
        ["match", event],
        ["dispatch", event],
      ],
      { host: "salaam", ...options },
    );
    expect(results).toMatchObject([{ hooks: [{ action }] }, { decision }]);
  });

  test("an unknown host is an error", async () => {
    const { results } = await embed(world(), [["dispatch", bash()]], { host: "nobody" });
    expect(results[0].rejected).toMatch(/^HookcageError: .*"nobody"/);
  });

  test("Bun's variables do not reach the executable, and others do", async () => {
    const w = world();
    const preload = w.write("preload.ts", 'console.log("taken over");');
    w.userHooks(on("UserPromptSubmit", command("echo $GREETING", { sandbox: { env: ["GREETING"] } })));
    const environment = { ...w.env, GREETING: "hello", BUN_OPTIONS: `--preload ${preload}`, BUN_BE_BUN: "1" };
    const { results } = await embed(w, [["dispatch", prompt()]], { environment });
    expect(results[0].context).toBe("hello");
  });

  test("an executable in the workspace is refused, however it is named", async () => {
    const w = world();
    const inside = w.write("tools/hookcage", `#!/bin/sh\nexec '${EXECUTABLE}' "$@"\n`);
    symlinkSync(inside, w.path("~/link"));
    const outside = w.write("~/hookcage", w.read(inside));
    const load = async (executable) => (await embed(w, [["load"]], { executable })).results[0];
    expect((await load(inside)).rejected).toContain("is in the workspace");
    expect((await load(w.path("~/link"))).rejected).toContain("is in the workspace");
    expect((await load("hookcage")).rejected).toContain("absolute path");
    expect((await load(outside)).workspace).toBe(w.workspace);
  });

  test("an executable that is missing or gives no answer is an error, never a verdict", async () => {
    const w = world();
    const dispatch = async (executable) => (await embed(w, [["dispatch", bash()]], { executable })).results[0];
    expect((await dispatch(w.path("~/absent"))).rejected).toStartWith("HookcageError: Cannot start");
    expect((await dispatch(w.write("~/mute", "#!/bin/sh\n"))).rejected).toContain("gave no answer");
  });
});
