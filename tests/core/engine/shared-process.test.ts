import { describe, expect, test } from "bun:test";
import { tryReadText } from "../../../lib/base/system/files.ts";
import { enginesOf } from "../../support/engine.ts";
import { bash, eventually, on, plugin, prompt, world } from "../../support/world.ts";
import { BACKENDS, lacksBackend } from "../sandbox/matrix.ts";

const hook = (body, top = "") => `import { block, context, defineHook } from "hookcage";
${top}
export default defineHook("UserPromptSubmit", async (event, { options }) => { ${body} });
`;

const LASTING_FIELDS = ["hook", "outcome", "exit_code", "signal", "stdout_sha256", "stderr_bytes", "sandbox"];
const lasting = ({ runs, ...answer }) => ({
  ...answer,
  runs: runs.map((run) => LASTING_FIELDS.map((name) => run[name])).sort(),
});

async function answerOf(w, handlers) {
  w.repoHooks(on("UserPromptSubmit", handlers));
  await w.trust();
  return w.run(prompt());
}

/** Counts the plugins that have run in its process, by a way around the test of its words. */
const COUNTS = hook(
  `const shared = Math.max as any; shared.seen = (shared.seen ?? 0) + 1; return context(options.name + shared.seen);`,
);

/** Whether a descendant has used a fifth of a second of processor time. */
function isBusyBeneath(pid) {
  const children =
    Bun.spawnSync(["pgrep", "-P", String(pid)])
      .stdout.toString()
      .match(/\d+/g) ?? [];
  const ticksOf = (child) => Number(tryReadText(`/proc/${child}/stat`)?.split(" ")[13]);
  return children.some((child) => ticksOf(child) >= 20 || isBusyBeneath(child));
}

for (const sandbox of BACKENDS) {
  describe.skipIf(lacksBackend(sandbox))(sandbox.backend, () => {
    test.each([
      ["the same grants", {}, COUNTS, "a1\nb2"],
      ["other grants", { sandbox: { env: ["CI"] } }, COUNTS, "a1\nb1"],
      ["a short timeout", { timeout: 5 }, COUNTS, "a1\nb1"],
      ["a use of its process", {}, `${COUNTS}process.pid;`, "a1\nb1"],
    ])("a second plugin with %s gives %j", async (_, fields, source, expected) => {
      const w = world({ sandbox });
      w.write(".hookcage/a.ts", COUNTS);
      w.write(".hookcage/b.ts", source);
      const handlers = [
        plugin(".hookcage/a.ts", { options: { name: "a" } }),
        plugin(".hookcage/b.ts", { options: { name: "b" }, ...fields }),
      ];
      expect((await answerOf(w, handlers)).context).toBe(expected);
    });

    test("the user's plugin shares no process with a repository's", async () => {
      const w = world({ sandbox });
      w.userHooks(on("UserPromptSubmit", plugin(w.write("~/a.ts", COUNTS), { options: { name: "a" } })));
      w.write(".hookcage/b.ts", COUNTS);
      expect((await answerOf(w, plugin(".hookcage/b.ts", { options: { name: "b" } }))).context).toBe("a1\nb1");
    });

    test("with little time left, each gets its own process at once", async () => {
      const w = world({ sandbox });
      const path = w.write("~/dotfiles/a.ts", COUNTS);
      w.userHooks(
        on(
          "UserPromptSubmit",
          ["a", "b"].map((name) => plugin(path, { options: { name } })),
        ),
      );
      const contextBy = async (seconds) => (await w.run(prompt(), { args: ["--deadline", seconds] })).context;
      expect([await contextBy("60"), await contextBy("9")]).toEqual(["a1\nb2", "a1\nb1"]);
    });

    test("a plugin that never ends times out alone", async () => {
      const w = world({ sandbox });
      w.write(".hookcage/stuck.ts", hook("for (;;);"));
      w.write(".hookcage/blocks.ts", hook('return block("no");'));
      const handlers = ["stuck", "blocks"].map((name) => plugin(`.hookcage/${name}.ts`, { timeout: 10 }));
      const { decision, runs } = await answerOf(w, handlers);
      expect([decision, ...runs.map(({ outcome }) => outcome)]).toEqual(["block", "block", "timeout"]);
    });

    test("a block that was given before hookcage was told to stop counts", async () => {
      const w = world({ sandbox });
      const sources = [hook('return block("no");'), hook("for (;;);")];
      w.userHooks(
        on(
          "PreToolUse",
          sources.map((source, at) =>
            plugin(w.write(`~/.config/hookcage/${at}.ts`, source.replace("UserPromptSubmit", "PreToolUse"))),
          ),
        ),
      );
      const child = w.spawn([w.executable, "run", "--json"], { stdin: w.event(bash()) });
      await eventually(() => [child.pid, ...enginesOf(w)].some(isBusyBeneath), "the plugin that never ends");
      child.kill("SIGTERM");
      const { decision, runs } = await child.stdout.json();
      expect([decision, runs.map(({ outcome }) => outcome).sort()]).toEqual(["block", ["block", "timeout"]]);
    });

    const COUNTER = 'import { next } from "./counter.ts";';
    test.each([
      ["blocks", hook('return block("no");')],
      ["returns nothing", hook("")],
      ["changes the event", hook('event.prompt = "changed";')],
      ["changes a module that both import", hook("return context(`first ${next()}`);", COUNTER)],
      ["brings a polyfill", hook("", 'Object.assign(Math, { sum: () => "first" });')],
      ["throws", hook('throw new Error("broken");')],
      ["throws while it loads", hook("", 'throw new Error("broken");')],
      ["exports no function", "export default 1;"],
      ["leaves a rejection behind", hook('Promise.reject(new Error("late")); await 0;')],
      ["leaves one beside its verdict", hook('Promise.reject(new Error("late")); return context("first");')],
      ["never settles", hook("await new Promise(() => {});")],
      [
        "takes longer than a shared process may",
        hook('for (const end = Date.now() + 1200; Date.now() < end; ); return block("no");'),
      ],
    ])("beside a plugin that %s, all is as if each had its own", async (_, source) => {
      const w = world({ sandbox });
      w.write(".hookcage/counter.ts", "let count = 0;\nexport const next = () => ++count;");
      w.write(".hookcage/first.ts", source);
      w.write(".hookcage/second.ts", hook("return context(`${event.prompt} ${next()} ${Math.sum?.()}`);", COUNTER));
      const handlers = (pin) => [
        plugin(".hookcage/first.ts", { timeout: 10, pin }),
        plugin(".hookcage/second.ts", { timeout: 10 }),
      ];
      const together = await answerOf(w, handlers(undefined));
      w.session = "another";
      const apart = await answerOf(w, handlers([".hookcage/*.ts"]));
      expect(lasting(together)).toEqual(lasting(apart));
      expect(together.runs).toHaveLength(2);
    });
  });
}
