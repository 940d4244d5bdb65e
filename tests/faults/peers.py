"""A model provider and a policy engine on one port, either of which can be cut off."""

import http.server
import socket
import threading

MODEL = "/v1/messages"
ENGINE = "/decision"

ANSWERS = {
    ENGINE: ("application/json", b'{"result": {"verdict": "allow"}}'),
    MODEL: (
        "text/event-stream",
        b'event: message_start\ndata: {"type": "message_start", "message": {"model": "m",'
        b' "usage": {"input_tokens": 5, "output_tokens": 1}}}\n\n'
        b'event: message_delta\ndata: {"type": "message_delta", "usage": {"output_tokens": 2},'
        b' "delta": {"stop_reason": "end_turn"}}\n\n'
        b'event: message_stop\ndata: {"type": "message_stop"}\n\n',
    ),
}


class Peers(http.server.ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        # For each path that is cut off, how much of an answer still gets out.
        self.cuts: dict[str, float] = {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are killed all the time."""


class Handler(http.server.BaseHTTPRequestHandler):
    server: Peers

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        kind, body = ANSWERS[self.path]
        head = f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n"
        answer = head.encode() + b"connection: close\r\n\r\n" + body
        self.wfile.write(answer[: int(len(answer) * self.server.cuts.get(self.path, 1))])
        self.connection.shutdown(socket.SHUT_WR)
