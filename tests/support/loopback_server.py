"""An HTTP server on loopback, in a thread of the test."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LoopbackServer(ThreadingHTTPServer):
    """It serves from the moment that it is made, until its `with` block ends."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()


class QuietHandler(BaseHTTPRequestHandler):
    def read_body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, str(value))
        # The client may have given up.
        with suppress(OSError):
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def next_step(script, request):
    """The last step of a script repeats. A step may be a function of the request."""
    step = script.pop(0) if len(script) > 1 else script[0]
    return step(request) if callable(step) else step


def event_stream(events):
    return "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)
