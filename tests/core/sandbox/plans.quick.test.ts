// The pure plans, for kernels and architectures that this machine is not.
import { describe, expect, test } from "bun:test";
import { LANDLOCK_ACCESS_FS_WRITE_FILE } from "../../../lib/base/system/kernel.ts";
import { syscallNumber } from "../../../lib/base/system/syscall-numbers.ts";
import { ABIS, abiFor } from "../../../lib/core/sandbox/cage/landlock-abi.ts";
import { rulesetFor } from "../../../lib/core/sandbox/landlock/ruleset.ts";
import { compileFilter } from "../../../lib/core/sandbox/seccomp/bpf.ts";
import { filterRules } from "../../../lib/core/sandbox/seccomp/filter.ts";
import { watchRules } from "../../../lib/core/sandbox/supervisor/calls.ts";

const POLICY = {
  workspace: "/w",
  workspaceAccess: "write",
  rules: [
    { path: "/w", access: "write", kind: "folder" },
    { path: "/w/.claude/settings.json", access: "read", kind: "absent" },
    { path: "/w/.git", access: "read", kind: "folder" },
  ],
  links: [],
  listable: [],
  network: false,
  environment: {},
};
const FOLDERS = { "/w": [".claude", ".git", "link", "src"], "/w/.claude": ["logs"] };
const list = (path) => FOLDERS[path].map((name) => ({ name, isLink: name === "link" }));

describe.each(ABIS)("ABI $version", (abi) => {
  const ruleset = rulesetFor(POLICY, abi, 100, list);

  test("grants writing entry by entry around stricter rules", () => {
    const writable = ruleset.grants.filter(
      ([path, rights]) => path.startsWith("/w") && rights & LANDLOCK_ACCESS_FS_WRITE_FILE,
    );
    expect(writable.map(([path]) => path)).toEqual(["/w/.claude/logs", "/w/src"]);
  });

  test("asks the kernel for nothing it lacks", () => {
    expect(ruleset.grants.filter(([, rights]) => rights & ~ruleset.handledRights)).toEqual([]);
    expect([ruleset.handledNetwork > 0, ruleset.scopes > 0]).toEqual([abi.version >= 4, abi.version >= 6]);
  });
});

test("a newer kernel is used as the last known one, and ABI 0 is no Landlock", () => {
  expect([abiFor(99), abiFor(0)]).toEqual([{ ...ABIS.at(-1), version: 99 }, undefined]);
});

const AUDIT_ARCH = { x64: 0xc000003e, arm64: 0xc00000b7, i386: 0x40000003, arm: 0x40000028 };

/** Runs a filter as the kernel would. */
function evaluate(filter, architecture, number, values = []) {
  const data = new Uint32Array(16);
  data.set([number, AUDIT_ARCH[architecture]]);
  for (const [index, value] of values.entries()) data[4 + index * 2] = value;
  const words = new Uint32Array(filter.buffer);
  for (let at = 0, held = 0; ; at++) {
    const [head, operand] = [words[at * 2], words[at * 2 + 1]];
    const code = head & 0xffff;
    if (code === 0x06)
      return (
        { 2147418112: "allow", 2143289344: "supervise", 2147483648: "kill" }[operand] ?? `errno ${operand & 0xffff}`
      );
    if (code === 0x20) held = data[operand / 4];
    else if (code === 0x54) held = (held & operand) >>> 0;
    else
      at += { 21: held === operand, 37: held > operand, 53: held >= operand }[code] ? (head >> 16) & 0xff : head >>> 24;
  }
}

describe.each(["x64", "arm64"])("the %s filter for ABI 1", (architecture) => {
  const compile = (watched) =>
    compileFilter(filterRules({ network: false, abi: ABIS[0], pid: 500, watched }), architecture);
  const filter = compile(undefined);
  const supervised = compile(watchRules({ hasOwnMounts: false, signalsAreScoped: false, showsApprovedCode: true }));

  test.each([
    ["read", [], "allow"],
    ["openat", [], "supervise"],
    ["fchmodat", [], "supervise"],
    ["kill", [499], "supervise"],
    ["socket", [1, 1], "supervise"],
    ["socket", [1, 2], "errno 13"],
    ["newfstatat", [0, 0, 0, 0], "supervise"],
    ["newfstatat", [0, 0, 0, 0x1000], "allow"],
    ["seccomp", [1, 8], "errno 16"],
    ["seccomp", [1, 0], "allow"],
  ])("with a supervisor, %s(%j) gives %s", (name, values, result) => {
    expect(evaluate(supervised, architecture, syscallNumber(name, architecture), values)).toBe(result);
  });

  test.each([
    ["read", [], "allow"],
    ["socket", [2, 1], "errno 101"],
    ["socket", [1, 1], "errno 13"],
    ["socketpair", [1, 1 | 0o2000000], "allow"],
    ["socketpair", [1, 2], "errno 13"],
    ["io_uring_setup", [], "errno 38"],
    ["ioctl", [0, 0x5412], "errno 1"],
    ["ioctl", [0, 0x5401], "allow"],
    ["openat", [0, 0, 0o1000], "errno 13"],
    ["openat", [0, 0, 0o1001], "allow"],
    ["fchmodat", [], "errno 1"],
    ["kill", [499], "errno 1"],
    ["kill", [-499], "errno 1"],
    ["kill", [-1], "errno 1"],
    ["kill", [0], "allow"],
    ["kill", [-500], "allow"],
    ["kill", [501], "errno 1"],
  ])("with none, %s(%j) gives %s", (name, values, result) => {
    expect(evaluate(filter, architecture, syscallNumber(name, architecture), values)).toBe(result);
  });

  test("refuses every other architecture, x32 and calls it does not know", () => {
    const foreign = Object.keys(AUDIT_ARCH).filter((name) => name !== architecture);
    expect(foreign.map((name) => evaluate(filter, name, 0))).toEqual(["kill", "kill", "kill"]);
    expect([0x40000029, 600].map((number) => evaluate(filter, architecture, number))).toEqual(["errno 38", "errno 38"]);
  });
});
