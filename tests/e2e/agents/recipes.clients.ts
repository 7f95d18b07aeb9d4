// Runs the TypeScript recipes as they are printed, under each real client.
import { describe, expect, test } from "bun:test";
import { install } from "../../core/hosts/support.ts";
import { world } from "../../support/world.ts";
import { follow, startPolicy } from "../docs/typescript-recipes.ts";
import { CLIENTS, drive, patch } from "./drive.ts";

async function following(host, backend, title, changes = {}) {
  const w = world({ sandbox: { backend } });
  await install(w, host);
  w.write("package.json", { scripts: { test: "test -f good", build: "touch built" } });
  return follow(w, title, changes);
}

const outcomes = (w) => w.audit().flatMap(({ type, outcome }) => (type === "hook.run" ? outcome : []));

// Each backend gets two of the clients, which keeps the file under a minute.
describe.each([
  ["claude", "landlock"],
  ["codex", "bwrap"],
  ["gemini", "landlock"],
  ["copilot", "bwrap"],
])("%s with %s", (host, backend) => {
  const { shell, write } = CLIENTS[host];

  test("a commit waits for passing tests", async () => {
    const w = await following(host, backend, "Commit only");
    const commit = shell("git commit --dry-run");
    const tests = shell("npm test");
    const red = [write(w.path("bad"), "x\n"), tests, commit];
    const { told } = await drive(w, host, [...red, write(w.path("good"), "x\n"), tests, commit]);
    expect(outcomes(w)).toEqual(["continue", "block", "continue", "continue"]);
    expect(told).toContain("Run npm test by itself");
  });

  test("the budget stops the first call beyond it", async () => {
    const w = await following(host, backend, "Give each", { '"calls": 100': '"calls": 1' });
    const { turns } = await drive(w, host, [write(w.path("within"), "x\n"), write(w.path("beyond"), "x\n")]);
    expect([w.exists("within"), w.exists("beyond")]).toEqual([true, false]);
    expect(turns).toHaveLength(["claude", "gemini"].includes(host) ? 2 : 3);
  });

  test("the model hears what Prettier did", async () => {
    const w = await following(host, backend, "Format each");
    const { told } = await drive(w, host, [write(w.path("a.ts"), "let  a=1\n"), write(w.path("b.ts"), "let = = (\n")]);
    expect(w.read("a.ts")).toBe("let a = 1;\n");
    expect(told).toContain("Prettier reformatted a.ts");
    expect(told).toContain("b.ts: SyntaxError");
    expect(outcomes(w)).toEqual(["continue", "block"]);
  });

  test("the service decides", async () => {
    startPolicy({ port: 8181 });
    const w = await following(host, backend, "Ask a local");
    const { told } = await drive(w, host, [shell("touch deploy"), shell("touch other")]);
    expect([w.exists("deploy"), w.exists("other")]).toEqual([false, true]);
    expect(told).toContain("Deploys are frozen");
  });

  test("the model learns the scripts, and is corrected", async () => {
    const w = await following(host, backend, "Share a helper");
    const { turns, told } = await drive(w, host, [shell("npm run biuld"), shell("npm run build")]);
    expect(turns[0]).toContain("npm scripts are: test, build");
    expect(told).toContain("Did you mean build?");
    expect(w.exists("built")).toBe(true);
  });
});

test("a patch spends the budget once for each file", async () => {
  const w = await following("codex", "auto", "Give each", { '"calls": 100': '"calls": 2' });
  await drive(w, "codex", [patch("*** Add File: a", "+x", "*** Add File: b", "+x"), patch("*** Add File: c", "+x")]);
  expect(["a", "b", "c"].map((name) => w.exists(name))).toEqual([true, true, false]);
});

test.each([
  ["claude", ["--allowedTools", "Bash,Read,Write,Edit,Skill"]],
  ["copilot", ["--allow-all-tools"]],
])("%s lists a folder outside the project only with the approver's consent", async (host, allowing) => {
  const w = await following(host, "auto", "Approve commands");
  for (const name of ["approved", "refused"]) w.write(`~/${name}/${name}-entry`, "");
  // The client starts without the arguments that allow every tool.
  const keep = `case $word in ${allowing.join("|")}) ;; *) set -- "$@" "$word";; esac`;
  const strict = `for word; do shift; ${keep}; done; exec "$@"`;
  const calls = [`ls ${w.path("~/approved")}`, `ls ${w.path("~/refused")} && touch made`].map(CLIENTS[host].shell);
  const { told } = await drive(w, host, calls, { prefix: ["sh", "-c", strict, "sh"] });
  expect(told).toContain("approved-entry");
  expect(told).not.toContain("refused-entry");
  expect(w.exists("made")).toBe(false);
});
