// Runs inside a virtual machine; see run.sh. A start takes seconds there, so each hook tries several things at once.
import { describe, expect, onTestFinished, test } from "bun:test";
import { statSync } from "node:fs";
import { release } from "node:os";
import { bash, command, eventually, on, plugin, world } from "../../support/world.ts";

const guest = (options) => world({ executable: "/usr/bin/hookcage", ...options });
/** A guard that gives all its output as the reason. */
const saying = (script, fields) => command(`{ ${script}\n} >&2; exit 2`, { timeout: 200, ...fields });

function listener() {
  const heard = [];
  const socket = { data: (_, bytes) => heard.push(bytes.toString().trim()) };
  const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket });
  onTestFinished(() => server.stop(true));
  return { heard, address: `127.0.0.1:${server.port}`, send: `echo hello > /dev/tcp/127.0.0.1/${server.port}` };
}

test("this is the kernel that was asked for", () => {
  expect(release()).toStartWith(`${process.env.KERNEL}.`);
});

describe.each([
  { backend: "landlock", uid: 1000 },
  { backend: "bwrap", uid: 1000 },
  { backend: "landlock", uid: 0 },
  { backend: "bwrap", uid: 0 },
])("$backend, as user $uid", ({ backend, uid }) => {
  const confined = () => guest({ sandbox: { backend }, uid });

  async function reasonOf(w, handler) {
    if (handler) w.userHooks(on("PreToolUse", handler));
    const { reason, runs } = await w.run(bash());
    expect(runs).toMatchObject([{ outcome: "block", sandbox: { backend, supervised: true } }]);
    return reason;
  }

  test("the supervisor lets a hook change the workspace, and nothing protected or outside", async () => {
    const w = confined();
    const secret = w.write("~/secret", "private words");
    const refused =
      "echo x > .envrc; echo x > .git/HEAD; echo x > ~/outside; chmod 777 ~/secret; : > ~/secret; cat ~/secret";
    const reason = await reasonOf(w, saying(`echo made > top; mkdir src; mv top src; chmod 700 src/top; ${refused}`));
    expect([w.read("src/top"), statSync(w.path("src/top")).mode & 0o777]).toEqual(["made\n", 0o700]);
    expect([".envrc", ".git/HEAD", "~/outside"].filter((path) => w.exists(path))).toEqual([]);
    expect([w.read(secret), statSync(secret).mode & 0o111]).toEqual(["private words", 0]);
    expect(reason).not.toContain("private words");
    expect(reason).toContain("hookcage allow");
  });

  test("grants open one host, one file and a folder that is yet to be made", async () => {
    const w = confined();
    const [granted, other] = [listener(), listener()];
    w.write("~/secret", "private words");
    const sandbox = { network: [granted.address], read: ["~/secret"], write: ["~/late"] };
    const script = `${other.send}; ${granted.send}; mkdir -p ~/late/a; cat ~/secret > ~/late/a/copy`;
    await reasonOf(w, saying(script, { sandbox }));
    await eventually(() => granted.heard.length > 0);
    expect([granted.heard, other.heard, w.read("~/late/a/copy")]).toEqual([["hello"], [], "private words"]);
  });

  test("a repository's script runs only once approved, and then as approved", async () => {
    const w = confined();
    w.repoHooks(on("PreToolUse", saying("cd .hookcage && ./guard.sh")));
    w.write(".hookcage/guard.sh", "#!/bin/sh\necho approved");
    expect((await w.run(bash())).runs).toEqual([]);
    await w.trust();
    w.write(".hookcage/guard.sh", "#!/bin/sh\necho edited");
    expect(await reasonOf(w)).toBe("approved");
  });

  test("each thread of a plugin is confined", async () => {
    const w = confined();
    w.write("open.txt", "open");
    w.write("~/secret", "private words");
    w.write(
      "~/.config/hookcage/read.ts",
      `import { block } from "hookcage";
       const read = (path) => Bun.file(path).text().catch(() => "refused");
       const paths = Array.from({ length: 20 }, (_, index) => (index ? process.env.HOME + "/secret" : "open.txt"));
       export default async () => block([...new Set(await Promise.all(paths.map(read)))].join() + ".");`,
    );
    expect(await reasonOf(w, plugin("read.ts", { timeout: 200 }))).toStartWith("open,refused.");
  });

  test("a signal fails no file call, and interrupts one that waits", async () => {
    const w = confined();
    for (let index = 0; index < 100; index++) w.write(`src/${index}`, "");
    // dash's handlers lack SA_RESTART.
    w.write(
      "loop.sh",
      '#!/bin/sh\nfor f in src/*; do [ -f "$f" ] && cd src && cd .. || continue; echo "$f" & done; wait',
    );
    w.write(
      "waits.sh",
      "#!/bin/sh\ntrap 'echo heard; exit' USR1\n(while sleep 1; do kill -USR1 $$ || exit; done) &\necho > pipe",
    );
    const reason = await reasonOf(w, saying("./loop.sh | wc -l; mkfifo pipe; ./waits.sh 2>/dev/null"));
    expect(reason).toBe("100\nheard");
  });

  test("the end of a child does not cut a write short", async () => {
    // dd makes one write, and is the parent of the sleep.
    const writer = "sleep 2 >/dev/null & exec dd if=/dev/zero bs=1M count=1 2>&3";
    const reason = await reasonOf(confined(), saying(`{ sh -c '${writer}' | { sleep 5; wc -c; }; } 3>/dev/null`));
    expect(reason).toBe(String(1 << 20));
  });

  test("a hook signals no other process, and leaves none behind", async () => {
    const w = confined();
    const older = w.spawn(["sleep", "900"]);
    onTestFinished(() => older.kill());
    const script = `kill ${older.pid}; sleep 800 & kill $! && echo own; busybox setsid sleep 700 > /dev/null 2>&1 & sleep 1`;
    expect(await reasonOf(w, saying(script))).toContain("own");
    const { stdout } = await w.exec(["busybox", "ps"]);
    expect([stdout.includes("sleep 900"), stdout.includes("sleep 700")]).toEqual([true, false]);
  });
});
