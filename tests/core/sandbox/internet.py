"""The servers of internet.ts: DNS, a web site, a server that is not HTTP, and a proxy. Ends with its input."""
import base64, hashlib, http.client, http.server, ipaddress, socket, socketserver, ssl, struct, sys, threading, urllib.parse

LOGIN = "Basic " + base64.b64encode(b"me:p@ss-SECRET").decode()
# The proxy connects from an address of its own, by which the site knows it.
PROXY_ADDRESS = "203.0.113.99"
KNOWN_TO_PROXY_ALONE = {"outside.test": "203.0.113.7"}


class Server(socketserver.ThreadingTCPServer):
    address_family, daemon_threads, request_queue_size = socket.AF_INET6, True, 256

    def handle_error(self, *_):
        pass


class Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def answer(self, body, status=200, headers=()):
        self.send_response(status)
        for header in [*headers, ("Content-Length", len(body))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


class Site(Handler):
    def do_GET(self):
        if self.path == "/":
            way = "by proxy" if self.client_address[0].endswith(PROXY_ADDRESS) else "directly"
            self.answer(f"reached {self.headers['Host']} {way}\n".encode())
        elif self.path == "/headers":
            self.answer(str(self.headers).encode())
        elif self.path == "/port":
            self.answer(b"%d\n" % self.client_address[1])
        elif self.path.startswith("/to/"):
            self.answer(b"", 302, [("Location", f"http://{self.path[4:]}/")])
        else:
            super().do_GET()

    def do_POST(self):
        self.answer(hashlib.sha256(self.body()).hexdigest().encode())


class Counter(socketserver.StreamRequestHandler):
    """Speaks first, and answers only when the client has closed its half."""

    def handle(self):
        self.wfile.write(b"hello\n")
        self.wfile.write(b"%d bytes\n" % len(self.rfile.read()))


class Proxy(Handler):
    def reach(self, url):
        if self.headers["Proxy-Authorization"] != LOGIN:
            return self.answer(b"", 407)
        host = KNOWN_TO_PROXY_ALONE.get(url.hostname, url.hostname)
        return socket.create_connection((host, url.port or 80), source_address=(PROXY_ADDRESS, 0))

    def do_CONNECT(self):
        if far := self.reach(urllib.parse.urlsplit("//" + self.path)):
            self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
            threading.Thread(target=pour, args=(self.connection, far), daemon=True).start()
            pour(far, self.connection)
        self.close_connection = True

    def do_GET(self):
        url, body = urllib.parse.urlsplit(self.path), self.body()
        if far := self.reach(url):
            site = http.client.HTTPConnection(url.netloc)
            site.sock = far
            dropped = ("proxy-", "transfer-encoding", "expect", "connection")
            headers = {name: value for name, value in self.headers.items() if not name.lower().startswith(dropped)}
            site.request(self.command, url._replace(scheme="", netloc="").geturl(), body or None, headers)
            reply = site.getresponse()
            kept = [header for header in reply.getheaders() if header[0] in ("Location", "Content-Type")]
            self.answer(reply.read(), reply.status, kept)

    do_POST = do_GET


class Names(socketserver.BaseRequestHandler):
    def handle(self):
        query, channel = self.request
        labels, at = [], 12
        while length := query[at]:
            labels.append(query[at + 1 : at + 1 + length].decode().lower())
            at += length + 1
        with open("../names") as lines:
            known = [address for address, *names in map(str.split, lines) if ".".join(labels) in names]
        packed = [ipaddress.ip_address(address).packed for address in known]
        kind = query[at + 2]
        found = [address for address in packed if len(address) == {1: 4, 28: 16}.get(kind)]
        head = query[:2] + struct.pack("!5H", 0x8180 if known else 0x8183, 1, len(found), 0, 0)
        answers = [struct.pack("!3HIH", 0xC00C, kind, 1, 0, len(address)) + address for address in found]
        channel.sendto(head + query[12 : at + 5] + b"".join(answers), self.client_address)


def pour(source, sink):
    try:
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        pass


tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("../site.pem", "../site.key")
for port, handler in {80: Site, 8080: Site, 443: Site, 7000: Counter, 3128: Proxy}.items():
    server = Server(("::", port), handler)
    if port == 443:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()
threading.Thread(target=socketserver.UDPServer(("127.0.0.1", 53), Names).serve_forever, daemon=True).start()
print("ready", flush=True)
sys.stdin.read()
