import { onTestFinished } from "bun:test";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { removeTree } from "../../lib/core/state/old-sessions.ts";
import { arrangeEngine, ENGINE_MODE } from "./engine.ts";

export const ROOT = join(import.meta.dir, "../..");
export const EXECUTABLE = join(ROOT, "dist/hookcage");
export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

export const command = (text, fields = {}) => ({ type: "command", command: text, ...fields });
export const plugin = (path, fields = {}) => ({ type: "plugin", path, ...fields });
/** The `hooks` block of a file with one group. */
export const on = (event, handlers, matcher = undefined) => ({ [event]: [{ matcher, hooks: [handlers].flat() }] });

export const toolCall = (tool_name, tool_input, fields = {}) => ({
  hook_event_name: "PreToolUse",
  tool_name,
  tool_input,
  tool_use_id: "call-1",
  ...fields,
});
export const bash = (text = "echo hello", fields = {}) => toolCall("Bash", { command: text }, fields);
export const prompt = (text = "hello") => ({ hook_event_name: "UserPromptSubmit", prompt: text });

/** A scratch home and workspace, in which the compiled executable runs with an emptied environment. */
export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), "hookcage-test-")));
  home = join(this.root, "home");
  userFile = join(this.home, ".config/hookcage/hooks.json");
  state = join(this.home, ".local/state/hookcage");
  session = "session-1";
  engine = ENGINE_MODE;

  /** `sandbox` goes into the user file. With `uid`, the executable runs as that user, who owns the whole world. */
  constructor({ workspace = "home/project", sandbox = undefined, uid = undefined, executable = EXECUTABLE } = {}) {
    Object.assign(this, { sandbox, uid, executable, workspace: join(this.root, workspace) });
    this.env = { HOME: this.home, PATH: SYSTEM_PATH, LANG: "C.UTF-8" };
    mkdirSync(this.home);
    mkdirSync(join(this.workspace, ".git"), { recursive: true });
    if (sandbox) this.userHooks({});
  }

  /** `~/` is the scratch home; other relative paths are in the workspace. */
  path(path) {
    return path.startsWith("~/") ? join(this.home, path.slice(2)) : resolve(this.workspace, path);
  }

  /** Writes text, or anything else as JSON. Text that starts with `#!` is made executable. */
  write(path, content) {
    const target = this.path(path);
    const text =
      typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text);
    if (typeof text === "string" && text.startsWith("#!")) chmodSync(target, 0o755);
    return target;
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  exists(path) {
    return existsSync(this.path(path));
  }

  userHooks(hooks, settings = {}) {
    return this.write(this.userFile, { sandbox: this.sandbox, ...settings, hooks });
  }

  repoHooks(hooks) {
    return this.write(".hookcage/hooks.json", { hooks });
  }

  get identity() {
    return this.uid === undefined ? {} : { uid: this.uid, gid: this.uid };
  }

  /** Gives all files to the world's user. */
  handOver() {
    if (this.uid !== undefined) Bun.spawnSync(["chown", "-hR", `${this.uid}:${this.uid}`, this.root]);
  }

  /** Starts any program in this world. */
  spawn(argv, { stdin = "", env = {}, cwd = this.workspace } = {}) {
    if (argv[0] === this.executable && argv[1] === "run") arrangeEngine(this);
    this.handOver();
    const input = typeof stdin === "string" || stdin instanceof Uint8Array ? stdin : JSON.stringify(stdin);
    const stdio = [Buffer.from(input), "pipe", "pipe"];
    return Bun.spawn(argv, { cwd: this.path(cwd), env: { ...this.env, ...env }, stdio, ...this.identity });
  }

  async exec(argv, options = {}) {
    const child = this.spawn(argv, options);
    const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, exitCode };
  }

  cli(args, options = {}) {
    return this.exec([this.executable, ...args], options);
  }

  async json(args, options = {}) {
    const { stdout, stderr } = await this.cli([...args, "--json"], options);
    if (!stdout) throw new Error(`hookcage ${args.join(" ")} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** Fills in the fields that every host sends. */
  event(fields, cwd = this.workspace) {
    return { session_id: this.session, cwd: this.path(cwd), ...fields };
  }

  /** Sends an event to `run --json`. */
  run(event = bash(), { args = [], ...options } = {}) {
    return this.json(["run", ...args], { stdin: this.event(event, options.cwd), ...options });
  }

  async repoSource(options = {}) {
    return (await this.json(["list"], options)).sources.find(({ scope }) => scope === "repo");
  }

  /** Approves the repository's hooks as they are now, the way CI would. */
  async trust(options = {}) {
    const { digest, error } = await this.repoSource(options);
    const { exitCode, stderr } = await this.cli(["trust", "--digest", String(digest)], options);
    if (exitCode !== 0) throw new Error(`trust failed: ${error ?? stderr}`);
    return digest;
  }

  /** Approves every file, pack and Claude Code plugin that waits for a review. */
  async trustAll(options = {}) {
    for (const { digest } of (await this.json(["trust"], options)).reviews) {
      const { exitCode, stderr } = await this.cli(["trust", "--digest", digest], options);
      if (exitCode !== 0) throw new Error(`trust failed: ${stderr}`);
    }
  }

  async git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    const { stdout, stderr, exitCode } = await this.exec(["git", ...identity, ...args]);
    if (exitCode !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  audit() {
    const path = join(this.state, "audit.jsonl");
    return existsSync(path)
      ? readFileSync(path, "utf8")
          .trimEnd()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  }

  remove() {
    removeTree(this.root);
  }
}

/** A world that is removed when the current test ends. */
export function world(options = {}) {
  const made = new World(options);
  onTestFinished(() => made.remove());
  return made;
}

/** Waits for something that another process will bring about. */
export async function eventually(condition, what = "the condition") {
  for (let attempt = 0; attempt < 600; attempt++) {
    const value = await condition();
    if (value) return value;
    await Bun.sleep(20);
  }
  throw new Error(`gave up waiting for ${what}`);
}
