import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import redact from "../../plugins/redact/index.ts";
import { bash, world } from "../support/world.ts";
import { BACKENDS, builtin, worldWith } from "./support.ts";

const VALUE = "9f2c41d7".repeat(4);
const MASK = "[redacted workspace-secret]";
const LINE = `APP_SECRET=${VALUE}\n`;

const after = (tool_response, cwd = undefined) => bash("x", { hook_event_name: "PostToolUse", tool_response, cwd });
async function told({ workspace, home }, text, { options = {}, cwd = workspace } = {}) {
  const verdict = await redact(after(text, cwd), { options, workspace, home, scope: "user" });
  return verdict?.hookSpecificOutput.updatedToolOutput ?? text;
}
function holding(name, content) {
  const w = world();
  w.write(name, content);
  return w;
}

test.each([
  ["DB_PASSWORD=%", "hunter2!x"],
  ["db_pass = %\r", "hunter2!x"],
  ['export DB_PASSWORD="%" # the staging one', "a (b) #c+d 1"],
  ["DB_PASSWORD='%'", "*Zq8$x7Lm"],
  ["DB_PASSWORD=% # old", "correct-horse-battery-staple"],
  ["# OLD_TOKEN=%", "Zq8x7Lm2"],
  ["SALT=%", VALUE],
  ["DATABASE_URL=postgres://app:%@db/main", "Zq8x7Lm2"],
  ["HOOK=%", `https://chat.example.org/${VALUE}`],
])("masks the value of %p wherever it appears", async (line, value) => {
  const w = holding(".env", `A=1\n${line.split("%").join(value)}\nB=2\n`);
  expect(await told(w, `<${value}>x${value}`)).toBe(`<${MASK}>x${MASK}`);
});

test.each([
  ["DB_PASSWORD", "Zq8x7"],
  ["DB_PASSWORD", "postgres"],
  ["API_KEY", "your-api-key-goes-here"],
  ["API_KEY", "${OTHER_KEY}"],
  ["MODE", "development"],
  ["MODEL", "large-model-2025-01"],
  ["AUTH_PROVIDER", "keycloak"],
  ["AUTH_DOMAIN", "login.shop-2.example.org"],
  ["TOKEN_TTL", "86400000"],
  ["API_URL", "http://localhost:3000/api"],
  ["TLS_KEY", "./certs/server2.key"],
  ["NEXT_PUBLIC_KEY", VALUE],
  ["GIT_SHA", VALUE],
])("leaves the value of %s=%s alone", async (name, value) => {
  expect(await told(holding(".env", `${name}=${value}`), value)).toBe(value);
});

test("masks a value as JSON and as a URL spell it", async () => {
  const value = 'Zq8"x7/Lm@2';
  const text = `${JSON.stringify(value)} ${encodeURIComponent(value)}`;
  expect(await told(holding(".env", `PASSWORD='${value}'`), text)).toBe(`"${MASK}" ${MASK}`);
});

test.each([
  [".env.production", LINE, MASK],
  ["prod.env", LINE, MASK],
  [".dev.vars", LINE, MASK],
  ["backend/.env", LINE, MASK],
  ["apps/web/.env.local", LINE, MASK],
  [".npmrc", `//registry.example.org/:_authToken=${VALUE}`, MASK],
  ["config/master.key", `${VALUE}\n`, MASK],
  [".env.example", LINE, VALUE],
  ["settings.ini", LINE, VALUE],
  ["../.env", LINE, VALUE],
])("a value in %s", async (name, content, expected) => {
  expect(await told(holding(name, content), VALUE)).toBe(expected);
});

test("reads the agent's current folder only if that is in the workspace", async () => {
  const w = holding("a/b/c/.env", LINE);
  w.write("~/other/.env", LINE);
  symlinkSync(w.path("~/other"), w.path("out"));
  expect(await told(w, VALUE, { cwd: w.path("a/b/c") })).toBe(MASK);
  for (const cwd of [w.workspace, w.path("~/other"), w.path("out"), `${w.workspace}/../other`])
    expect(await told(w, VALUE, { cwd })).toBe(VALUE);
});

test("passes over links, pipes and large files, and still reads the file beside them", async () => {
  const w = holding("~/other/.env", LINE);
  symlinkSync(w.path("~/other/.env"), w.path(".env"));
  for (const name of ["backend", "apps"]) symlinkSync(w.path("~/other"), w.path(name));
  Bun.spawnSync(["mkfifo", w.path(".env.pipe"), w.path("packages")]);
  w.write(".env.large", LINE + "#\n".repeat(1 << 16));
  expect(await told(w, VALUE)).toBe(VALUE);
  w.write(".env.local", LINE);
  expect(await told(w, VALUE)).toBe(MASK);
});

test("masks the whole of values that overlap", async () => {
  const w = holding(".env", "A_KEY=Zq8x7Lm2\nB_KEY=Zq8x7Lm2Kp9w\nC_KEY=Lm2Kp9wé€44");
  expect(await told(w, "a Zq8x7Lm2Kp9wé€44 b Zq8x7Lm")).toBe(`a ${MASK} b Zq8x7Lm`);
});

test("masks a whole text that a repetitive value would make slow to search, and no other", async () => {
  const w = holding(".env", `TOKEN=${"a".repeat(10)}1${"a".repeat(4000)}`);
  expect(await told(w, "a".repeat(100_000))).toBe(MASK);
  expect(await told(w, "a".repeat(20))).toBe("a".repeat(20));
});

test("can be disabled, and outlasts invalid options", async () => {
  const w = holding(".env", LINE);
  expect(await told(w, VALUE, { options: { disable: ["workspace-secret"] } })).toBe(VALUE);
  expect(await told(w, VALUE, { options: { patterns: ["("] } })).toBe(MASK);
});

describe("in the executable", () => {
  test.each([["user", undefined], ...BACKENDS.map((backend) => ["repo", backend])])(
    "the value reaches neither the model nor the log: %s file, %s",
    async (scope, backend) => {
      const w = await worldWith("PostToolUse", builtin("redact"), { scope, backend });
      w.write(".env", `${LINE}PORT=3000`);
      const result = await w.run(after({ stdout: `${VALUE} 3000` }, w.workspace));
      expect(result).toMatchObject({ updatedToolOutput: { stdout: `${MASK} 3000` }, notices: [] });
      expect(JSON.stringify(result) + (await w.cli(["log", "--json"])).stdout).not.toContain(VALUE);
    },
  );
});
