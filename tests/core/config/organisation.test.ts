// Each test has a private /etc and /dev, so nothing here reaches this machine's own file or system log.
import { describe, expect, onTestFinished, test } from "bun:test";
import { chmodSync, chownSync, mkdirSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { readPage } from "../../e2e/docs/markdown.ts";
import { lacksRoot } from "../../support/needs.ts";
import { bash, command, eventually, on, prompt, toolCall, world } from "../../support/world.ts";
import { privateMachine, says } from "../hosts/support.ts";

const FILE = "/etc/hookcage/hooks.json";
const refuses = (word, fields = {}) => command(`echo ${word} >&2; exit 2`, fields);

/** A world whose commands all run on a machine with this file. */
async function governed(content) {
  const w = world();
  const machine = await privateMachine(w);
  mkdirSync(machine.path("/etc/hookcage"), { mode: 0o755 });
  const decide = (next) =>
    writeFileSync(machine.path(FILE), typeof next === "string" ? next : JSON.stringify(next), { mode: 0o644 });
  decide(content);
  return Object.assign(w, { cli: machine.cli, machine, decide });
}

describe.skipIf(lacksRoot())("an organisation's file", () => {
  test("has guards whose refusals point to whoever manages the machine, since allow cannot help", async () => {
    const w = await governed({ hooks: on("PreToolUse", command("cat ~/rules.txt")) });
    w.write("~/rules.txt", "");
    const { decision, reason } = await w.run();
    expect([decision, reason]).toEqual(["ask", expect.stringMatching(/ask whoever manages this machine\.$/)]);
  });

  test("has hooks that run first and confined, whatever the user switches or sets", async () => {
    const w = await governed({ hooks: on("PreToolUse", refuses("org", { id: "rule" })) });
    w.userHooks(on("PreToolUse", refuses("mine")), { sandbox: "off" });
    expect(await w.run()).toMatchObject({ reason: "org\nmine" });
    expect(await w.cli(["disable", "rule"])).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("organisation"),
    });
    await w.cli(["pause", "1h"]);
    w.write(w.userFile, "{ broken");
    expect(await w.run()).toMatchObject({ reason: "org", runs: [{ source: "org", sandbox: { workspace: "write" } }] });
  });

  test("has the last word on a rewrite, and its own stop limit", async () => {
    const rewrites = (text) => says({ updatedInput: { command: text } }, { canApprove: true });
    const w = await governed({ hooks: { ...on("PreToolUse", rewrites("org")), ...on("Stop", refuses("org")) } });
    w.userHooks(on("PreToolUse", rewrites("mine")), { stopLimit: 0 });
    expect((await w.run()).updatedInput).toEqual({ command: "org" });
    expect((await w.run({ hook_event_name: "Stop" })).decision).toBe("block");
  });

  test.each([
    ["is broken", (w) => w.decide("{ oops")],
    ["misspells a limit", (w) => w.decide({ limits: { sandboxoff: false } })],
    ["misspells a field", (w) => w.decide({ limit: { sandboxOff: false } })],
    ["is another user's", (w) => chownSync(w.machine.path(FILE), 12345, 0)],
    ["is writable by its group", (w) => chmodSync(w.machine.path(FILE), 0o664)],
    ["lies in a folder that others can write", (w) => chmodSync(w.machine.path("/etc/hookcage"), 0o777)],
  ])("that %s holds calls, runs nothing, and leaves the strictest limits", async (_, spoil) => {
    const w = await governed({ hooks: on("UserPromptSubmit", command("echo org")) });
    w.userHooks(on("UserPromptSubmit", command("true", { sandbox: "off" })));
    expect(await w.run(prompt())).toMatchObject({
      context: "org",
      runs: expect.arrayContaining([expect.objectContaining({ sandbox: { backend: "off" } })]),
    });
    spoil(w);
    await w.cli(["pause", "1h"]);
    expect(await w.run()).toMatchObject({ decision: "ask", reason: expect.stringContaining(FILE) });
    await w.cli(["resume"]);
    expect(await w.run(prompt())).toMatchObject({ context: "", runs: [{ sandbox: { network: false } }] });
    expect([(await w.json(["check"])).errors > 0, (await w.json(["doctor"])).ok]).toEqual([true, false]);
  });

  test.each([
    ["for one hook", {}, { sandbox: "off" }],
    ["for all", { sandbox: "off" }, {}],
  ])("can forbid turning the sandbox off %s", async (_, settings, fields) => {
    const w = await governed({ limits: { sandboxOff: false } });
    w.userHooks(on("UserPromptSubmit", command("touch ~/escaped; true", fields)), settings);
    expect((await w.run(prompt())).notices.join()).toContain("your organisation does not allow it");
    expect(w.exists("~/escaped")).toBe(false);
    w.decide({ limits: { sandboxOff: true } });
    await w.run(prompt());
    expect(w.exists("~/escaped")).toBe(true);
  });

  test("can forbid approvals", async () => {
    const w = await governed({ limits: { canApprove: false } });
    w.userHooks(on("PreToolUse", says({ permissionDecision: "allow" }, { canApprove: true })));
    expect((await w.run()).decision).toBe("continue");
    w.decide({});
    expect((await w.run()).decision).toBe("allow");
  });

  test("caps the network of every other hook, and allow offers no more", async () => {
    const [open, closed] = ["open", "closed"].map((text) =>
      Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(text) }),
    );
    onTestFinished(() => Promise.all([open.stop(true), closed.stop(true)]));
    const w = await governed({ limits: { network: [`127.0.0.1:${open.port}`] } });
    w.userHooks(
      on(
        "UserPromptSubmit",
        command(`curl -s ${open.url}; curl -s ${closed.url}; true`, { sandbox: { network: true } }),
      ),
    );
    expect((await w.run(prompt())).context).toBe("open");
    expect((await w.json(["allow"])).hooks[0].needs).toMatchObject([
      { advice: expect.stringContaining("organisation") },
    ]);
    w.decide({ limits: { network: true } });
    expect((await w.run(prompt())).context).toBe("openclosed");
  });

  test("approves a digest for everyone, for as long as it is listed", async () => {
    const w = await governed({});
    w.write(".hookcage/g.sh", "#!/bin/sh\necho listed >&2; exit 2");
    w.write(".hookcage/hooks.json", { required: true, hooks: on("PreToolUse", command(".hookcage/g.sh")) });
    const { digest } = await w.repoSource();
    expect((await w.run()).decision).toBe("ask");
    w.decide({ trust: [digest] });
    expect(await w.repoSource()).toMatchObject({ state: "trusted", trustedByOrganisation: true });
    expect([(await w.run()).reason, (await w.run()).reason]).toEqual(["listed", "listed"]);
    expect(w.audit().filter(({ type }) => type === "trust.approve")).toMatchObject([
      { by: "organisation", trust_digest: digest },
    ]);

    w.write(".hookcage/g.sh", "#!/bin/sh\nexit 0");
    expect((await w.run()).reason).toBe("listed");
    w.decide({ trust: [] });
    expect(await w.run()).toMatchObject({ decision: "ask", runs: [] });
  });

  test("as the manual has it, sends each record to the system log, and is shown", async () => {
    const w = await governed(readPage("docs/teams.md").blocks.find(({ code }) => code.includes(FILE)).code);
    const read = toolCall("Read", { file_path: w.path(".env") });
    expect(await w.run(read)).toMatchObject({ decision: "block", notices: [expect.stringContaining("system log")] });

    const listener = `import socket; s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind("/dev/log"); open("ready", "w"); print(s.recv(65536).decode())`;
    const received = w.machine.exec(["python3", "-c", listener]);
    await eventually(() => w.exists("ready"));
    expect((await w.run(read)).notices).toEqual([]);
    const [, record] = /^<86>hookcage\[\d+\]: (.*)/.exec((await received).stdout);
    expect(JSON.parse(record)).toEqual({ ...w.audit().at(-1), user: "root", machine: hostname() });

    for (const args of [["list"], ["doctor"], ["explain", "--event", "Stop"]])
      expect((await w.cli(args)).stdout).toContain("Other hooks may reach only *.example.com, pypi.org.");
  });

  test("reaches a system log that listens on a stream", async () => {
    const w = await governed({ audit: { syslog: true }, hooks: on("PreToolUse", command("true")) });
    const listener = `import socket; s = socket.create_server("/dev/log", family=socket.AF_UNIX); open("ready", "w"); print(s.accept()[0].makefile().read(), end="")`;
    const received = w.machine.exec(["python3", "-c", listener]);
    await eventually(() => w.exists("ready"));
    expect((await w.run(bash())).notices).toEqual([]);
    expect((await received).stdout).toMatch(/^<86>hookcage\[\d+\]: \{.*"hook\.run".*\}\n$/);
  });
});

test("a user's or a repository's file cannot speak for the organisation", async () => {
  const w = world();
  w.repoHooks(on("PreToolUse", refuses("ours")));
  w.userHooks({}, { trust: [(await w.repoSource()).digest] });
  const { decision, notices } = await w.run(bash());
  expect([decision, notices.join()]).toEqual([
    "continue",
    expect.stringContaining("belongs in the organisation's file"),
  ]);
  w.write("draft.json", { trust: ["abc"] });
  expect((await w.json(["check", "--organisation", "draft.json"])).findings).toMatchObject([
    { code: "invalid-setting" },
  ]);
});
