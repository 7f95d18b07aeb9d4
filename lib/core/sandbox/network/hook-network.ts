import { close } from "../../../base/system/descriptor.ts";
import { readLink } from "../../../base/system/files.ts";
import {
  bindTo,
  isOptionOn,
  localPortOf,
  makeIpSocket,
  setOption,
  silence,
  startConnecting,
} from "../../../base/system/ip-sockets.ts";
import {
  AF_INET,
  EACCES,
  EADDRINUSE,
  EALREADY,
  ECONNREFUSED,
  EINPROGRESS,
  EINVAL,
  EISCONN,
  ENETUNREACH,
  EOPNOTSUPP,
  IPPROTO_IPV6,
  IPV6_V6ONLY,
  O_CLOEXEC,
  O_NONBLOCK,
  SIZEOF_SOCKADDR_STORAGE,
  SOCK_DGRAM,
  SOCK_TYPE_MASK,
} from "../../../base/system/kernel.ts";
import { pathOfDescriptor } from "../../../base/system/open-path.ts";
import type { SyscallAnswer } from "../../../base/system/stopped-call.ts";
import { LATER, type StoppedSyscall } from "../../../base/system/stopped-call.ts";
import type { Policy } from "../cage/policy.ts";
import { LISTENING, SENDING_UDP } from "../refusals/refusal.ts";
import type { RefusalLog } from "../refusals/refusal-log.ts";
import { readSocketAddress, writeSocketAddress } from "./addresses.ts";
import { Gateway } from "./gateway.ts";
import type { Endpoint } from "./hosts.ts";
import { isLoopback } from "./hosts.ts";
import type { OwnListener, OwnPort } from "./private-loopback.ts";
import { PrivateLoopback, signWith } from "./private-loopback.ts";
import { Router } from "./router.ts";

/** Each socket costs hookcage a descriptor until it is connected or listens. */
const MOST_UNCONNECTED = 256;
const MOST_REMEMBERED = 10_000;
const LOOPBACK = "127.0.0.1";

interface Unconnected {
  readonly descriptor: number;
  readonly family: number;
  readonly isUdp: boolean;
  /** Set once the hook has bound it. */
  bound?: OwnPort;
}

/**
 * The IP sockets of a hook whose network is closed or limited to a list of hosts. The hook's own `bind`, `listen` and
 * `connect` never reach the kernel: we keep a duplicate of each socket, and make the call with our own address.
 * Sockets are known by their names in /proc, such as "socket:[7]".
 */
export class HookNetwork {
  readonly #unconnected = new Map<string, Unconnected>();
  /** The address that each socket was bound to, as the hook is to see it. */
  readonly #addresses = new Map<string, Buffer>();
  readonly #router: Router;
  readonly #loopback: PrivateLoopback;
  #gateway: Gateway | undefined;
  #hasListened = false;
  #hasReachedListener = false;

  constructor(
    policy: Policy,
    private readonly refusals: RefusalLog,
    listenersFolder: string,
  ) {
    this.#router = new Router(policy, refusals);
    this.#loopback = new PrivateLoopback(listenersFolder, policy.isCheck);
  }

  get proxyFault(): string | undefined {
    return this.#router.proxyFault;
  }

  /** Whether the hook listened and never connected to itself, so that it probably waited for another program. */
  get listenedForOthers(): boolean {
    return this.#hasListened && !this.#hasReachedListener;
  }

  addressOf(name: string): Buffer | undefined {
    return this.#addresses.get(name);
  }

  isUdp(name: string): boolean {
    return this.#unconnected.get(name)?.isUdp === true;
  }

  create(call: StoppedSyscall, family: number, type: number): number {
    const descriptor = makeIpSocket(family, type);
    if (descriptor < 0) return descriptor;
    if (this.#unconnected.size === MOST_UNCONNECTED) this.#forget(this.#unconnected.keys().next().value ?? "");
    const isUdp = (type & SOCK_TYPE_MASK) === SOCK_DGRAM;
    this.#unconnected.set(readLink(pathOfDescriptor(descriptor)), { descriptor, family, isUdp });
    // Programs need a UDP socket to list interfaces or to hold a port, even if they send nothing.
    return (isUdp && silence(descriptor)) || call.give(descriptor, (type & O_CLOEXEC) !== 0);
  }

  bind(call: StoppedSyscall, number: number, at: number, length: number): number {
    const name = String(call.pathOf(number));
    const socket = this.#unconnected.get(name);
    // A routing socket is bound already.
    if (!socket) return 0;
    const asked = addressFor(socket, call, at, length);
    return asked ? this.#bind(name, socket, asked) : -EINVAL;
  }

  listen(name: string, backlog: number): number {
    const socket = this.#unconnected.get(name);
    if (!socket) return this.#addresses.has(name) ? 0 : -EINVAL;
    if (socket.isUdp) return -EOPNOTSUPP;
    const { descriptor, family } = socket;
    const unbound = socket.bound ? 0 : this.#bind(name, socket, { host: wildcardOf(family), port: 0 });
    if (!socket.bound) return unbound;
    const failure = this.#loopback.listen(descriptor, family, socket.bound, backlog);
    if (failure === -EACCES) this.refusals.noteCall(LISTENING);
    if (failure) return failure;
    this.#hasListened = true;
    this.refusals.excusePort(socket.bound.port);
    this.#forget(name);
    return 0;
  }

  connect(call: StoppedSyscall, number: number, at: number, length: number): SyscallAnswer {
    const name = String(call.pathOf(number));
    const socket = this.#unconnected.get(name);
    if (!socket) return -EISCONN;
    const asked = addressFor(socket, call, at, length);
    if (!asked) return -EINVAL;
    if (socket.isUdp) {
      // Resolvers connect a UDP socket to each address that they have found, only to sort those addresses.
      if (!isLoopback(asked.host) && !this.#router.hasResolved(asked.host)) this.refusals.noteCall(SENDING_UDP);
      return -ENETUNREACH;
    }

    const own = this.#ownListenerAt(asked);
    const way = own ? "direct" : this.#router.wayTo(asked);
    if (way === "refused") return isLoopback(asked.host) ? -ECONNREFUSED : -ENETUNREACH;
    if (way !== "direct") this.#gateway ??= new Gateway();
    const gateway = way === "direct" ? undefined : this.#gateway;
    if (gateway && !gateway.port) return gateway.failure ? -ENETUNREACH : LATER;
    if (own) allowIpv4(socket);
    if (own && signWith(own.secret, socket.descriptor, socket.family)) return -ECONNREFUSED;

    const port = own?.realPort ?? gateway?.port;
    const address = writeSocketAddress(port ? { host: LOOPBACK, port } : asked, socket.family);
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
    this.#addresses.delete(name);
    return result;
  }

  close(): void {
    for (const { descriptor } of this.#unconnected.values()) close(descriptor);
    this.#gateway?.close();
    this.#loopback.close();
  }

  /** Whichever port the hook asks for, the kernel chooses the real one. So a hook never takes another program's. */
  #bind(name: string, socket: Unconnected, { host, port }: Endpoint): number {
    const { descriptor, family } = socket;
    const isWildcard = host === wildcardOf(family);
    const isV6 = host.includes(":") && (!isWildcard || isOptionOn(descriptor, IPPROTO_IPV6, IPV6_V6ONLY));
    if (port !== 0 && !socket.isUdp && this.#loopback.listenerOn({ port, isV6 })) return -EADDRINUSE;
    allowIpv4(socket);
    // A wildcard stays one, since a client may bind that before it connects to a granted host.
    const failure = bindTo(descriptor, writeSocketAddress({ host: isWildcard ? host : LOOPBACK, port: 0 }, family));
    if (failure) return failure;
    socket.bound = { port: port || localPortOf(descriptor), isV6 };
    if (this.#addresses.size === MOST_REMEMBERED) this.#addresses.delete(this.#addresses.keys().next().value ?? "");
    this.#addresses.set(name, writeSocketAddress({ host, port: socket.bound.port }, family));
    return 0;
  }

  #ownListenerAt({ host, port }: Endpoint): OwnListener | undefined {
    if (!isLoopback(host)) return undefined;
    const v6 = host.includes(":") ? this.#loopback.listenerOn({ port, isV6: true }) : undefined;
    const listener = v6 ?? this.#loopback.listenerOn({ port, isV6: false });
    // The project's code must not answer in place of a server that this hook was granted.
    if (listener?.isChecks && this.#router.isGranted({ host, port })) return undefined;
    if (listener) this.refusals.excusePort(port);
    this.#hasReachedListener ||= listener !== undefined;
    return listener;
  }

  #forget(name: string): void {
    close(this.#unconnected.get(name)?.descriptor ?? -1);
    this.#unconnected.delete(name);
  }
}

/** Our own copy of the address in a call, if it suits the socket. */
function addressFor({ family }: Unconnected, call: StoppedSyscall, at: number, length: number): Endpoint | undefined {
  const bytes = length >= 0 && length <= SIZEOF_SOCKADDR_STORAGE ? call.readBytes(at, length) : undefined;
  const asked = bytes && readSocketAddress(bytes);
  return family === AF_INET && asked?.host.includes(":") ? undefined : asked;
}

function wildcardOf(family: number): string {
  return family === AF_INET ? "0.0.0.0" : "::";
}

/** The private loopback is all IPv4 underneath, so that one real address reaches every listener. */
function allowIpv4({ descriptor, family }: Unconnected): void {
  if (family !== AF_INET) setOption(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, Int32Array.of(0));
}
