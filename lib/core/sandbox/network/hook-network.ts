import { close } from "../../../base/system/descriptor.ts";
import { readLink } from "../../../base/system/files.ts";
import {
  AF_INET,
  EALREADY,
  EINPROGRESS,
  EINVAL,
  EISCONN,
  ENETUNREACH,
  O_CLOEXEC,
  O_NONBLOCK,
  SIZEOF_SOCKADDR_STORAGE,
} from "../../../base/system/kernel.ts";
import { pathOfDescriptor } from "../../../base/system/open-path.ts";
import { LATER, type StoppedSyscall, type SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { localPortOf, makeTcpSocket, startConnecting } from "../../../base/system/tcp-sockets.ts";
import type { Policy } from "../cage/policy.ts";
import type { RefusalLog } from "../refusals/refusal-log.ts";
import { readSocketAddress, writeSocketAddress } from "./addresses.ts";
import { Gateway } from "./gateway.ts";
import { Router } from "./router.ts";

/** Each socket costs hookcage a descriptor until it is connected. */
const MOST_UNCONNECTED = 256;

interface Unconnected {
  readonly descriptor: number;
  readonly family: number;
}

/**
 * The TCP sockets of a hook whose network is closed or limited to a list of hosts. The hook's own `connect` never
 * reaches the kernel: we keep a duplicate of each socket, and connect it to our own copy of the address.
 */
export class HookNetwork {
  /** Keyed by the socket's name in /proc, such as "socket:[7]". */
  readonly #unconnected = new Map<string, Unconnected>();
  readonly #router: Router;
  #gateway: Gateway | undefined;

  constructor(policy: Policy, refusals: RefusalLog) {
    this.#router = new Router(policy, refusals);
  }

  get proxyFault(): string | undefined {
    return this.#router.proxyFault;
  }

  create(call: StoppedSyscall, family: number, type: number): number {
    const descriptor = makeTcpSocket(family, type);
    if (descriptor < 0) return descriptor;
    if (this.#unconnected.size === MOST_UNCONNECTED) this.#forget(this.#unconnected.keys().next().value ?? "");
    this.#unconnected.set(readLink(pathOfDescriptor(descriptor)), { descriptor, family });
    return call.give(descriptor, (type & O_CLOEXEC) !== 0);
  }

  connect(call: StoppedSyscall, number: number, at: number, length: number): SyscallAnswer {
    const name = String(call.pathOf(number));
    const socket = this.#unconnected.get(name);
    if (!socket) return -EISCONN;
    const bytes = length >= 0 && length <= SIZEOF_SOCKADDR_STORAGE ? call.readBytes(at, length) : undefined;
    const asked = bytes && readSocketAddress(bytes);
    if (!asked || (socket.family === AF_INET && asked.host.includes(":"))) return -EINVAL;
    const way = this.#router.wayTo(asked);
    if (way === "refused") return -ENETUNREACH;

    if (way !== "direct") this.#gateway ??= new Gateway();
    const gateway = way === "direct" ? undefined : this.#gateway;
    if (gateway && !gateway.port) return gateway.failure ? -ENETUNREACH : LATER;
    const address = writeSocketAddress(gateway ? { host: "127.0.0.1", port: gateway.port } : asked, socket.family);
    const { flags } = call.stateOf(number);
    let result = startConnecting(socket.descriptor, address, flags);
    if (gateway && way !== "direct" && result === -EINPROGRESS) {
      gateway.expect(localPortOf(socket.descriptor), (accepted) => way(accepted, (far) => gateway.closeWithRun(far)));
    }
    // A loopback connection is complete by now. Asking again spares a blocking caller the wait for a retry.
    if (!(flags & O_NONBLOCK) && result === -EINPROGRESS) result = startConnecting(socket.descriptor, address, flags);
    if (!(flags & O_NONBLOCK) && (result === -EINPROGRESS || result === -EALREADY)) return LATER;
    // Close our duplicate, which would keep the connection open after the hook has closed its socket.
    this.#forget(name);
    return result;
  }

  close(): void {
    for (const { descriptor } of this.#unconnected.values()) close(descriptor);
    this.#gateway?.close();
  }

  #forget(name: string): void {
    close(this.#unconnected.get(name)?.descriptor ?? -1);
    this.#unconnected.delete(name);
  }
}
