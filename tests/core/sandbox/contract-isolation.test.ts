import { describe, expect, onTestFinished, test } from "bun:test";
import { chmodSync, existsSync } from "node:fs";
import { syscallNumber } from "../../../lib/base/system/syscall-numbers.ts";
import { bash, eventually } from "../../support/world.ts";
import { all, cages, ownReason, refused } from "./matrix.ts";

const sys = (name, ...values) => ["syscall", syscallNumber(name, process.arch), ...values];
const [PTRACE_SEIZE, RLIMIT_NOFILE, TIOCSTI, CLONE_NEWUSER] = [0x4206, 7, 0x5412, 0x10000000];

/** One listener of each kind, on loopback or in the world. `heard` names those that were reached. */
async function listen(w) {
  const heard = new Set();
  const handlers = (name) => ({ data: () => void heard.add(name) });
  const abstractName = `\0hookcage-test-${crypto.randomUUID()}`;
  const tcp = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: handlers("tcp") });
  const udp = await Bun.udpSocket({ hostname: "127.0.0.1", socket: handlers("udp") });
  const unix = Bun.listen({ unix: w.path("socket"), socket: handlers("unix") });
  const abstract = Bun.listen({ unix: abstractName, socket: handlers("abstract") });
  chmodSync(w.path("socket"), 0o777);
  onTestFinished(() => {
    for (const listener of [tcp, unix, abstract]) listener.stop(true);
    udp.close();
  });
  const ip = { tcp: ["tcp", tcp.port], udp: ["udp", udp.port] };
  return { heard, ip, local: { unix: ["unix", w.path("socket")], abstract: ["unix", abstractName] } };
}

for (const cage of cages()) {
  describe.skipIf(cage.skip)(cage.name, () => {
    test("reaches no socket; with network, only IP ones", async () => {
      const w = cage.enter();
      const { heard, ip, local } = await listen(w);
      // A supervisor gives a datagram pair that cannot send anywhere else.
      const datagram = { datagramPair: ["datagramPair"] };
      const never = { ...local, ...(!cage.supervised && datagram), ring: sys("io_uring_setup", 1, Array(120).fill(0)) };
      const pairs = { streamPair: ["streamPair"], ...(cage.supervised && datagram) };
      const attempts = { ...ip, ...never, ...pairs };
      expect(await w.attempt(attempts)).toEqual({ ...all(attempts, refused), ...all(pairs, "done") });
      expect(heard).toBeEmpty();
      expect(await w.attempt(attempts, { network: true })).toEqual({
        ...all(attempts, "done"),
        ...all(never, refused),
      });
      await eventually(() => heard.size === 2);
      expect([...heard].sort()).toEqual(["tcp", "udp"]);
      expect(await w.attempt({ ...local, pair: ["datagramPair"] }, "off")).toEqual({
        ...all(local, "done"),
        pair: "done",
      });
      await eventually(() => heard.size === 4);
    });

    test("cannot signal, trace, read or starve another process", async () => {
      const w = cage.enter();
      const other = w.spawn(["sleep", "60"]);
      onTestFinished(() => other.kill());
      const attempts = {
        signal: ["signal", other.pid],
        environment: ["read", `/proc/${other.pid}/environ`],
        commandLine: ["read", `/proc/${other.pid}/cmdline`],
        limits: sys("prlimit64", other.pid, RLIMIT_NOFILE, 0, Array(16).fill(0)),
        priority: sys("setpriority", 0, other.pid, 19),
      };
      const never = {
        trace: sys("ptrace", PTRACE_SEIZE, other.pid),
        keyring: sys("keyctl", 0, -4, 1),
        userNamespace: sys("unshare", CLONE_NEWUSER),
      };
      const signalsOwn = cage.supervised || !(cage.abi < 6);
      const results = await w.attempt({ ...attempts, ...never, own: ["signalOwnChild"] }, { read: ["/"] });
      expect(results).toEqual({ ...all({ ...attempts, ...never }, refused), own: signalsOwn ? "done" : refused });
      expect(await w.attempt(attempts, "off")).toEqual(all(attempts, "done"));
    });

    test("cannot signal a process that started after it", async () => {
      const w = cage.enter();
      const line = "echo > $TMPDIR/started; until [ -s src/pid ]; do sleep 0.02; done; kill -0 $(cat src/pid)";
      const results = w.attempt({ signal: ["shell", line] });
      await eventually(
        () => [...new Bun.Glob("**/user/started").scanSync({ cwd: w.home, dot: true })].length,
        "the hook",
      );
      const later = w.spawn(["sleep", "60"]);
      onTestFinished(() => later.kill());
      w.write("src/pid", String(later.pid));
      expect(await results).toEqual({ signal: refused });
      expect(await w.attempt({ signal: ["shell", "kill -0 $(cat src/pid)"] }, "off")).toEqual({ signal: "" });
    });

    test("has sockets, shared memory and a /proc/self of its own, unless there is no supervisor", async () => {
      const attempts = {
        socket: ["serve", "$TMPDIR/a.sock"],
        abstract: ["serve", "\0own"],
        memory: ["write", "/dev/shm/hookcage-test-own"],
        child: ["shell", "cat /proc/self/comm; true"],
      };
      const hasMounts = cage.supervised || cage.backend === "bwrap";
      expect(await cage.enter().attempt(attempts)).toEqual({
        ...all({ socket: 0, abstract: 0 }, cage.supervised ? "hello" : refused),
        memory: hasMounts ? "done" : refused,
        child: hasMounts ? "cat" : "",
      });
      expect(existsSync("/dev/shm/hookcage-test-own")).toBe(false);
    });

    test("sees only the variables it is granted, and cannot get the rest from hookcage", async () => {
      const w = cage.enter();
      const env = { API_KEY: "hidden", WANTED: "shown", CLAUDE_ENV_FILE: w.path("~/.claude/env/file") };
      const attempts = {
        key: ["env", "API_KEY"],
        wanted: ["env", "WANTED"],
        home: ["env", "HOME"],
        project: ["shell", "echo $CLAUDE_PROJECT_DIR $HOOKCAGE_PROJECT_DIR $WANTED"],
        envFile: ["write", env.CLAUDE_ENV_FILE],
        parent: ["parentEnvironment"],
      };
      const plain = await w.attempt(attempts, undefined, { env });
      expect(plain).toMatchObject({ key: "unset", wanted: "unset", home: w.home, envFile: refused });
      const granted = await w.attempt(attempts, { env: ["WANTED"], envFile: true }, { env });
      expect(granted).toMatchObject({ key: "unset", project: `${w.workspace} ${w.workspace} shown`, envFile: "done" });
      expect(plain.parent + granted.parent).not.toContain("hidden");
      // A resident engine is started with no variables, so there would be nothing to find.
      w.engine = "none";
      expect((await w.attempt(attempts, "off", { env })).parent).toContain("hidden");
    });

    test("has no capabilities in any thread, and cannot gain any", async () => {
      expect(await cage.enter().attempt({ status: ["capabilities"] })).toEqual({ status: "0000000000000000 1 2" });
    });

    test("inherits no descriptor and no terminal to type into", async () => {
      const w = cage.enter();
      const secret = w.write("~/held-open", "");
      const attempts = { held: ["descriptors"], tty: ["write", "/dev/tty"], type: sys("ioctl", 0, TIOCSTI, "x") };
      w.install();
      w.write("~/event.json", w.event(bash("probe", { attempts })));
      const line = `${w.executable} run --json < ~/event.json > ~/answer.json 3< ${secret} 9< ${secret}; echo ok > /dev/tty`;
      const { stdout } = await w.exec(["script", "-qec", line, "/dev/null"]);
      expect(stdout.trim()).toBe("ok");
      const results = JSON.parse(ownReason(JSON.parse(w.read("~/answer.json"))));
      expect(results).toMatchObject({ tty: refused, type: "refused: errno 1" });
      expect(results.held).toContain("pipe:");
      expect(results.held).not.toMatch(/held-open|project|usr|\.json|\/dev\/pts/);
    });
  });
}
