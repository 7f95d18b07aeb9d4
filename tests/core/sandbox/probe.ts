// Runs inside the sandbox, as a plugin or as a command, and reports what became of each attempt it is given.
import { dlopen, read as memory, ptr } from "bun:ffi";
import { execSync } from "node:child_process";
import fs from "node:fs";
import net from "node:net";

const { symbols: libc } = dlopen("libc.so.6", {
  syscall: { args: ["i64", "i64", "i64", "i64", "i64", "i64", "i64"], returns: "i32" },
  __errno_location: { returns: "ptr" },
});

function call(number, ...values) {
  const buffers = values.map((value) => (typeof value === "number" ? value : Buffer.from(value)));
  const words = [0, 1, 2, 3, 4, 5]
    .map((index) => buffers[index] ?? 0)
    .map((it) => (typeof it === "number" ? it : ptr(it)));
  const result = libc.syscall(number, ...words);
  if (result < 0) throw { code: `errno ${memory.i32(libc.__errno_location())}` };
  return result;
}

const [SOCKET, SOCKETPAIR, SENDTO, CONNECT] = process.arch === "x64" ? [41, 53, 44, 42] : [198, 199, 206, 203];
const loopback = (port) => [2, 0, port >> 8, port & 255, 127, 0, 0, 1, ...Array(8).fill(0)];
const unix = (path) => [1, 0, ...Buffer.from(path)];

function send(family, type, address) {
  const socket = call(SOCKET, family, type, 0);
  call(CONNECT, socket, address, address.length);
  call(SENDTO, socket, "hello", 5);
}

const ACTIONS = {
  read: (path) => void fs.readFileSync(path),
  text: (path) => fs.readFileSync(path, "utf8"),
  // These go through Bun's thread pool, whose threads must be confined too.
  readInPool: async (path) => void (await Promise.any(Array.from({ length: 20 }, () => Bun.file(path).text()))),
  writeInPool: (path) => fs.promises.writeFile(path, "written"),
  list: (path) => fs.readdirSync(path).sort().join(),
  write: (path) => fs.writeFileSync(path, "written"),
  mkdir: (path) => void fs.mkdirSync(path, { recursive: true }),
  makeOneFolder: (path) => fs.mkdirSync(path),
  removeFolder: (path) => fs.rmdirSync(path),
  remove: (path) => fs.unlinkSync(path),
  rename: (from, to) => fs.renameSync(from, to),
  link: (from, to) => fs.linkSync(from, to),
  symlink: (target, path) => fs.symlinkSync(target, path),
  truncate: (path) => fs.truncateSync(path, 0),
  openTruncating: (path) => void fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_TRUNC),
  chmod: (path, mode = 0o600) => fs.chmodSync(path, mode),
  fchmod: (path) => fs.fchmodSync(fs.openSync(path, "r"), 0o600),
  chown: (path, uid = process.getuid()) => fs.chownSync(path, uid, -1),
  utimes: (path) => fs.utimesSync(path, 1, 1),
  tcp: (port) => send(2, 1, loopback(port)),
  udp: (port) => send(2, 2, loopback(port)),
  unix: (path) => send(1, 1, unix(path)),
  serve: (path) =>
    new Promise((resolve, reject) => {
      const server = net.createServer((client) => client.end("hello")).on("error", reject);
      server.listen(path, () =>
        net
          .connect(path)
          .on("error", reject)
          .on("data", (data) => resolve(server.close() && String(data))),
      );
    }),
  datagramPair: () => void call(SOCKETPAIR, 1, 2, 0, Array(8).fill(0)),
  streamPair: () => void call(SOCKETPAIR, 1, 1, 0, Array(8).fill(0)),
  signal: (pid) => void process.kill(pid, 0),
  signalOwnChild: () => void execSync("sleep 30 >/dev/null & kill $! && ! wait $!", { stdio: "ignore" }),
  syscall: (...values) => void call(...values),
  env: (name) => process.env[name] ?? "unset",
  shell: (text) => execSync(text, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim(),
  capabilities() {
    const statuses = fs
      .readdirSync("/proc/self/task")
      .map((id) => fs.readFileSync(`/proc/self/task/${id}/status`, "utf8"));
    const distinct = (pattern) => [...new Set(statuses.flatMap((text) => text.match(pattern)))].join(" ");
    return distinct(/(?<=^(?:CapEff|CapPrm|CapAmb|NoNewPrivs|Seccomp):\t).*/gm);
  },
  descriptors: () =>
    fs
      .readdirSync("/proc/self/fd")
      .filter((name) => fs.lstatSync(`/proc/self/fd/${name}`, { throwIfNoEntry: false }))
      .map((name) => fs.readlinkSync(`/proc/self/fd/${name}`))
      .join(),
  parentEnvironment: () => ACTIONS.text(`/proc/${process.ppid}/environ`),
};

export default async function probe({ attempts }) {
  const results = {};
  for (const [name, [action, ...values]] of Object.entries(attempts)) {
    const expanded = values.map((value) =>
      typeof value === "string" ? value.replace(/^\$TMPDIR/, process.env.TMPDIR) : value,
    );
    try {
      results[name] = (await ACTIONS[action](...expanded)) ?? "done";
    } catch (error) {
      results[name] = `refused: ${(error.errors?.[0] ?? error).code ?? error.status ?? error}`;
    }
  }
  return { decision: "block", reason: JSON.stringify(results) };
}

if (import.meta.main) console.log(JSON.stringify(await probe(await Bun.stdin.json())));
