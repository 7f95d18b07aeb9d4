import { lookup } from "node:dns/promises";
import type { Socket } from "node:net";
import { hostname } from "node:os";
import type { Policy } from "../cage/policy.ts";
import type { RefusalLog } from "../refusals/refusal-log.ts";
import { bytesOfAddress, formatAddress } from "./addresses.ts";
import { type Endpoint, formatEndpoint, isLoopback, isPrivateAddress, listOpens, skipsProxy } from "./hosts.ts";
import { serveNames } from "./name-service.ts";

const DNS_PORT = 53;
/** Behind a proxy, the local resolver may not know outside names, and may be slow to fail. */
const LOOKUP_BEHIND_PROXY_MS = 1000;
const MOST_NAMES = 10_000;

/** What becomes of a connection: it is made as asked, refused, or answered by hookcage. */
export type Way = "direct" | "refused" | ((socket: Socket, closeWithRun: (far: Socket) => Socket) => void);

/**
 * Decides where a hook may connect. hookcage answers all of the hook's DNS queries. So an address is allowed if it is
 * granted itself, or if it is public and was our answer for a granted name.
 */
export class Router {
  /** What went wrong with the user's proxy, if anything did. */
  proxyFault: string | undefined;
  readonly #hosts: readonly string[];
  readonly #namesAt = new Map<string, Set<string>>();
  /** Behind a proxy, each name resolves to a stand-in loopback address, derived from its index here. */
  readonly #proxiedNames: string[] = [];

  constructor(
    private readonly policy: Pick<Policy, "network" | "proxies">,
    private readonly refusals: Pick<RefusalLog, "noteHost" | "excuseHost">,
  ) {
    this.#hosts = typeof policy.network === "boolean" ? [] : policy.network;
  }

  wayTo(asked: Endpoint): Way {
    const { host, port } = asked;
    if (port === DNS_PORT) return (socket) => serveNames(socket, (name) => this.#answer(name));
    const standsFor = this.#proxiedNames.find((_, index) => standInAt(index) === host);
    const destination = { host: standsFor ?? host, port };
    if (listOpens(this.#hosts, destination.host, port)) {
      if (host === "127.0.0.1") this.refusals.excuseHost(formatEndpoint({ host: "::1", port }));
      return standsFor || (this.#usesProxy(destination) && !this.#namesAt.has(host))
        ? (socket, closeWithRun) => this.#relay(socket, destination, closeWithRun)
        : "direct";
    }
    const names = [...(this.#namesAt.get(host) ?? [])];
    const isNameOpen = names.some((name) => listOpens(this.#hosts, name, port));
    if (isNameOpen && !isPrivateAddress(host)) return "direct";
    this.refusals.noteHost(formatEndpoint({ host: isNameOpen ? host : (names[0] ?? destination.host), port }));
    return "refused";
  }

  isGranted({ host, port }: Endpoint): boolean {
    return [host, "127.0.0.1", "::1"].some((spelling) => listOpens(this.#hosts, spelling, port));
  }

  /** Whether an address was our answer for a granted name. */
  hasResolved(address: string): boolean {
    return this.#namesAt.has(address);
  }

  async #answer(name: string): Promise<readonly string[]> {
    if (!listOpens(this.#hosts, name)) {
      if (name === hostname().toLowerCase()) return ["127.0.0.1"];
      this.refusals.noteHost(name);
      return [];
    }
    if (this.#namesAt.size + this.#proxiedNames.length > MOST_NAMES) return [];
    if (this.#usesProxy({ host: name, port: 0 })) {
      if (!this.#proxiedNames.includes(name)) this.#proxiedNames.push(name);
      return [standInAt(this.#proxiedNames.indexOf(name))];
    }
    const addresses = await addressesOf(name);
    for (const address of addresses) this.#namesAt.getOrInsertComputed(address, () => new Set()).add(name);
    return addresses;
  }

  #usesProxy(destination: Endpoint): boolean {
    const { http, https, exempt } = this.policy.proxies;
    return Boolean(http || https) && !isLoopback(destination.host) && !skipsProxy(exempt, destination);
  }

  async #relay(socket: Socket, destination: Endpoint, closeWithRun: (far: Socket) => Socket): Promise<void> {
    const { host, port } = destination;
    const mayReach = (address: string): boolean => !isPrivateAddress(address) || listOpens(this.#hosts, address, port);
    const found = addressesOf(host);
    const known = await Promise.race([found, Bun.sleep(LOOKUP_BEHIND_PROXY_MS).then(() => [])]);
    const closed = known.some(mayReach) ? undefined : known[0];
    if (closed) {
      this.refusals.noteHost(formatEndpoint({ host: closed, port }));
      return void socket.destroy();
    }
    const { http, https } = this.#usesProxy(destination) ? this.policy.proxies : { http: undefined, https: undefined };
    const { relay, ProxyError } = await import("./relay.ts");
    const directAddresses = async (): Promise<string[]> => (await found).filter(mayReach);
    await relay(socket, { destination, httpProxy: http, httpsProxy: https, directAddresses, closeWithRun }).catch(
      (error) => {
        if (error instanceof ProxyError) this.proxyFault = error.message;
        socket.destroy();
      },
    );
  }
}

function standInAt(index: number): string {
  return `127.99.${index >> 7}.${(index & 127) + 1}`;
}

async function addressesOf(name: string): Promise<string[]> {
  const found = await lookup(name, { all: true }).catch(() => []);
  return found.map(({ address }) => formatAddress(bytesOfAddress(address)));
}
