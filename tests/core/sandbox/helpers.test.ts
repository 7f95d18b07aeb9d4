// Background work: ended and told by default, kept confined with `helpers`, and left alone with the sandbox off.
import { describe, expect, onTestFinished, test } from "bun:test";
import { lacks } from "../../support/needs.ts";
import { markedSleep, processesRunning } from "../../support/processes.ts";
import { bash, command, eventually, on, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend, ordinaryWorlds } from "./matrix.ts";

const HELPERS = { sandbox: { helpers: true } };
const START = { hook_event_name: "SessionStart", source: "startup" };
const ordinaryWorld = ordinaryWorlds();

/** Runs each line that it is sent, over TCP or a Unix socket, and answers with the output. */
const SERVER = `const { execSync } = require("child_process"), net = require("net"), fs = require("fs");
const serve = (socket) => socket.on("data", (line) => socket.end(execSync(line + " 2>&1 || true")));
net.createServer(serve).listen("/tmp/helper.sock");
net.createServer(serve).listen(4100, () => fs.writeFileSync("pid", String(process.pid)));`;
const CLIENT = `const socket = require("net").connect(process.argv[2]); socket.write(process.argv[3]);
socket.on("error", ({ code }) => console.log(code)).pipe(process.stdout);`;

/** A process that sends hookcage its events, as an agent does, and that the test can end. */
function agentOf(w) {
  const relay = `require("readline").createInterface(process.stdin).on("line", (input) =>
    console.log(require("child_process").spawnSync(process.argv[1], ["run", "--json"], { input }).stdout.toString().trim()))`;
  w.handOver();
  const options = { cwd: w.workspace, env: w.env, stdin: "pipe", ...w.identity };
  const agent = Bun.spawn(["node", "-e", relay, w.executable], options);
  onTestFinished(() => agent.kill());
  const lines = agent.stdout.getReader();
  const run = async (event) => {
    w.handOver();
    agent.stdin.write(`${JSON.stringify(w.event(event))}\n`);
    return JSON.parse(Buffer.from((await lines.read()).value));
  };
  return { run, end: () => agent.kill("SIGKILL") };
}

async function withServer(sandbox) {
  const w = ordinaryWorld({ sandbox });
  const server = w.write("server.js", SERVER);
  w.write("client.js", CLIENT);
  w.write("~/secret.txt", "secret");
  const start = command(`setsid node ${server} >/dev/null 2>&1 & until [ -s pid ]; do sleep 0.02; done`, HELPERS);
  const ask = (fields) => on("UserPromptSubmit", command('eval "$(jq -r .prompt)"', fields));
  w.userHooks({ ...on("SessionStart", start), ...ask() });
  const agent = agentOf(w);
  expect(await agent.run(START)).toMatchObject({ notices: [], runs: [{ exit_code: 0, sandbox: { helpers: true } }] });
  return { w, agent, ask, isRunning: () => processesRunning(`node ${server}`).length > 0 };
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox) || lacks("node", "jq"))(sandbox.backend, () => {
    test("background work is ended and told, and one `allow` keeps it", async () => {
      const w = world({ sandbox });
      w.userHooks(
        on("UserPromptSubmit", command("(until [ -e go ]; do sleep 0.02; done; touch finished) >/dev/null &")),
      );
      expect((await w.run(prompt())).notices).toEqual([
        expect.stringContaining("leave work running in the background"),
      ]);
      w.write("go", "");
      await Bun.sleep(100);
      expect(w.exists("finished")).toBe(false);

      await w.exec(["rm", "go"]);
      await w.cli(["allow", "--yes"]);
      expect((await w.run(prompt())).notices).toEqual([]);
      w.write("go", "");
      await eventually(() => w.exists("finished"));
    });

    test("a process that ends with its input is no background work", async () => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", command("exec > >(cat > log); echo logged")));
      expect([(await w.run(prompt())).notices, w.read("log")]).toEqual([[], "logged\n"]);
    });

    test("the file's later hooks reach a helper, which stays confined and ends with the agent", async () => {
      const { w, agent, isRunning } = await withServer(sandbox);
      for (const place of ["4100", "/tmp/helper.sock"])
        expect((await agent.run(prompt(`node client.js ${place} 'echo hi | tee made'`))).context).toBe("hi");
      expect(w.read("made")).toBe("hi\n");

      expect((await agent.run(prompt("node client.js 4100 'cat ~/secret.txt'"))).context).toStartWith("cat: ");
      const notice = await eventually(async () => (await agent.run(prompt("true"))).notices[0], "the helper's refusal");
      expect(notice).toContain("read ~/secret.txt");

      expect(isRunning()).toBe(true);
      agent.end();
      await eventually(() => !isRunning(), "the helper to end");
    });

    test("another file's hooks do not reach it", async () => {
      const { w, agent, ask } = await withServer(sandbox);
      w.userHooks({});
      w.repoHooks(ask());
      await w.trust();
      expect((await agent.run(prompt("node client.js 4100 'echo hi'"))).context).toBe("ECONNREFUSED");
    });

    test("a guard with helpers still blocks, and times out", async () => {
      const w = world({ sandbox });
      const sleep = markedSleep();
      w.userHooks(
        on("PreToolUse", command(`grep -q slow && ${sleep}; echo no >&2; exit 2`, { ...HELPERS, timeout: 1 })),
      );
      expect(await w.run(bash())).toMatchObject({ decision: "block", reason: "no" });
      expect((await w.run(bash("slow"))).runs[0].outcome).toBe("timeout");
      expect(processesRunning(sleep)).toEqual([]);
    });
  });
}

test.skipIf(lacksBackend(BACKENDS[0]) || lacks("node", "jq"))(
  "by default a lock with a helper's process id works",
  async () => {
    const { w, agent, ask, isRunning } = await withServer(undefined);
    const stranger = Bun.spawn(["sleep", "60"], w.identity);
    onTestFinished(() => stranger.kill());
    w.userHooks(ask(HELPERS));
    const state = async (pid) => (await agent.run(prompt(`kill -0 ${pid} && echo alive || echo gone`))).context;
    expect([await state("$(cat pid)"), await state(stranger.pid)]).toEqual(["alive", "gone"]);
    await agent.run(prompt(`kill ${stranger.pid} $(cat pid)`));
    await eventually(() => !isRunning(), "the helper to end");
    expect(stranger.signalCode).toBeNull();
  },
);

test("with the sandbox off, background work outlasts its hook and a confined one", async () => {
  const w = world();
  const [plain, detached] = [markedSleep(), markedSleep()];
  const line = `${plain} >/dev/null 2>&1 & setsid ${detached} >/dev/null 2>&1 &`;
  w.userHooks(on("UserPromptSubmit", [command(line, { sandbox: "off" }), command("sleep 0.2")]));
  expect((await w.run(prompt())).notices).toEqual([]);
  const left = [plain, detached].flatMap((text) => processesRunning(text));
  for (const pid of left) process.kill(pid);
  expect(left).toHaveLength(2);
});
