import { expect, test } from "bun:test";
import { quote } from "../../lib/base/shell/quote.ts";
import { command, eventually } from "../support/world.ts";
import { builtin, worldWith } from "./support.ts";

// No test may reach the real desktop or terminal: PATH holds only fakes, and a terminal is one made here.
const waiting = (message = "Waiting") => ({
  hook_event_name: "Notification",
  notification_type: "idle_prompt",
  message,
});
const desktop = (fields = {}) => builtin("notify", { via: "desktop" }, fields);

function fakeNotifier(w, folder = "~/bin", first = "") {
  const [variables, shown] = [quote(w.path("~/variables")), quote(w.path("~/shown"))];
  w.write(`${folder}/notify-send`, `#!/bin/sh\n${first}\nenv > ${variables}\nprintf '%s\\n' "$@" > ${shown}`);
  return { PATH: w.path(folder) };
}

test("hands the event's text to the notifier as text", async () => {
  const w = await worldWith("Notification", desktop());
  const { notices } = await w.run(waiting("-u <b>$(id)</b>\n\\074"), { env: fakeNotifier(w) });
  expect(notices).toEqual([]);
  expect(w.read("~/shown")).toBe("--app-name=hookcage\n--\nAgent in project\n-u &lt;b&gt;$(id)&lt;/b&gt; \\\\074\n");
});

test("gives the notifier a local bus and nothing that loads code", async () => {
  const w = await worldWith("Notification", desktop());
  const env = { ...fakeNotifier(w), GIO_MODULE_DIR: w.workspace };
  const local = `unix:path=${w.path("~/bus")}`;
  await w.run(waiting(), { env: { ...env, DBUS_SESSION_BUS_ADDRESS: local } });
  expect(w.read("~/variables")).toContain(local);
  await w.run(waiting(), { env: { ...env, DBUS_SESSION_BUS_ADDRESS: "unixexec:path=./program" } });
  expect(w.read("~/variables")).not.toMatch(/DBUS|GIO/);
});

test("never takes the notifier from the workspace", async () => {
  const w = await worldWith("Notification", desktop());
  const { notices } = await w.run(waiting(), { env: fakeNotifier(w, "bin") });
  expect([w.exists("~/shown"), notices]).toEqual([false, [expect.stringContaining("notify-send is missing")]]);
});

test("does nothing for a repository but say so", async () => {
  const w = await worldWith("Notification", desktop(), { scope: "repo" });
  const { notices, runs } = await w.run(waiting(), { env: fakeNotifier(w) });
  expect([w.exists("~/shown"), notices]).toEqual([false, [expect.stringContaining("your own hook file")]]);
  expect(runs[0].sandbox.backend).toMatch(/landlock|bwrap/);
});

test("outlives another hook of the same event", async () => {
  const w = await worldWith("Notification", [desktop(), command("true")]);
  const log = quote(`${w.state}/audit.jsonl`);
  const env = fakeNotifier(w, "~/bin", `until grep -qs hook.run ${log}; do sleep 0.02; done`);
  expect((await w.run(waiting(), { env })).notices).toEqual([]);
  expect(w.exists("~/shown")).toBe(true);
});

test("gives up on a notifier that hangs", async () => {
  const w = await worldWith("Notification", desktop());
  const { notices } = await w.run(waiting(), { env: fakeNotifier(w, "~/bin", "exec sleep 600") });
  expect(notices).toEqual([expect.stringContaining("could not reach you")]);
});

test("works as an async hook", async () => {
  const w = await worldWith("Notification", desktop({ async: true }));
  await w.run(waiting(), { env: fakeNotifier(w) });
  await eventually(() => w.audit().length > 0, "the hook's record");
  expect(w.read("~/shown")).toContain("Waiting");
});

test.each([
  ["its own terminal", ""],
  ["the terminal of an agent that detaches its hooks", "/usr/bin/setsid --wait"],
])("with no options and no notifier, signals %s", async (_, detach) => {
  const w = await worldWith("Notification", builtin("notify"));
  w.write("event.json", w.event(waiting("Done\x07\x1b]52;c;\x9c")));
  let screen = "";
  const agent = Bun.spawn(["/bin/sh", "-c", `${detach} ${quote(w.executable)} run < event.json; echo end`], {
    cwd: w.workspace,
    env: { ...w.env, PATH: w.path("~/bin") },
    terminal: { data: (_terminal, bytes) => (screen += Buffer.from(bytes)) },
  });
  await agent.exited;
  await eventually(() => screen.includes("end"), "the terminal's output");
  agent.terminal.close();
  expect(screen).toBe("\x1b]9;Agent in project: Done\\x07\\x1b]52;c;\\u{9c}\x07\x07end\r\n");
});
