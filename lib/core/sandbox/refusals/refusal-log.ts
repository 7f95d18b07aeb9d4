import { dirname, resolve } from "node:path";
import { testAccess } from "../../../base/system/file-changes.ts";
import { lstat, realPath, tryReadText } from "../../../base/system/files.ts";
import { AT_FDCWD, R_OK, W_OK } from "../../../base/system/kernel.ts";
import { isWithin } from "../../../base/system/paths.ts";
import type { StoppedSyscall } from "../../../base/system/stopped-call.ts";
import type { Access, Policy } from "../cage/policy.ts";
import { standInFor } from "../cage/policy.ts";
import { isBackendPath } from "../cage/system-paths.ts";
import type { ResolvedPath } from "../view/locate.ts";
import { ClosedToRoot } from "./closed-to-root.ts";
import type { Barrier, Refusal } from "./refusal.ts";

/** A hook that walks a hidden tree is refused thousands of times. The first refusals are enough to explain that. */
const MOST_REFUSALS = 200;

/** How a call writes: it makes a folder, requires a new file (`O_EXCL`), or opens a file as `touch` does. */
export type Made = "folder" | "exclusive" | "touched" | undefined;

interface Surroundings {
  readonly policy: Policy;
  readonly permissions: { granted(path: string): Access; mayChange(path: string): boolean };
  readonly hasOwnMounts: boolean;
  readonly isWeakenedRoot: boolean;
}

/** Records what one run was refused. It only observes: nothing here decides what a hook may do. */
export class RefusalLog {
  readonly #seen = new Map<string, Refusal>();
  readonly #excused = new Set<string>();
  readonly #routine = new Map<string, Refusal>();
  readonly #inRealTmp = new Map<string, { readonly refusal: Refusal; readonly ownFolder: string }>();
  readonly #modes = new ClosedToRoot();

  constructor(private readonly surroundings: Surroundings) {}

  /** The refusals to report. */
  get all(): Refusal[] {
    // A tool that has made its own folder of that name, as for a cache, misses nothing in the real one.
    const missed = [...this.#inRealTmp.values()].filter(({ ownFolder }) => !lstat(ownFolder)?.isDirectory());
    return [...this.#seen.values(), ...missed.map(({ refusal }) => refusal)];
  }

  get routine(): Refusal[] {
    return [...this.#routine.values()];
  }

  /** Called for every path that a hook finds absent. One in its own /tmp or $TMPDIR may exist in the real /tmp. */
  noteAbsent(spelt: string, { path }: ResolvedPath, creates: boolean): void {
    const { privateFolders, environment } = this.surroundings.policy;
    const standIn = standInFor(path, privateFolders);
    const [seenAs, own = seenAs] = standIn?.path === "/tmp" ? [standIn.path, standIn.real] : [environment.TMPDIR];
    if (!seenAs || !isWithin(path, seenAs) || this.#inRealTmp.size >= MOST_REFUSALS) return;
    // `path` stops at the first absent folder.
    const name = (isWithin(spelt, path) ? resolve(spelt) : path).slice(seenAs.length);
    const target = `/tmp${name}`;
    const status = isWithin(target, "/tmp") ? lstat(target) : undefined;
    if (!status || status.isSymbolicLink() || testAccess(target, creates ? W_OK : R_OK) !== 0) return;
    const kind = status.isSocket() ? "socket" : creates ? "write" : "read";
    const ownFolder = `${own}/${name.split("/")[1]}`;
    this.#inRealTmp.set(kind + target, { refusal: { kind, target, isFolder: status.isDirectory() }, ownFolder });
  }

  /** Called for every path that a hook opens or, under bwrap, merely looks at. */
  noteRead(call: StoppedSyscall, target: ResolvedPath, use: "look" | "open"): void {
    const path = this.#hiddenPart(target);
    if (path === undefined && this.surroundings.isWeakenedRoot && this.#modes.deny(call, target, use))
      this.#note(call, { kind: "read", target: target.real, barrier: "modes" });
    if (path === undefined || isBackendPath(path)) return;
    const { policy } = this.surroundings;
    const isFolder = path === target.real && target.kind === "folder";
    if (isFolder && call.program === "mkdir") {
      this.#noteFoldersOfMkdir(call, path);
      return;
    }
    // Runtimes walk up from a script, and every program looks at the folders on the way to what it may read.
    const isOnTheWay =
      isFolder &&
      [policy.home, policy.workspace, ...policy.rules.map((rule) => rule.path), ...policy.creatablePaths].some((open) =>
        isWithin(open, path),
      );
    if (isOnTheWay && (use === "look" || !routine().isPlainProgram(call.program))) return;
    if (use === "open" && isFolder && policy.listable.includes(path)) return;
    if (path === target.real && target.status?.isSocket()) this.noteSocket(call, path);
    else if (testAccess(path, R_OK) === 0) this.#note(call, { kind: "read", target: path, isFolder });
  }

  noteWrite(call: StoppedSyscall, { real, kind }: ResolvedPath, made?: Made): void {
    const failure = testAccess(kind === "absent" ? nearestExisting(real) : real, W_OK);
    if (isBackendPath(real) || (failure && kind !== "link")) return;
    this.#note(call, {
      kind: "write",
      target: real,
      isFolder: made === "folder" || kind === "folder",
      isExclusive: made === "exclusive",
    });
  }

  /** Notes a failed test for write access, but only a shell's: scripts test before they write, tools test anything. */
  noteWriteTest(call: StoppedSyscall, target: ResolvedPath): void {
    if (/sh$|^(test|\[)$/.test(call.program)) this.noteWrite(call, target);
  }

  noteSecret(call: StoppedSyscall, path: string): void {
    if (testAccess(path, R_OK) === 0) this.#note(call, { kind: "read", target: path });
  }

  noteSocket(call: StoppedSyscall, path: string): void {
    this.#note(call, { kind: "socket", target: path });
  }

  noteCall(tried: string): void {
    this.#keep({ kind: "call", target: tried });
  }

  noteBarrier(barrier: Barrier, path: string): void {
    this.#keep({ kind: "write", target: path, barrier });
  }

  /** Forgets a refused move once the program creates the target: it is copying the folder instead, as mv does. */
  excuseMove(path: string): void {
    if (this.#seen.get(`write${path}`)?.barrier === "move") this.#seen.delete(`write${path}`);
  }

  noteHost(target: string): void {
    if (!this.#excused.has(target)) this.#keep({ kind: "network", target });
  }

  /** Stops reporting a host. Clients try both 127.0.0.1 and ::1, and lack nothing if either is open. */
  excuseHost(target: string): void {
    this.#excused.add(target);
    this.#seen.delete(`network${target}`);
  }

  /** Stops reporting a port of the hook's own. A client may try that port before its server has started. */
  excusePort(port: number): void {
    for (const host of ["127.0.0.1", "[::1]", "0.0.0.0"]) this.excuseHost(`${host}:${port}`);
  }

  /** The hidden path that keeps the hook from an existing file: the file itself, or under bwrap a link on the way. */
  #hiddenPart({ real, kind, isVirtual, links = [] }: ResolvedPath): string | undefined {
    const { policy, permissions, hasOwnMounts } = this.surroundings;
    if (kind === "absent") return undefined;
    if (isVirtual) return policy.cleanedSettings.includes(real) ? real : undefined;
    const isHidden = (name: string): boolean =>
      permissions.granted(name) === "none" && !(hasOwnMounts && policy.links.some((link) => link.path === name));
    if (isHidden(real)) return real;
    return hasOwnMounts
      ? links.find(
          (link) =>
            isHidden(link) && !policy.privateFolders.some((it) => it.real !== it.path && isWithin(link, it.path)),
        )
      : undefined;
  }

  /** `mkdir -p` stops at the first hidden folder on its way, so only its arguments show which folder it wants. */
  #noteFoldersOfMkdir(call: StoppedSyscall, reached: string): void {
    const cwd = String(call.pathOf(AT_FDCWD));
    // mkdir puts a NUL in its argument after the folder that it is working on, so the rest looks like the next word.
    const words = argvOf(call)
      .slice(1)
      .filter((word) => !word.startsWith("-"));
    const isCut = (at: number): boolean =>
      realPath(resolve(cwd, words[at] ?? "")) === reached && /^[^/]/.test(words[at + 1] ?? "");
    const wanted = words.map((word, at) => realPath(resolve(cwd, isCut(at) ? `${word}/${words[at + 1]}` : word)));
    for (const target of wanted.filter((path) => isWithin(path, reached))) {
      if (!this.surroundings.permissions.mayChange(target)) this.#keep({ kind: "write", target, isFolder: true });
    }
  }

  #note(call: StoppedSyscall, refusal: Refusal): void {
    const { kind, target: path } = refusal;
    if (this.#seen.size >= MOST_REFUSALS || this.#seen.has(kind + path)) return;
    if (call.program === "mkdir" && kind === "write" && refusal.isFolder) this.#noteFoldersOfMkdir(call, path);
    const probe = { kind, path, program: call.program, argv: () => argvOf(call) };
    if (!routine().isRoutine(probe, this.surroundings.policy)) this.#keep(refusal);
    else if (this.#routine.size < MOST_REFUSALS) this.#routine.set(kind + path, refusal);
  }

  #keep(refusal: Refusal): void {
    if (this.#seen.size < MOST_REFUSALS) this.#seen.set(refusal.kind + refusal.target, refusal);
  }
}

/** Loaded on demand, since many runs are refused nothing. */
function routine(): typeof import("./routine.ts") {
  return require("./routine.ts");
}

function argvOf({ pid }: StoppedSyscall): string[] {
  return (tryReadText(`/proc/${pid}/cmdline`) ?? "").split("\0").slice(0, -1);
}

function nearestExisting(path: string): string {
  return lstat(path) || path === "/" ? path : nearestExisting(dirname(path));
}
