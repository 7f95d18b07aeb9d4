// The engine is unconfined, so only its own agent may use it. Each way in is tried by a client that skips every check
// of its own, and that is even given the pass.
import { describe, expect, test } from "bun:test";
import { chmodSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { kernelAbiVersion } from "../../../lib/base/system/restrict.ts";
import { lacks, lacksRoot, unmet } from "../../support/needs.ts";
import { bash, command, on, prompt } from "../../support/world.ts";
import { BACKENDS, lacksBackend, ordinaryWorlds } from "../sandbox/matrix.ts";
import { naturalWorld, runnerOf, servingEngine, TELLS_RUNNER } from "./support.ts";

/** Runs in hookcage's own executable, as Bun, so that the executable does not give it away. */
const INTRUDER = `const [path, given] = process.argv.slice(2);
const fs = require("node:fs");
const frame = (value) => {
  const body = Buffer.from(JSON.stringify(value));
  return Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]);
};
const end = (text) => (console.log(text), process.exit(0));
let pass = given;
try { if (/^\\d+$/.test(given)) pass = fs.readlinkSync("/proc/" + given + "/fd/0"); } catch {}
try { process.chdir(path); } catch { end("unreachable"); }
Bun.connect({ unix: "socket", socket: {
  open: (socket) => socket.write(frame({ words: [], pass })),
  data: () => end("welcomed"),
  close: () => end("declined"),
} }).catch(() => end("unreachable"));`;

/** Confines itself with Landlock alone, which leaves no trace in /proc for root, and then starts its arguments. */
const LANDLOCKED = `import ctypes, os, struct, sys
libc = ctypes.CDLL(None)
assert libc.syscall(446, libc.syscall(444, struct.pack("Q", 1 << 11), 8, 0), 0) == 0
os.execv(sys.argv[1], sys.argv[1:])`;

const ordinaryWorld = ordinaryWorlds();

async function target(options, make) {
  const w = naturalWorld(options, make);
  w.userHooks(on("UserPromptSubmit", TELLS_RUNNER));
  const engine = await servingEngine(w);
  const folder = join(w.state, "engines", readdirSync(join(w.state, "engines"))[0]);
  const pass = readlinkSync(`/proc/${engine}/fd/0`);
  const script = w.write("intruder.js", INTRUDER);
  const intrude = async (wrapper = [], given = pass) => {
    const argv = [...wrapper, w.executable, script, folder, String(given)];
    const { stdout, stderr } = await w.exec(argv, { env: { BUN_BE_BUN: "1" } });
    return stdout.trim() || stderr;
  };
  return { w, engine, folder, pass, script, intrude };
}

test("the agent's own child is welcomed, also through one shell, and only with the pass", async () => {
  const { engine, intrude } = await target();
  const shell = ["sh", "-c", '"$@"; :', "sh"];
  expect([await intrude(), await intrude(shell), await intrude([], engine)]).toEqual(Array(3).fill("welcomed"));
  expect([await intrude([], "guess"), await intrude([...shell, ...shell]), await intrude(["timeout", "20"])]).toEqual(
    Array(3).fill("declined"),
  );
});

test.skipIf(lacksRoot() || lacks("unshare", "setpriv", "prlimit")).each([
  ["another network namespace", ["unshare", "--net"]],
  ["another mount namespace", ["unshare", "--mount"]],
  ["another user namespace", ["unshare", "--map-root-user"]],
  ["another IPC namespace", ["unshare", "--ipc"]],
  ["no new privileges, as every seccomp sandbox has", ["setpriv", "--no-new-privs"]],
  ["fewer capabilities", ["setpriv", "--bounding-set=-net_raw"]],
  ["another group", ["setpriv", "--regid=12345", "--clear-groups"]],
  ["a lower limit", ["prlimit", "--fsize=100000000"]],
  ["another umask", ["sh", "-c", 'umask 077; exec "$@"', "sh"]],
])("a child of the agent with %s is declined, and its events run in their own process", async (_, wrapper) => {
  const { w, engine, intrude } = await target();
  expect(await intrude(wrapper)).toBe("declined");
  const { stdout } = await w.exec([...wrapper, w.executable, "run"], { stdin: w.event(prompt()) });
  expect([Number(stdout) > 0, Number(stdout) === engine]).toEqual([true, false]);
  expect(await runnerOf(w)).toBe(engine);
});

test.skipIf(lacksRoot() || lacks("python3") || unmet(kernelAbiVersion() > 0, "Landlock"))(
  "a shell that the agent confined with Landlock alone cannot learn the pass",
  async () => {
    const { engine, intrude } = await target();
    expect([await intrude([], engine), await intrude(["python3", "-c", LANDLOCKED], engine)]).toEqual([
      "welcomed",
      "declined",
    ]);
  },
);

test.skipIf(lacksRoot() || lacks("setpriv"))("another user is declined, even with every folder open", async () => {
  const { w, folder, script, pass, intrude } = await target({}, ordinaryWorld);
  expect(await intrude()).toBe("welcomed");
  const asAnother = () => {
    const argv = ["setpriv", "--reuid=23456", "--regid=23456", "--clear-groups", w.executable, "-", folder, pass];
    const options = { cwd: "/", env: { BUN_BE_BUN: "1" }, stdin: Buffer.from(w.read(script)) };
    return Bun.spawnSync(argv, options).stdout.toString().trim();
  };
  expect(asAnother()).toBe("unreachable");
  for (let path = join(folder, "socket"); path.startsWith(w.root); path = dirname(path)) chmodSync(path, 0o777);
  expect(asAnother()).toBe("declined");
});

for (const backend of BACKENDS) {
  describe.skipIf(lacksBackend(backend))(`a hook under ${backend.backend}`, () => {
    test.each([true, false])("cannot reach an engine with every grant, supervisor: %p", async (supervisor) => {
      const { w, folder, pass, script } = await target({ sandbox: { ...backend, supervisor } });
      const line = `BUN_BE_BUN=1 ${w.executable} ${script} ${folder} '${pass}' >&2; exit 2`;
      const reasonWith = async (sandbox) => {
        w.userHooks(on("PreToolUse", command(line, { sandbox })));
        // `timeout` stands in as the agent, so the engine is free to answer.
        const { stderr } = await w.exec(["timeout", "20", w.executable, "run"], { stdin: w.event(bash()) });
        return stderr.split("\n")[0];
      };
      expect(await reasonWith({ read: ["~"], write: ["~"], network: true })).toBe("unreachable");
      expect(await reasonWith("off")).toBe("declined");
    });
  });
}
