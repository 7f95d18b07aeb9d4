import { dirname } from "node:path";
import { withFileRightsOnly } from "../../../base/system/capabilities.ts";
import { processField } from "../../../base/system/descendants.ts";
import { readAll } from "../../../base/system/descriptor.ts";
import { withUmask } from "../../../base/system/file-changes.ts";
import { lstat } from "../../../base/system/files.ts";
import { EACCES, ENAMETOOLONG, ENOENT, ESRCH, O_CLOEXEC, O_NONBLOCK, O_RDONLY } from "../../../base/system/kernel.ts";
import { openRealPath, withDescriptor } from "../../../base/system/open-path.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { ProcessTree } from "../../../base/system/process-tree.ts";
import { PROCEED, type StoppedSyscall, type SyscallAnswer } from "../../../base/system/stopped-call.ts";
import type { ApprovedPaths, LeftToKernel } from "../cage/cage.ts";
import type { Permissions } from "../cage/permissions.ts";
import { hasMountsInTmp, isScratch, type Policy, standInFor } from "../cage/policy.ts";
import { isBackendPath } from "../cage/system-paths.ts";
import type { HookNetwork } from "../network/hook-network.ts";
import type { Made } from "../refusals/refusal-log.ts";
import { RefusalLog } from "../refusals/refusal-log.ts";
import type { SpaceWatch } from "../space/space-watch.ts";
import { ApprovedFiles } from "../view/approved-files.ts";
import { locateDescriptor, type ResolvedPath, realOf, resolveHookPath, type Viewpoint } from "../view/locate.ts";
import { MemoryFiles, reopen } from "../view/memory.ts";
import type { OwnEdits } from "../view/own-edits.ts";
import { ServedTexts } from "../view/served-texts.ts";
import { TrialChanges } from "../view/trial-changes.ts";
import { UnmountedGrants } from "../view/unmounted-grants.ts";
import { FileView } from "../view/view.ts";
import type { BarredCalls } from "./barred-calls.ts";
import type { BorrowedCaches } from "./borrowed-caches.ts";
import { OwnSockets } from "./own-sockets.ts";

/** Answers one kind of call. `args` are those of its newest form, such as `openat` for `open`. */
export type SyscallHandler = (call: StoppedSyscall, args: SyscallArguments, run: SupervisedRun) => SyscallAnswer;

export type SyscallArguments = readonly [number, number, number, number, number, number];

export interface RunFacts {
  readonly policy: Policy;
  readonly permissions: Permissions;
  /** Whether the hook has its own mount namespace, as under bwrap, with its stand-in folders and /proc mounted. */
  readonly hasOwnMounts: boolean;
  /** The reads that are not stopped, if any. */
  readonly leftToKernel?: LeftToKernel;
  /** Whether hookcage has CAP_DAC_OVERRIDE, as root does, and the hook lacks it. */
  readonly isWeakenedRoot: boolean;
  /** Under Landlock, whether a real path is newer than the rules, so that the kernel may not let the hook read it. */
  readonly lacksRule?: (real: string) => boolean;
  readonly space: SpaceWatch;
  /** The hook's first process, from which all its others descend. */
  readonly pid: number;
  readonly listenersFolder: string;
  readonly hasHelpers: boolean;
  readonly barred: BarredCalls;
  /** Holds the empty stand-ins for virtual folders. The hook can read it but not change it. */
  readonly emptyFolders: string;
  /** For a hook that needs approval: the approved code that it sees in each open checkout. */
  readonly approved?: ApprovedPaths;
  /** Set for a check that needs approval. */
  readonly ownEdits?: OwnEdits;
  /** In a trial, every change outside the scratch folders seems to work, and none reaches the disk. */
  readonly isTrial: boolean;
}

/** Where a change goes, or the answer that refuses it. `PROCEED` leaves the refusal to the kernel. */
export type WriteRoute = "disk" | "trial" | typeof PROCEED | number;

/** One run of a hook, as the handlers of its calls see it. */
export class SupervisedRun {
  readonly refusals: RefusalLog;
  readonly processes: ProcessTree;
  /** Whether the hook has used a path whose reads the kernel alone would answer differently. */
  needsWatching = false;
  /** Whether the hook has changed a file outside its private folders. */
  hasChangedFiles = false;
  readonly trialChanges: TrialChanges;
  /** The paths at which a change was refused, because the disk has a version that the hook has not seen. */
  readonly withheld = new Set<string>();
  /** The files that the hook looked for and that exist on disk, but are hidden because they are not approved. */
  readonly missed = new Set<string>();
  readonly servedTexts: ServedTexts;
  readonly #memory = new MemoryFiles();
  readonly #approved: ApprovedFiles | undefined;
  readonly #texts = new Map<string, number>();
  readonly #view: FileView;
  /** A view without the approved code: git loads no code from the work tree, and must stage what is really there. */
  readonly #viewForGit: FileView;
  /** The pinned paths that the current call is about to change on the disk. */
  readonly #changing: string[] = [];
  #sockets: OwnSockets | undefined;
  #network: HookNetwork | undefined;
  #caches: BorrowedCaches | undefined;

  constructor(readonly facts: RunFacts) {
    const { policy, permissions, approved, hasOwnMounts, emptyFolders, isTrial } = facts;
    this.refusals = new RefusalLog(facts);
    this.processes = new ProcessTree(facts.pid);
    this.trialChanges = new TrialChanges(this.#memory);
    this.#approved = approved && new ApprovedFiles(approved, this.#memory);
    for (const path of facts.ownEdits?.recall() ?? [])
      if (!this.#approved?.isOnDisk(path)) this.#approved?.release(path);
    const hasUnmounted = hasOwnMounts && policy.creatablePaths.length > 0;
    const unmounted = hasUnmounted ? [new UnmountedGrants((path) => permissions.lacksKernelRule(path))] : [];
    this.servedTexts = new ServedTexts(policy.servedTexts, this.#memory);
    const forAll = [
      ...(isTrial ? [this.trialChanges] : []),
      ...(policy.servedTexts.size > 0 ? [this.servedTexts] : []),
    ];
    const layers = [...forAll, ...(this.#approved ? [this.#approved] : []), ...unmounted];
    this.#view = new FileView(layers, this.#memory, emptyFolders, this.#approved);
    this.#viewForGit = new FileView([...forAll, ...unmounted], this.#memory, emptyFolders);
  }

  get sockets(): OwnSockets {
    this.#sockets ??= new OwnSockets(this.facts.listenersFolder);
    return this.#sockets;
  }

  /** Loaded on demand, since most hooks never try the network. */
  get network(): HookNetwork {
    const { HookNetwork }: typeof import("../network/hook-network.ts") = require("../network/hook-network.ts");
    this.#network ??= new HookNetwork(this.facts.policy, this.refusals, this.facts.listenersFolder);
    return this.#network;
  }

  /** `undefined` until the hook makes an IP socket. */
  get networkInUse(): HookNetwork | undefined {
    return this.#network;
  }

  viewOf(call: StoppedSyscall): FileView {
    return this.#approved && call.program === "git" ? this.#viewForGit : this.#view;
  }

  /** Resolves a call's path, given as text or as an address. `creates` is set if the call would create the path. */
  locate(
    call: StoppedSyscall,
    from: number,
    path: number | string,
    followsLast: boolean,
    creates = false,
  ): ResolvedPath {
    const text = typeof path === "string" ? path : call.readText(path);
    if (typeof text === "number" || text === "")
      return { path: "", real: "", kind: "absent", failure: text || -ENOENT };
    const { policy, permissions } = this.facts;
    const willBeMade = creates ? (real: string): boolean => permissions.leadsToCreatable(real) : undefined;
    const find = (view: FileView): ResolvedPath =>
      resolveHookPath(from | 0, text, followsLast, {
        caller: call,
        privateFolders: policy.privateFolders,
        view,
        willBeMade,
      });
    let found = find(this.#view);
    if (policy.caches.length > 0 && this.#borrow(found.failure && text.startsWith("/") ? text : found.path))
      found = find(this.#view);
    if ((found.isVirtual || found.detour) && this.viewOf(call) !== this.#view) found = find(this.#viewForGit);
    else if (
      (found.isVirtual || found.detour) &&
      found.kind === "absent" &&
      !creates &&
      this.#approved?.hidesExistingFile(found.path)
    )
      this.missed.add(found.path);
    if (found.kind === "absent") this.refusals.noteAbsent(text, found, creates);
    if (this.#isEmulated(found)) found = { ...found, detour: true, isEmulated: true };
    this.needsWatching ||= this.#isServed(found);
    return found;
  }

  /** The files that the hook read in their approved version, while the disk has another. */
  get stale(): string[] {
    return [...(this.#approved?.stale ?? [])];
  }

  locateDescriptor(call: StoppedSyscall, descriptor: number): ResolvedPath | undefined {
    return locateDescriptor(descriptor | 0, this.#viewpointOf(call));
  }

  /** The real path for a link-free path as the caller sees it. */
  realPathOf(call: StoppedSyscall, path: string): string {
    return realOf(path, this.#viewpointOf(call));
  }

  /** Answers a change to an unreachable path. The kernel gives the right error, unless the path involves the view. */
  answerUnreachable({ path, failure = -ENOENT, isVirtual, detour, isTooDeep }: ResolvedPath): number | typeof PROCEED {
    if (isTooDeep) this.refusals.noteBarrier("depth", path);
    // Under bwrap the kernel would answer EROFS before checking the length of the last name.
    return isVirtual || detour || failure === -ENAMETOOLONG ? failure : PROCEED;
  }

  /** Whether a path lies in a private folder, where the kernel itself lets the hook write. */
  kernelMayWrite({ path, real, isVirtual, detour, status }: ResolvedPath): boolean {
    const { policy, hasOwnMounts, isWeakenedRoot } = this.facts;
    if (isVirtual || detour || !isScratch(real, policy)) return false;
    // Root expects to write read-only files and folders. Without its capability, only the supervisor can do that.
    if (isWeakenedRoot && !(((status ?? lstat(dirname(real)))?.mode ?? 0) & 0o200)) return false;
    return real === path || (hasOwnMounts && !hasMountsInTmp(policy));
  }

  /** Decides where a change of content or of a name goes, and notes it if it is refused. */
  routeOf(call: StoppedSyscall, target: ResolvedPath, isPermitted: boolean, made?: Made): WriteRoute {
    if (!isPermitted) this.refusals.noteWrite(call, target, made);
    if (this.isOnlyTried(target)) return "trial";
    if (!isPermitted) return PROCEED;
    // The hook read the approved version, so its change must not replace a newer one.
    if (this.isUnlikeDisk(target)) {
      if (made !== "touched" && !this.#approved?.isMereCache(target.path)) this.withheld.add(target.path);
      return -EACCES;
    }
    if (target.isVirtual && made !== "touched") this.#changing.push(target.path);
    this.facts.space.noteChange(target.real);
    this.noteChanged(target.real);
    return "disk";
  }

  noteChanged(real: string): void {
    this.hasChangedFiles ||= !isScratch(real, this.facts.policy);
  }

  /** Whether this is a trial in which a change to the path must only seem to work. */
  isOnlyTried({ real, isVirtual }: ResolvedPath): boolean {
    const { policy, isTrial } = this.facts;
    return isTrial && (isVirtual === true || !(isScratch(real, policy) || isBackendPath(real)));
  }

  /** Finishes a call. A path leaves the approved view only if the hook's change to it succeeded. */
  settle(succeeded: boolean): void {
    if (this.#changing.length === 0) return;
    for (const path of this.#changing.splice(0)) if (succeeded) this.#approved?.release(path);
  }

  /** Whether the hook's view of a path differs from the disk. */
  isUnlikeDisk({ path, isVirtual }: ResolvedPath): boolean {
    if (!isVirtual || this.trialChanges.entryAt(path)) return isVirtual === true;
    return this.#approved?.entryAt(path) !== undefined && !this.#approved.isOnDisk(path);
  }

  /** Gives the hook a file in memory that holds `text`, in place of `path`. */
  serveText(call: StoppedSyscall, path: string, text: string, flags: number): number {
    const file = this.#texts.getOrInsertComputed(path, () => this.#memory.make(path, Buffer.from(text), 0o644, true));
    return handOver(call, reopen(file), flags);
  }

  /** Opens an in-memory copy of a file that the hook may read. Gives a descriptor or a negative errno. */
  openCopy(call: StoppedSyscall, { path, real, status }: ResolvedPath): number {
    const copy = (file: number): number => this.#memory.make(path, readAll(file), (status?.mode ?? 0) & 0o777, true);
    const file = this.#texts.getOrInsertComputed(`${path} ${status?.ino} ${status?.ctimeMs}`, () =>
      withDescriptor(
        perform(call, () => openRealPath(real, O_RDONLY | O_NONBLOCK)),
        copy,
      ),
    );
    return file < 0 ? file : reopen(file);
  }

  close(): void {
    this.#sockets?.close();
    this.#network?.close();
    this.#memory.close();
    this.facts.ownEdits?.keep(this.#approved?.released ?? []);
  }

  #viewpointOf(call: StoppedSyscall): Viewpoint {
    return { caller: call, privateFolders: this.facts.policy.privateFolders, view: this.viewOf(call) };
  }

  #isEmulated({ path, links = [] }: ResolvedPath): boolean {
    const { policy, hasOwnMounts } = this.facts;
    const isInStandIn = (step: string): boolean => standInFor(step, policy.privateFolders) !== undefined;
    return !hasOwnMounts && (isInStandIn(path) || links.some(isInStandIn));
  }

  /** Whether the kernel alone would answer differently. Programs look at /tmp itself on the way to paths in it. */
  #isServed({ path, isVirtual, detour }: ResolvedPath): boolean {
    const isDifferent = Boolean(isVirtual || detour) && path !== "/tmp";
    return isDifferent || this.#inCache(path) !== undefined;
  }

  /** The real path, if a path lies in a cache that can borrow. */
  #inCache(path: string): string | undefined {
    const { caches, privateFolders } = this.facts.policy;
    const standIn = standInFor(path, privateFolders);
    const real = standIn ? standIn.real + path.slice(standIn.path.length) : path;
    return caches.some(({ own }) => isWithin(real, own)) ? real : undefined;
  }

  #borrow(path: string): boolean {
    const real = this.#inCache(path);
    if (real === undefined) return false;
    const { BorrowedCaches }: typeof import("./borrowed-caches.ts") = require("./borrowed-caches.ts");
    this.#caches ??= new BorrowedCaches(this.facts.policy.caches);
    return this.#caches.borrow(real);
  }
}

/** Acts for the hook on a path that has been checked. Meanwhile, root keeps only its capabilities over files. */
export function perform<Result>(call: StoppedSyscall, act: () => Result): Result | number {
  return call.isWaiting() ? withFileRightsOnly(act) : -ESRCH;
}

/** As `perform`, for a call that creates something and so needs the hook's umask. */
export function performCreation<Result>(call: StoppedSyscall, act: () => Result): Result | number {
  const umask = Number.parseInt(processField(call.pid, "Umask") ?? "077", 8);
  return perform(call, () => withUmask(umask, act));
}

/** Gives the caller a descriptor of ours as the result of its call, and closes ours. */
export function handOver(call: StoppedSyscall, descriptor: number, flags: number): number {
  return withDescriptor(descriptor, () => call.give(descriptor, (flags & O_CLOEXEC) !== 0));
}
