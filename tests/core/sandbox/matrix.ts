import { afterAll, expect } from "bun:test";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { kernelAbiVersion } from "../../../lib/base/system/restrict.ts";
import { probeBwrap } from "../../../lib/core/sandbox/bwrap/probe.ts";
import { lacks, lacksRoot, unmet } from "../../support/needs.ts";
import { bash, command, EXECUTABLE, on, plugin, prompt, SYSTEM_PATH, world } from "../../support/world.ts";

const ORDINARY_UID = 12345;
const PROBE = readFileSync(join(import.meta.dir, "probe.ts"), "utf8");

export const refused = expect.stringMatching(/^refused/);

export function lacksBackend({ backend, landlockAbi = 1 }) {
  if (backend === "landlock") return unmet(kernelAbiVersion() >= landlockAbi, `Landlock ABI ${landlockAbi}`);
  return (
    lacks("bwrap") || unmet(!probeBwrap(Bun.which("bwrap", { PATH: SYSTEM_PATH })), "a bwrap that may make namespaces")
  );
}

export const BACKENDS = [{ backend: "landlock" }, { backend: "bwrap" }];
const OLD_KERNELS = [1, 3, 4, 6].map((landlockAbi) => ({ backend: "landlock", landlockAbi }));
const UNSUPERVISED = [...BACKENDS, OLD_KERNELS[0]].map((sandbox) => ({ ...sandbox, supervisor: false }));

/** The checkout may be out of an ordinary user's reach, so the two programs are copied to where anyone can run them. */
function copyPrograms() {
  const programs = join(mkdtempSync(join(tmpdir(), "hookcage-programs-")), "bin");
  mkdirSync(programs);
  chmodSync(join(programs, ".."), 0o755);
  copyFileSync(EXECUTABLE, join(programs, "hookcage"));
  copyFileSync(process.execPath, join(programs, "bun"));
  afterAll(() => rmSync(join(programs, ".."), { recursive: true }));
  return programs;
}

/** Gives a function like `world`, in whose worlds file modes count, because hookcage does not run as root. */
export function ordinaryWorlds() {
  if (process.getuid() !== 0) return world;
  const executable = join(copyPrograms(), "hookcage");
  return (options) => world({ ...options, uid: ORDINARY_UID, executable });
}

/** Runs a line as the user's hook, and gives what it printed. */
export async function printedBy(w, line, fields = {}) {
  w.userHooks(on("UserPromptSubmit", command(line, fields)));
  return (await w.run(prompt())).context;
}

/** Every backend and kernel, with a supervisor and without, for root and for an ordinary user, for commands and for plugins. */
export function cages() {
  const programs = copyPrograms();
  const users = [
    { user: "root", skip: lacksRoot() },
    { user: "an ordinary user", uid: process.getuid() === 0 ? ORDINARY_UID : undefined },
  ];
  return [...BACKENDS, ...OLD_KERNELS, ...UNSUPERVISED].flatMap((sandbox) =>
    users.flatMap(({ user, uid, skip }) =>
      ["command", "plugin"].map((kind) => ({
        name: `${sandbox.backend}${sandbox.landlockAbi ? ` ABI ${sandbox.landlockAbi}` : ""}${sandbox.supervisor === false ? " with no supervisor" : ""}, ${user}, a ${kind}`,
        backend: sandbox.backend,
        abi: sandbox.backend === "landlock" ? (sandbox.landlockAbi ?? kernelAbiVersion()) : undefined,
        kind,
        isRoot: user === "root",
        supervised: sandbox.supervisor !== false,
        /** With no supervisor, only Landlock lets a hook rewrite the files of its workspace. */
        rewrites: sandbox.supervisor !== false || sandbox.backend === "landlock",
        skip: Boolean(skip) || lacksBackend(sandbox),
        enter: (options) => enter({ sandbox, uid, kind, programs, ...options }),
      })),
    ),
  );
}

/** A world with the probe installed as the user's hook, and a function that has it make attempts. */
function enter({ sandbox, uid, kind, programs, workspace }) {
  const w = world({ sandbox, uid, workspace, executable: join(programs, "hookcage") });
  w.env.PATH = `${programs}:${SYSTEM_PATH}`;
  const probe = w.write("~/hooks/probe.ts", PROBE);

  w.install = (grants, fields = {}) => {
    const handler = kind === "plugin" ? plugin(probe) : command(`exec bun ${probe}`);
    w.userHooks(on("PreToolUse", { ...handler, sandbox: grants, ...fields }));
  };
  w.attempt = async (attempts, grants = undefined, { event, ...options } = {}) => {
    w.install(grants);
    w.answer = await w.run(bash("probe", { attempts, ...event }), options);
    expect(
      w.answer.runs.map((run) => run.sandbox.backend),
      JSON.stringify(w.answer),
    ).toEqual([grants === "off" ? "off" : sandbox.backend]);
    expect(w.answer.decision, JSON.stringify(w.answer)).toBe("block");
    return JSON.parse(ownReason(w.answer));
  };
  return w;
}

/** The same expectation for each of `attempts`. */
export function all(attempts, result) {
  return Object.fromEntries(Object.keys(attempts).map((name) => [name, result]));
}

/** A block's reason without the explanation that hookcage adds after a refusal. */
export function ownReason({ reason }) {
  return reason.split("\n\n[hookcage] ")[0];
}
