"""Has Gemini CLI hold a session in a terminal, against a mock of its API.

Run: python -m tests.support.recording.gemini GEMINI
The program is `gemini` from the npm package @google/gemini-cli. The terminal is tmux.
"""

import argparse
import json
import re
import shutil
from pathlib import Path

from tests.support.loopback_server import LoopbackServer, QuietHandler
from tests.support.recording import shop_script as said
from tests.support.recording.scratch_home import SAMPLES, scratch_home
from tests.support.recording.shop_script import wait_for
from tests.support.recording.tmux_terminal import started

REWOUND = "Forget this one."
_READY = "Type your message"
_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
    "tools": {"allowed": ["run_shell_command", "write_file"], "useRipgrep": False},
}
_VENDOR_TEXT = re.compile(r"(?<=<session_context>).*?(?=</session_context>)")


class MockGemini(LoopbackServer):
    """Each of `replies` is the parts of one streamed answer."""

    def __init__(self):
        super().__init__(_Handler)
        self.replies = []


class _Handler(QuietHandler):
    def do_POST(self):
        self.read_body()
        streamed = "streamGenerateContent" in self.path
        summary = [{"text": f"<state_snapshot>{said.SUMMARY}</state_snapshot>"}]
        content = {"role": "model", "parts": self.server.replies.pop(0) if streamed else summary}
        usage = {"promptTokenCount": 50_000, "candidatesTokenCount": 20}
        answer = {"candidates": [{"content": content, "finishReason": "STOP"}]}
        body = json.dumps(answer | {"usageMetadata": usage, "totalTokens": 100})
        kind = "text/event-stream" if streamed else "application/json"
        self.answer(200, f"data: {body}\n\n" if streamed else body, {"Content-Type": kind})


def says(text):
    return [{"text": text}]


def say(terminal, text, answer):
    terminal.type(text, says(answer))
    terminal.see(answer)


def calls(name, **arguments):
    return [{"functionCall": {"name": name, "args": arguments}}]


def converse(terminal):
    check = calls("run_shell_command", command=said.CHECK)
    options = [{"label": one, "description": one} for one in said.CHOICES]
    question = {"question": said.QUESTION, "header": "Prices", "type": "choice", "options": options}
    terminal.type(
        said.FIX,
        says(said.NARRATION) + check,
        calls("ask_user", questions=[question]),
        calls("write_file", file_path="cart.py", content=said.MENDED_CART),
        check,
        says(said.FIXED),
    )
    terminal.answer_in_own_words()

    terminal.type("/plan")
    leave = calls("exit_plan_mode", plan_filename="tax.md")
    write = calls("write_file", file_path="tax.md", content=said.PLAN)
    terminal.type(said.PLAN_IT, write, leave, leave, says(said.PLANNED))
    terminal.see("Ready to start")
    terminal.press("Down", "Down")
    terminal.type(said.OBJECTION)
    wait_for(lambda: len(terminal.replies) == 1)
    terminal.see("Ready to start")
    terminal.press("Enter")
    terminal.see(said.PLANNED)

    say(terminal, REWOUND, "Forgotten.")
    terminal.type("/rewind")
    terminal.see("Stay at current position")
    terminal.press("Up", "Enter")
    terminal.see("Rewind conversation")
    terminal.press("Enter")
    terminal.see(REWOUND)
    terminal.press("C-u")
    terminal.type("!echo from the shell")
    terminal.press("Escape")
    say(terminal, said.CLEAN, said.LEFT)
    terminal.type("/chat save cart")
    terminal.see("checkpoint saved")
    terminal.type("/compress")
    terminal.see("compressed")


def record(program, folder):
    with scratch_home() as home, MockGemini() as api:
        home.commit(said.FILES)
        home.write(".gemini/settings.json", json.dumps(_SETTINGS))
        home.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": api.url}
        chats = home.path / ".gemini/tmp/shop/chats"
        with started(home, api.replies, _READY, program) as terminal:
            converse(terminal)
        api.replies.append(says(said.LATER_ANSWER))
        home.run(program, "--resume", "latest", "--prompt", said.LATER)
        # It has no fork. The nearest thing is a saved chat that a new session takes up.
        with started(home, api.replies, _READY, program) as terminal:
            terminal.type("/chat resume cart")
            terminal.see(said.LEFT)
            say(terminal, said.IN_FORK, said.FORK_ANSWER)
        shutil.rmtree(folder, ignore_errors=True)
        for path in (*chats.glob("*.jsonl"), chats.parent / ".project_root"):
            text = _VENDOR_TEXT.sub("[vendor text removed]", path.read_text())
            home.save(folder / path.relative_to(home.path / ".gemini"), text)
        facts = {"versions": home.run(program, "--version").split()}
        home.save(folder / "recorded.json", json.dumps(facts) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).absolute())
    parser.add_argument("--into", type=Path, default=SAMPLES / "gemini")
    asked = parser.parse_args()
    record(asked.program, asked.into)
