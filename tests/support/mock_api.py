"""A stand-in for Anthropic's Messages API, on loopback."""

import json
from dataclasses import dataclass

from tests.support.fake_model import fill
from tests.support.loopback_server import LoopbackServer, QuietHandler, event_stream, next_step


@dataclass
class UsesTool:
    name: str
    arguments: dict


@dataclass
class Refuses:
    status: int
    type: str
    message: str


class MockApi(LoopbackServer):
    """Answers with `script`, whose last step repeats.

    A step is (reply, stop reason), a `UsesTool`, a `Refuses`, or a function that gives one.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.script = [("=== DONE TAG ===", "end_turn")]
        self.before_reply = lambda: None
        # Sent with every reply.
        self.reply_headers = {}
        self.requests = []
        self.keys = []
        # Of every request, whatever its path.
        self.headers = []


class _Handler(QuietHandler):
    def parse_request(self):
        parsed = super().parse_request()
        self.server.headers.append(dict(self.headers))
        return parsed

    def do_POST(self):
        request = json.loads(self.read_body())
        if self.path.partition("?")[0] != "/v1/messages":
            self.send_error(404)
            return
        api = self.server
        api.requests.append(request)
        api.keys.append(self.headers.get("x-api-key") or self.headers.get("Authorization"))
        step = next_step(api.script, request)
        api.before_reply()
        if isinstance(step, Refuses):
            error = {"type": "error", "error": {"type": step.type, "message": step.message}}
            status, kind, body = step.status, "application/json", json.dumps(error)
        else:
            events = _answer(step, request, len(api.requests))
            status, kind, body = 200, "text/event-stream", event_stream(events)
        self.answer(status, body, {"Content-Type": kind, **api.reply_headers})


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
