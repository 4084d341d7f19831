"""Has OpenCode 1 hold sessions against a mock, and OpenCode 2 upgrade its database and go on.

Run: python -m tests.support.recording.opencode OPENCODE_1 OPENCODE_2
The two programs are `opencode` from the npm packages opencode-ai and @opencode/cli.
"""

import argparse
import base64
import json
import re
import socket
import sqlite3
import subprocess
import urllib.request
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tests.support.mock_openai import MockOpenAi, Raw, chat_calls, chat_says
from tests.support.recording import shop_script as said
from tests.support.recording.scratch_home import SAMPLES, scratch_home
from tests.support.recording.shop_script import wait_for

# The others hold credentials, the system prompt, and a log that repeats these.
_KEPT = ("session", "message", "part", "session_v2", "session_message", "session_part")
_QUESTIONS = [
    {
        "question": said.QUESTION,
        "header": "Prices",
        "options": [{"label": one, "description": one} for one in said.CHOICES],
    }
]
_STATEMENTS = (("CREATE TABLE", "`"), ("CREATE TABLE", '"'), ("INSERT INTO", '"'))
_REMINDER = re.compile(r"(?<=<system-reminder>).*?(?=</system-reminder>)")
_MODEL = {"providerID": "mock", "modelID": "small"}


class Server:
    """`opencode serve`, which is what the terminal interface talks to."""

    def __init__(self, port, replies):
        self._port, self.replies = port, replies

    def __call__(self, path, body=None, seconds=120):
        login = base64.b64encode(b"opencode:dummy").decode()
        request = urllib.request.Request(
            f"http://127.0.0.1:{self._port}{path}",
            None if body is None else json.dumps(body).encode(),
            {"Content-Type": "application/json", "Authorization": f"Basic {login}"},
        )
        with urllib.request.urlopen(request, timeout=seconds) as response:
            answer = json.loads(response.read() or "null")
        return answer.get("data", answer) if isinstance(answer, dict) else answer

    def start(self):
        return self(self.sessions, {})["id"]

    def fork(self, session):
        return self(f"{self.sessions}/{session}/fork", {})["id"]

    def is_up(self):
        # It listens before it answers, and a request that comes too soon hangs.
        with suppress(OSError):
            return self(self.sessions, seconds=5) is not None


class First(Server):
    sessions, shell, path_key = "/session", "bash", "filePath"

    def say(self, session, text, *replies, agent="build"):
        self.replies += replies
        parts = [{"type": "text", "text": text}]
        self(f"/session/{session}/prompt_async", {"agent": agent, "parts": parts})

    def answer(self, _, text):
        [asked] = wait_for(lambda: self("/question"))
        self(f"/question/{asked['id']}/reply", {"answers": [[text]]})

    def refuse(self, _, text):
        [asked] = wait_for(lambda: self("/permission"))
        self(f"/permission/{asked['id']}/reply", {"reply": "reject", "message": text})

    def finish(self, _):
        wait_for(lambda: not self.replies and not self("/session/status"))

    def plan(self, session):
        self.say(session, said.PLAN_IT, self._write_plan, chat_calls("plan_exit"), agent="plan")
        self.replies.append(chat_says(said.PLANNED))
        self.answer(session, "Yes")

    def compact(self, session):
        self(f"/session/{session}/summarize", _MODEL)

    def _write_plan(self, request):
        reminder = json.dumps(request["messages"][-1])
        [path, *_] = (word for word in reminder.split() if "/plans/" in word)
        return chat_calls("write", filePath=path, content=said.PLAN)


class Second(Server):
    sessions, shell, path_key = "/api/session", "shell", "path"

    def say(self, session, text, *replies):
        self.replies += replies
        self(f"/api/session/{session}/prompt", {"text": text})

    def answer(self, session, text):
        [form] = wait_for(lambda: self(f"/api/session/{session}/form"))
        answer = {form["fields"][0]["key"]: text}
        self(f"/api/session/{session}/form/{form['id']}/reply", {"answer": answer})

    def refuse(self, session, text):
        [asked] = wait_for(lambda: self(f"/api/session/{session}/permission"))
        reply = {"decision": "reject", "message": text}
        self(f"/api/session/{session}/permission/{asked['id']}/reply", reply)

    def finish(self, session):
        wait_for(lambda: not self.replies)
        self(f"/api/experimental/session/{session}/wait", {})

    def plan(self, session):
        self.switch(session, "plan")
        self.say(session, said.PLAN_IT, chat_says(said.PLAN))

    def switch(self, session, agent):
        self(f"/api/session/{session}/agent", {"agent": agent})

    def compact(self, session):
        self(f"/api/session/{session}/compact", {})


def converse(server, home):
    """Returns the ids of a session and its fork."""
    home.run("git", "checkout", "-q", ".")
    session = server.start()
    check = {"command": said.CHECK, "description": "Check"}
    mend = {server.path_key: str(home.shop / "cart.py"), "content": said.MENDED_CART}
    server.say(
        session,
        said.FIX,
        narrated(chat_calls(server.shell, **check)),
        chat_calls("question", questions=_QUESTIONS),
        chat_calls("write", **mend),
        chat_calls(server.shell, **check),
        chat_says(said.FIXED),
    )
    server.answer(session, said.TYPED_ANSWER)
    server.finish(session)
    remove = chat_calls(server.shell, command="rm -r build", description="Remove")
    server.say(session, said.CLEAN, remove, chat_says(said.LEFT))
    server.refuse(session, said.REFUSAL)
    server.finish(session)
    server.replies.append(chat_says(f"## Objective\n{said.SUMMARY}"))
    server.compact(session)
    server.finish(session)
    server.plan(session)
    server.finish(session)
    fork = server.fork(session)
    server.say(fork, said.IN_FORK, chat_says(said.FORK_ANSWER))
    server.finish(fork)
    return session, fork


def narrated(call):
    body = call.body.replace('"role": "assistant"', f'"content": "{said.NARRATION}"')
    return Raw(200, body, call.headers)


@contextmanager
def serving(kind, program, home, replies):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [program, "serve", "--hostname", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=home.shop, env=home.env) as process:
        try:
            server = kind(port, replies)
            wait_for(server.is_up)
            yield server
        finally:
            process.terminate()


def save(home, target):
    with closing(sqlite3.connect(home.path / ".local/share/opencode/opencode.db")) as db:
        kept = [f"{verb} {q}{name}{q}" for name in _KEPT for verb, q in _STATEMENTS]
        lines = [
            _REMINDER.sub("[vendor text removed]", line)
            for line in db.iterdump()
            if line.startswith(tuple(kept))
        ]
    home.save(target, "\n".join(["BEGIN;", *lines, "COMMIT;", ""]))


def configure(home, api):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": api.url, "apiKey": "dummy"},
        "models": {"small": {"limit": {"context": 200_000, "output": 8000}}},
    }
    settings = {
        "model": "mock/small",
        "provider": {"mock": provider},
        "permission": {"bash": {"*": "allow", "rm *": "ask"}},
        "agent": {"title": {"disable": True}},
        "share": "disabled",
        "autoupdate": False,
    }
    home.write(".config/opencode/opencode.json", json.dumps(settings))
    switches = ("DISABLE_MODELS_FETCH", "DISABLE_AUTOUPDATE", "EXPERIMENTAL_PLAN_MODE")
    home.env |= {f"OPENCODE_{name}": "1" for name in switches}
    home.env |= {"OPENCODE_SERVER_PASSWORD": "dummy", "npm_config_offline": "true"}


def record(first, second, folder):
    replies = []

    def reply(request):
        step = replies.pop(0)
        return step(request) if callable(step) else step

    with scratch_home() as home, MockOpenAi() as api:
        home.commit(said.FILES)
        api.script = [reply]
        configure(home, api)
        facts = {"versions": [home.run(one, "--version").split()[-1] for one in (first, second)]}
        with serving(First, first, home, replies) as server:
            facts["first"], facts["first fork"] = converse(server, home)
        replies.append(chat_says(said.SCRIPTED_ANSWER))
        home.run(first, "run", said.SCRIPTED)
        save(home, folder / "first.sql")
        with serving(Second, second, home, replies) as server:
            wait_for(lambda: server("/api/experimental/migration/v1")["status"] == "completed")
            server.switch(facts["first"], "build")
            server.say(facts["first"], said.LATER, chat_says(said.LATER_ANSWER))
            server.finish(facts["first"])
            facts["second"], facts["second fork"] = converse(server, home)
        replies.append(chat_says(said.SCRIPTED_ANSWER))
        home.run(second, "run", "--standalone", said.SCRIPTED)
        save(home, folder / "upgraded.sql")
        home.save(folder / "recorded.json", json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs=2, type=lambda path: Path(path).absolute())
    parser.add_argument("--into", type=Path, default=SAMPLES / "opencode")
    asked = parser.parse_args()
    record(*asked.programs, asked.into)
