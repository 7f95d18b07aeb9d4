import { withoutCapabilities } from "../../../base/system/capabilities.ts";
import { processField } from "../../../base/system/descendants.ts";
import { withUmask } from "../../../base/system/file-changes.ts";
import { tryReadLink } from "../../../base/system/files.ts";
import { ENOENT, ESRCH, O_CLOEXEC } from "../../../base/system/kernel.ts";
import { withDescriptor } from "../../../base/system/open-path.ts";
import type { CallAnswer, StoppedCall } from "../../../base/system/stopped-call.ts";
import type { Policy } from "../policy/policy.ts";
import type { ApprovedView } from "./approved-view.ts";
import type { Target, Viewpoint } from "./locate.ts";
import { locate, locateDescriptor } from "./locate.ts";
import { OwnSockets } from "./own-sockets.ts";
import type { Permissions } from "./permissions.ts";

/** Answers one kind of call. `args` are those of its newest form, such as `openat` for `open`. */
export type CallHandler = (call: StoppedCall, args: Arguments, run: SupervisedRun) => CallAnswer;

export type Arguments = readonly [number, number, number, number, number, number];

export interface RunFacts {
  readonly policy: Policy;
  readonly permissions: Permissions;
  /** Whether the hook has a file system of its own, as under bwrap, in which stand-ins and /proc are mounted. */
  readonly hasOwnMounts: boolean;
  /** The hook's first process, from which all its others descend. */
  readonly pid: number;
  /** A folder of ours that no hook can reach. */
  readonly sessionFolder: string;
  /** For a repository's hook, the code that it is shown. */
  readonly approved?: ApprovedView;
}

/** One run of a hook, as the handlers of its calls see it. */
export class SupervisedRun {
  #sockets: OwnSockets | undefined;

  constructor(readonly facts: RunFacts) {}

  get sockets(): OwnSockets {
    this.#sockets ??= new OwnSockets(this.facts.sessionFolder);
    return this.#sockets;
  }

  /** Where the path in one of a call's arguments leads. */
  locate(call: StoppedCall, from: number, path: number | string, followsLast: boolean): Target {
    const text = typeof path === "string" ? path : call.readText(path);
    if (typeof text === "number" || text === "")
      return { path: "", real: "", kind: "absent", failure: text || -ENOENT };
    return this.#seenBy(call, (viewpoint) => locate(from | 0, text, followsLast, viewpoint));
  }

  locateDescriptor(call: StoppedCall, descriptor: number): Target | undefined {
    return this.#seenBy(call, (viewpoint) => locateDescriptor(descriptor | 0, viewpoint));
  }

  viewpoint(call: StoppedCall): Viewpoint {
    return { caller: call, standIns: this.facts.policy.standIns, overlay: this.facts.approved };
  }

  close(): void {
    this.#sockets?.close();
    this.facts.approved?.close();
  }

  #seenBy<Found extends Target | undefined>(call: StoppedCall, find: (viewpoint: Viewpoint) => Found): Found {
    const viewpoint = this.viewpoint(call);
    const found = find(viewpoint);
    return (found?.approved || found?.detour) && isGit(call) ? find({ ...viewpoint, overlay: undefined }) : found;
  }
}

/** git loads no code from the work tree, and must report and stage what is really there. So it sees the disk. */
export function isGit({ pid }: StoppedCall): boolean {
  return String(tryReadLink(`/proc/${pid}/exe`)).endsWith("/git");
}

/** Makes a call for the hook, with no right that the hook's own user lacks. */
export function perform<Result>(call: StoppedCall, act: () => Result): Result | number {
  return call.isWaiting() ? withoutCapabilities(act) : -ESRCH;
}

/** The same for a call that creates something, and so needs the hook's umask. */
export function performCreation<Result>(call: StoppedCall, act: () => Result): Result | number {
  const umask = Number.parseInt(processField(call.pid, "Umask") ?? "077", 8);
  return perform(call, () => withUmask(umask, act));
}

/** Gives the caller a descriptor of ours as the result of its call, and closes ours. */
export function handOver(call: StoppedCall, descriptor: number, flags: number): number {
  return withDescriptor(descriptor, () => call.give(descriptor, (flags & O_CLOEXEC) !== 0));
}
