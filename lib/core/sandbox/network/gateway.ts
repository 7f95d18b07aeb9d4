import { createServer, type Server, type Socket } from "node:net";

/** A loopback listener for the connections that hookcage answers itself. It accepts only expected source ports. */
export class Gateway {
  readonly #expected = new Map<number, (socket: Socket) => void>();
  readonly #sockets = new Set<Socket>();
  readonly #server: Server;
  /** 0 until it listens. */
  port = 0;
  failure: Error | undefined;

  constructor() {
    this.#server = createServer({ allowHalfOpen: true }, (socket) => this.#accept(socket));
    this.#server.on("error", (error) => {
      this.failure = error;
    });
    this.#server.listen(0, "127.0.0.1", () => {
      this.port = (this.#server.address() as { port: number }).port;
    });
  }

  expect(sourcePort: number, serve: (socket: Socket) => void): void {
    this.#expected.set(sourcePort, serve);
  }

  /** Makes sure that a socket is closed when the run ends. */
  closeWithRun<Tracked extends Socket>(socket: Tracked): Tracked {
    this.#sockets.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => this.#sockets.delete(socket));
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #accept(socket: Socket): void {
    const port = socket.remoteAddress === "127.0.0.1" ? (socket.remotePort ?? 0) : 0;
    const serve = this.#expected.get(port);
    this.#expected.delete(port);
    if (serve) serve(this.closeWithRun(socket));
    else socket.destroy();
  }
}
