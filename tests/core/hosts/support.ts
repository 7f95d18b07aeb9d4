import { onTestFinished } from "bun:test";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DROP_IN, MANAGED_EXECUTABLE } from "../../../lib/core/hosts/claude/drop-in.ts";
import { command, ROOT } from "../../support/world.ts";
import { CURSOR_EVENTS } from "./cursor-events.ts";
import { VSCODE_EVENTS } from "./vscode-events.ts";

/** For the agents whose client was never run. */
const WRITTEN = { cursor: CURSOR_EVENTS, vscode: VSCODE_EVENTS };
const FIXTURES = join(ROOT, "tests/fixtures/events");

export const USER_FILES = {
  claude: "~/.claude/settings.json",
  codex: "~/.codex/hooks.json",
  gemini: "~/.gemini/settings.json",
  copilot: "~/.copilot/hooks/hookcage.json",
  qwen: "~/.qwen/settings.json",
  droid: "~/.factory/hooks.json",
  salaam: "~/.config/salaam/hooks.json",
};

/** The names of the events captured from a real client. */
export function capturedFrom(host) {
  if (WRITTEN[host]) return Object.keys(WRITTEN[host]);
  return readdirSync(join(FIXTURES, host), { recursive: true })
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.slice(0, -".json".length))
    .sort();
}

/** A captured event, as if it had happened in `workspace`. */
export function captured(host, name, workspace = "/home/user/project") {
  const text = WRITTEN[host]
    ? JSON.stringify(WRITTEN[host][name])
    : readFileSync(join(FIXTURES, host, `${name}.json`), "utf8");
  return JSON.parse(text.replaceAll("/home/user/project", workspace));
}

/** A hook that prints `output` as JSON. */
export const says = (output, fields = {}) => command("printf", { args: ["%s", JSON.stringify(output)], ...fields });

/** A hook that saves each event it gets, for `seen`. */
export const recorder = (fields = {}) => command('cat > "$(mktemp -p seen)"', fields);

export function watch(world) {
  mkdirSync(world.path("seen"));
  return () => readdirSync(world.path("seen")).map((name) => JSON.parse(world.read(`seen/${name}`)));
}

export async function install(world, ...args) {
  const result = await world.cli(["install", ...args]);
  if (result.exitCode !== 0) throw new Error(`install failed: ${result.stderr}`);
  return result;
}

/**
 * A mount namespace whose /etc and /opt can be written without touching this machine's, and which starts without
 * managed mode, an organisation's file or a system log. `prefix` starts a program in it, and `path` reaches into it from outside.
 */
export async function privateMachine(world) {
  const layers = join(world.root, "layers");
  mkdirSync(layers);
  const script = `set -e; mount -t tmpfs tmpfs "$1"; cd "$1"
    for folder in etc opt; do
      mkdir -m 755 $folder $folder.work
      mount -t overlay -o lowerdir=/$folder,upperdir=$folder,workdir=$folder.work overlay /$folder
    done
    rm -f ${DROP_IN} ${MANAGED_EXECUTABLE}
    rm -rf /etc/hookcage
    mkdir -m 755 dev; mkdir dev/pts dev/shm; ln -s /proc/self/fd dev/fd
    for name in null zero full random urandom tty; do touch dev/$name; mount --bind /dev/$name dev/$name; done
    mount --rbind dev /dev
    echo ready; exec cat`;
  const holder = Bun.spawn(["unshare", "--mount", "sh", "-c", script, "sh", layers], { stdin: "pipe" });
  onTestFinished(() => holder.kill());
  if ((await holder.stdout.getReader().read()).done) throw new Error("cannot make a private /etc and /opt");
  const prefix = ["nsenter", `--mount=/proc/${holder.pid}/ns/mnt`, "env", "-C", world.workspace];
  return {
    prefix,
    path: (path) => `/proc/${holder.pid}/root${path}`,
    exec: (argv, options) => world.exec([...prefix, ...argv], options),
    cli: (args, options) => world.exec([...prefix, world.executable, ...args], options),
  };
}
