"""A stand-in for Anthropic's Messages API, on loopback."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.fake_model import fill


@dataclass
class UsesTool:
    name: str
    arguments: dict


@dataclass
class Refuses:
    status: int
    type: str
    message: str


class MockApi(ThreadingHTTPServer):
    """Answers with `script`, whose last step repeats.

    A step is (reply, stop reason), a `UsesTool`, a `Refuses`, or a function that gives one.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = [("=== DONE TAG ===", "end_turn")]
        self.before_reply = lambda: None
        # Sent with every reply.
        self.reply_headers = {}
        self.requests = []
        self.keys = []
        # Of every request, whatever its path.
        self.headers = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def parse_request(self):
        parsed = super().parse_request()
        self.server.headers.append(dict(self.headers))
        return parsed

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        api = self.server
        api.requests.append(request)
        api.keys.append(self.headers.get("x-api-key") or self.headers.get("Authorization"))
        step = api.script.pop(0) if len(api.script) > 1 else api.script[0]
        step = step(request) if callable(step) else step
        api.before_reply()
        if isinstance(step, Refuses):
            self._begin(step.status, "application/json")
            error = {"type": step.type, "message": step.message}
            self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
            return
        self._begin(200, "text/event-stream")
        for event in _answer(step, request, len(api.requests)):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _begin(self, status, content_type):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, **self.server.reply_headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


def _texts(messages):
    for content in (message["content"] for message in messages):
        yield from [content] if isinstance(content, str) else (b.get("text", "") for b in content)


def _answer(step, request, number):
    if isinstance(step, UsesTool):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
        return _events(number, block, delta, "tool_use")
    (reply, stop), prompt = step, "\n".join(_texts(request["messages"]))
    delta = {"type": "text_delta", "text": fill(reply, prompt) if "=== END" in prompt else reply}
    return _events(number, {"type": "text", "text": ""}, delta, stop)


def _events(number, block, delta, stop):
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": "claude-sonnet-4-5", "usage": {"input_tokens": 1200, "output_tokens": 1}}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 80}},
        {"type": "message_stop"},
    ]
