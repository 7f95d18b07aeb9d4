// One hook cannot disarm the next by filling the disk.
import { describe, expect, test } from "bun:test";
import { lacks, lacksRoot } from "../../support/needs.ts";
import { bash, command, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "./matrix.ts";

/** bash keeps a here-string in a file once it is too long for a pipe. */
const GUARD = 'event=$(cat); grep -q forbidden <<< "$event" && exit 2; exit 0';
const LONG = "#".repeat(100_000);

/** Sends events while the state folder is a small disk of its own. A text among them is a shell line to run there. */
async function onSmallDisk(w, steps) {
  const lines = steps.map((step, index) =>
    typeof step === "string" ? step : `"$1" run --json < ${w.write(`~/${index}.json`, w.event(step))} || true`,
  );
  const script = `mkdir -p "$0"; mount -t tmpfs -o size=64m,nr_inodes=4000 tmpfs "$0"\n${lines.join("\n")}`;
  const { stdout, stderr } = await w.exec(["unshare", "--mount", "sh", "-ec", script, w.state, w.executable]);
  expect(stderr).toBe("");
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksRoot() || lacks("unshare", "mount", "python3") || lacksBackend(sandbox))(sandbox.backend, () => {
    test.each([
      "yes > $TMPDIR/a; sleep 50",
      "yes > $XDG_CACHE_HOME/a; true",
      "yes > $HOOKCAGE_STATE_DIR/a; true",
      "yes > /dev/shm/a; true",
      "exec 3> $TMPDIR/a; rm $TMPDIR/a; yes >&3; sleep 50",
      "cd $TMPDIR; for i in {1..5000}; do : > $i; done; sleep 50",
    ])("after %s, the log and the next guard work", async (line) => {
      const w = world({ sandbox });
      const state = command("echo kept >> $HOOKCAGE_STATE_DIR/small; cat $HOOKCAGE_STATE_DIR/small");
      w.userHooks({
        ...on("UserPromptSubmit", state),
        ...on("Stop", command(line)),
        ...on("PreToolUse", command(GUARD)),
      });
      const [, runaway, blocked, passed, later, records] = await onSmallDisk(w, [
        prompt(),
        { hook_event_name: "Stop" },
        bash(`forbidden ${LONG}`),
        bash(`fine ${LONG}`),
        prompt(),
        'wc -l < "$0/audit.jsonl"',
      ]);
      expect(runaway.notices.join()).toMatch(/added more than [\d,]+ (MiB|files) to its private folders/);
      expect([blocked.decision, passed.decision, later.context, records]).toEqual([
        "block",
        "continue",
        "kept\nkept",
        5,
      ]);
    });

    test("a plugin that floods its store loses the flood, and keeps its state", async () => {
      const w = world({ sandbox });
      const source = `import { context, workspaceState } from "hookcage";
export default ({ prompt }) => {
  const count = workspaceState("calls", 0).update((n) => n + 1);
  if (prompt === "flood") Bun.spawnSync(["sh", "-c", "yes > $HOOKCAGE_WORKSPACE_STORE/a"], { env: process.env });
  return context(String(count));
};`;
      w.userHooks(on("UserPromptSubmit", plugin(w.write("~/count.ts", source))));
      const [runaway, later] = await onSmallDisk(w, [prompt("flood"), prompt()]);
      expect([runaway.notices.join(), later.context]).toEqual([expect.stringContaining("added more than"), "2"]);
    });

    test("a runaway may clean up, and another hook of its file keeps its files and its verdict", async () => {
      const w = world({ sandbox });
      w.write("a.txt", "work");
      const runaway =
        "mv a.txt $TMPDIR/; trap 'mv $TMPDIR/a.txt .' EXIT; sleep 0.2; head -c 40M /dev/zero > $TMPDIR/b; sleep 50";
      const bystander = "head -c 2M /dev/zero > $TMPDIR/c; sleep 1.5; stat -c %s $TMPDIR/c";
      w.userHooks(on("UserPromptSubmit", [command(runaway), command(bystander)]));
      const [{ context, notices }] = await onSmallDisk(w, [prompt()]);
      const blamed = notices.filter((notice) => notice.includes("added more than"));
      expect([context, w.read("a.txt"), blamed]).toEqual([String(2 << 20), "work", [expect.stringContaining("trap")]]);
    });

    test("a hook within its limit keeps its files, and the workspace does not count", async () => {
      const w = world({ sandbox });
      const line = "head -c 20M /dev/zero > $TMPDIR/a; head -c 80M /dev/zero > b; sleep 0.2; stat -c %s $TMPDIR/a";
      w.userHooks(on("UserPromptSubmit", command(line)));
      expect(await onSmallDisk(w, [prompt()])).toMatchObject([{ context: String(20 << 20), notices: [] }]);
    });

    test("on a disk that something else has filled, a guard that needed room holds the call", async () => {
      const w = world({ sandbox });
      w.userHooks(on("PreToolUse", command(`echo log > /dev/stderr; ${GUARD}`)));
      const fill = 'cat /dev/zero > "$0/filler" 2>/dev/null || true';
      const [, held, short] = await onSmallDisk(w, [bash(), fill, bash(`forbidden ${LONG}`), bash("fine")]);
      expect([held.decision, held.reason, short.decision]).toEqual([
        "ask",
        expect.stringContaining("no room"),
        "continue",
      ]);
    });
  });
}
