"""The far side of the egress tests, all on loopback. Whatever arrives is logged on stdout."""

import functools
import http.server
import select
import socket
import socketserver
import ssl
import sys
import threading


def log(*words):
    sys.stdout.write(" ".join(map(str, words)) + "\n")
    sys.stdout.flush()


class Files(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        log("request", self.headers.get("Host"), self.path)


class Greeter(socketserver.StreamRequestHandler):
    """Speaks first, as ssh does, and answers only once the client has closed its half."""

    def handle(self):
        self.wfile.write(b"hello\n")
        self.wfile.write(self.rfile.read())


class Proxy(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        log("proxy", self.command, self.path, self.headers.get("Proxy-Authorization"))

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"from the proxy\n")

    def do_CONNECT(self):
        if self.path.endswith(":2222"):
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        with socket.create_connection(("127.0.0.1", 443)) as server:
            other = {server: self.connection, self.connection: server}
            while True:
                source = select.select(list(other), [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other[source].sendall(data)


class Names(socketserver.BaseRequestHandler):
    """Knows no name."""

    def handle(self):
        query, reply = self.request
        log("query", query[12:])
        reply.sendto(query[:2] + b"\x81\x83" + query[4:], self.client_address)


class Tcp(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


def main(directory, certificate, key):
    files = functools.partial(Files, directory=directory)
    secure = Tcp(("127.0.0.1", 443), files)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure.socket = context.wrap_socket(
        secure.socket, server_side=True, do_handshake_on_connect=False
    )
    for server in (
        secure,
        Tcp(("127.0.0.1", 80), files),
        Tcp(("127.0.0.1", 2222), Greeter),
        Tcp(("127.0.0.1", 3128), Proxy),
        socketserver.UDPServer(("127.0.0.1", 53), Names),
    ):
        threading.Thread(target=server.serve_forever).start()
    log("ready")


if __name__ == "__main__":
    main(*sys.argv[1:])
