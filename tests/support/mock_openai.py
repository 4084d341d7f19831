"""A stand-in for OpenAI's Responses and Chat Completions APIs, on loopback."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from tests.support.fake_model import fill
from tests.support.loopback_server import LoopbackServer, QuietHandler, event_stream, next_step

DONE = "=== DONE TAG ===\n"


@dataclass
class Says:
    """The model's answer."""

    text: str | None = DONE
    finish: str = "stop"
    # The default is what a server that read the whole prompt would count.
    prompt_tokens: int | None = None


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class Trickle:
    """A body that never ends, though a byte of it is always just arriving."""


def refusal(status, message, headers=None, **details):
    return Raw(status, {"error": {"message": message, **details}}, headers or {})


def prompt_of(request):
    contents = [item.get("content", "") for item in request.get("messages") or request["input"]]
    parts = (
        part for one in contents for part in ([{"text": one}] if isinstance(one, str) else one)
    )
    return "\n".join(part.get("text", "") for part in parts)


class MockOpenAi(LoopbackServer):
    """Answers with `script`. A step is a `Says`, a `Raw` or a `Trickle`."""

    def __init__(self):
        super().__init__(_Handler)
        self.url += "/v1"
        self.script = [Says()]
        # What GET finds, by path.
        self.pages = {"/v1/models": {"data": [{"id": "small"}]}}
        self.requests = []
        self.headers = []
        self.paths = []


class _Handler(QuietHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        page = self.server.pages.get(self.path, Raw(404, "404 page not found"))
        # Told this, codex gives up on WebSockets at once.
        if self.headers.get("Upgrade"):
            self.protocol_version, page = "HTTP/1.1", Raw(426, headers={"Connection": "close"})
        self._send(page if isinstance(page, Raw) else Raw(200, page))

    def do_POST(self):
        api = self.server
        body = self.read_body()
        api.paths.append(self.path)
        if self.path.partition("?")[0] not in ("/v1/responses", "/v1/chat/completions"):
            self._send(Raw(404, "404 page not found"))
            return
        request = json.loads(body)
        api.requests.append(request)
        api.headers.append(self.headers)
        step = next_step(api.script, request)
        if isinstance(step, Trickle):
            self._trickle()
        else:
            self._send(_answer(step, request) if isinstance(step, Says) else step)

    def _send(self, raw):
        body = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
        self.answer(raw.status, body, raw.headers)

    def _trickle(self):
        with suppress(OSError):
            self.send_response(200)
            self.end_headers()
            while not self.server.closing.wait(0.1):
                self.wfile.write(b" ")


def _answer(says, request):
    prompt = prompt_of(request)
    text = fill(says.text, prompt) if says.text and "=== END" in prompt else says.text
    if "input" in request:
        return as_stream(_events(text, says.finish))
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": says.finish}
    usage = {"prompt_tokens": says.prompt_tokens or len(prompt) // 4, "completion_tokens": 80}
    return Raw(200, {"choices": [choice], "usage": usage})


def as_stream(events):
    return Raw(200, event_stream(events), {"Content-Type": "text/event-stream"})


def calls(name, namespace=None, **arguments):
    """A call of a function, in the Responses API."""
    item = {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}
    return _calling(item | ({"namespace": namespace} if namespace else {}))


def applies_patch(patch):
    return _calling({"type": "custom_tool_call", "name": "apply_patch", "input": patch})


def _calling(item):
    return as_stream(
        [
            {"type": "response.output_item.done", "item": {"call_id": uuid.uuid4().hex, **item}},
            {"type": "response.completed", "response": {"id": "resp_0"}},
        ]
    )


def chat_calls(name, /, **arguments):
    """A call of a function, in a stream of the Chat Completions API."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
    return _chat_stream({"tool_calls": [call]}, "tool_calls")


def chat_says(text):
    return _chat_stream({"content": text}, "stop")


def _chat_stream(delta, finish):
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}
    chunk = {"id": "chat_1", "object": "chat.completion.chunk", "choices": [choice]}
    body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def _events(text, finish):
    content = [{"type": "output_text", "text": text}]
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
    usage = {"input_tokens": 1200, "output_tokens": 80, "total_tokens": 1280}
    last = {"type": "response.completed", "response": {"id": "resp_1", "usage": usage}}
    if finish != "stop":
        cut = {"id": "resp_1", "status": "incomplete", "incomplete_details": {"reason": finish}}
        last = {"type": "response.incomplete", "response": cut}
    return [
        {"type": "response.created", "response": {"id": "resp_1"}},
        {"type": "response.output_item.done", "item": item},
        last,
    ]
