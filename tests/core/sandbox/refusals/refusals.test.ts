// What a hook is refused is seen and told once, and never turns into a pass or a loop.
import { describe, expect, onTestFinished, test } from "bun:test";
import { lacks } from "../../../support/needs.ts";
import { bash, command, eventually, on, prompt, world } from "../../../support/world.ts";
import { BACKENDS, lacksBackend } from "../matrix.ts";

const READ = { read: ["~/data"] };
const WRITE = { write: ["~/data"] };
/** A line, what the user is told that it tried, and a grant that lets it. */
const KINDS = {
  "a new file": ["echo 1 > ~/data/new.txt", "write ~/data/new.txt", WRITE],
  "an append": ["echo 1 >> ~/data/rules.txt", "write ~/data/rules.txt", WRITE],
  "a new folder": ["mkdir -p ~/data/a/b", "write ~/data/a", WRITE],
  "a removal": ["rm -f ~/data/rules.txt", "~/data/rules.txt", WRITE],
  "a rename": ["touch a; mv a ~/data/b", "write ~/data/b", WRITE],
  "a link": ["ln -s rules.txt ~/data/b", "write ~/data/b", WRITE],
  "a change of mode": ["chmod 600 ~/data/rules.txt", "~/data/rules.txt", WRITE],
  "a write in Python": [`python3 -c 'open("../data/b", "w")'`, "write ~/data/b", WRITE],
  "a write in Node": [`node -e 'fs.promises.writeFile("../data/b", "")'`, "write ~/data/b", WRITE],
  "a hidden file": ["cat ~/data/rules.txt", "read ~/data/rules.txt", READ],
  "a hidden file that is tested first": ["test -r ~/data/rules.txt && cat ~/data/rules.txt", "~/data/rules.txt", READ],
  "a hidden folder": ["ls ~/data", "read ~/data", READ],
  "a wildcard in a hidden folder": ["cat ~/data/*.txt", "read ~/data", READ],
  "a hidden script": ["~/data/t*l", "read ~/data", READ],
  "a tool's settings that a script opens itself": [
    `python3 -c 'open("../.netrc").read()'`,
    "read ~/.netrc",
    { read: ["~/.netrc"] },
  ],
  "a protected path": ["mkdir -p .vscode; echo {} > .vscode/tasks.json", ".vscode", { workspace: "full" }],
};

const ROUTINE = [
  "git status -s; git diff; git log -1; git config user.name",
  "bash -lc true",
  "python3 -c 'import json, sqlite3, tempfile; tempfile.gettempdir()'",
  "node -e 'try { require(\"absent\") } catch {}'",
  "npm --version; npm config get save-exact",
  "jq -n 1; whoami; date; hostname",
  "cat ~/absent.txt; ls ~/absent",
];

const stop = (stop_hook_active) => ({ hook_event_name: "Stop", stop_hook_active });
const quietly = (line, fields = {}) => command(`(${line}) >/dev/null 2>&1; true`, fields);

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("python3", "node", "npm", "git", "jq", "curl"))(
    sandbox.backend,
    () => {
      function livedIn() {
        const w = world({ sandbox });
        const dotfiles = [
          ".gitconfig",
          ".npmrc",
          ".netrc",
          ".bashrc",
          ".profile",
          ".config/git/ignore",
          ".cache/pip/a",
        ];
        for (const name of dotfiles) w.write(`~/${name}`, "");
        w.write("~/data/rules.txt", "rule");
        w.write("~/data/tool", "#!/bin/sh\ntrue");
        return w;
      }

      test.each(Object.entries(KINDS))(
        "%s is told once, though the error is swallowed",
        async (_, [line, told, grants]) => {
          const w = livedIn();
          // Paths that the command itself names could be opened for it, and would show in its label.
          const hook = (more) => quietly('eval "$(jq -r .prompt)"', { sandbox: more });
          w.userHooks(on("UserPromptSubmit", hook()));
          const { notices } = await w.run(prompt(line));
          expect(notices).toEqual([expect.stringContaining(told)]);
          expect(notices[0]).toContain("hookcage allow");
          expect((await w.run(prompt(line))).notices).toEqual([]);

          w.userHooks(
            on("UserPromptSubmit", command('eval "$(jq -r .prompt)" >/dev/null && echo done', { sandbox: grants })),
          );
          expect(await w.run(prompt(line))).toMatchObject({ context: "done", notices: [] });
        },
      );

      test("so is a host", async () => {
        const w = livedIn();
        const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("served") });
        onTestFinished(() => server.stop(true));
        const host = `127.0.0.1:${server.port}`;
        const line = `curl -s http://${host}; true`;
        w.userHooks(on("UserPromptSubmit", command(line)));
        expect((await w.run(prompt())).notices).toEqual([expect.stringContaining(`connect to ${host}`)]);
        expect((await w.run(prompt())).notices).toEqual([]);
        w.userHooks(on("UserPromptSubmit", command(line, { sandbox: { network: [host] } })));
        expect(await w.run(prompt())).toMatchObject({ context: "served", notices: [] });
      });

      test.each(ROUTINE)("the probing of `%s` is not news", async (line) => {
        const w = livedIn();
        await w.git("init", "-q");
        w.userHooks(on("UserPromptSubmit", quietly(line)));
        const { notices, runs } = await w.run(prompt());
        expect([notices, runs.length]).toEqual([[], 1]);
      });

      test("a guard that fails after a refusal holds every call, until it is granted", async () => {
        const w = livedIn();
        const line = "grep -q rule ~/data/rules.txt || exit 1";
        w.userHooks(on("PreToolUse", command(line)));
        const held = { decision: "ask", reason: expect.stringContaining("read ~/data/rules.txt") };
        expect([await w.run(bash()), await w.run(bash())]).toMatchObject([held, held]);
        w.userHooks(on("PreToolUse", command(line, { sandbox: READ })));
        expect(await w.run(bash())).toMatchObject({ decision: "continue", notices: [] });
      });

      test.each([
        ["fails with no refusal", command("exit 1")],
        ["opts out", command("cat ~/data/rules.txt", { onFailure: "continue" })],
      ])("a guard that %s does not hold", async (_, guard) => {
        const w = livedIn();
        w.userHooks(on("PreToolUse", guard));
        const { decision, notices } = await w.run(bash());
        expect([decision, notices.length > 0]).toEqual(["continue", true]);
      });

      test("a block after a refusal counts, and carries the explanation each time", async () => {
        const w = livedIn();
        const line = "cat ~/data/rules.txt >/dev/null 2>&1; echo mine >&2; exit 2";
        w.userHooks(on("PreToolUse", command(line)));
        const explained = { decision: "block", reason: expect.stringMatching(/^mine.*read ~\/data.*hookcage allow/s) };
        expect([await w.run(bash()), await w.run(bash())]).toMatchObject([explained, explained]);
        w.userHooks(on("PreToolUse", command(line, { sandbox: READ })));
        expect(await w.run(bash())).toMatchObject({ decision: "block", reason: "mine" });
      });

      test.each([
        ["only once after a refusal", undefined, ["block", "continue", "block"]],
        ["again with no refusal", WRITE, ["block", "block", "block"]],
      ])("Stop is blocked %s", async (_, grants, expected) => {
        const w = livedIn();
        w.userHooks(on("Stop", command("echo 1 > ~/data/report.txt; echo again >&2; exit 2", { sandbox: grants })));
        const decisions = [];
        for (const isActive of [false, true, false]) decisions.push((await w.run(stop(isActive))).decision);
        expect(decisions).toEqual(expected);
      });

      test.each(["exit 0", "exit 1", "exit 2"])("the audit log has counts and no path after %s", async (end) => {
        const w = livedIn();
        w.write("~/data/diagnosis.txt", "");
        w.userHooks(
          on("PreToolUse", command(`n=$(jq -r .tool_input.command); cat ~/data/$n.txt; : > ~/data/$n.log | :; ${end}`)),
        );
        await w.run(bash("diagnosis"));
        expect(w.audit().find(({ type }) => type === "hook.run").refused).toEqual({ read: 1, write: 1, network: 0 });
        expect(JSON.stringify(w.audit())).not.toContain("diagnosis");
      });

      test("an async hook's refusal is told with a later event, and can be granted", async () => {
        const w = livedIn();
        w.userHooks({
          ...on("Stop", quietly("echo 1 > ~/data/new.txt", { async: true })),
          ...on("UserPromptSubmit", command("true")),
        });
        await w.run(stop(false));
        const notice = await eventually(async () => (await w.run(prompt())).notices[0], "the notice");
        expect(notice).toContain("write ~/data/new.txt");
        expect([(await w.run(prompt())).notices, w.exists("~/data/new.txt")]).toEqual([[], false]);
        await w.cli(["allow", "--yes"]);
        await w.run(stop(false));
        await eventually(
          () => w.audit().filter(({ event }) => event === "Stop").length >= 2 && w.exists("~/data/new.txt"),
        );
      });
    },
  );
}
