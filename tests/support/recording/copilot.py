"""Has the real Copilot CLI write a scripted session against a mock, through its server mode.

Run: python -m tests.support.recording.copilot [FOLDER]
"""

import shutil
import sys
from pathlib import Path

from tests.support.mock_openai import MockOpenAi, chat_calls, chat_says
from tests.support.recording.scratch_home import SAMPLES, scratch_home
from tests.support.recording.stdio_session import stdio_peer
from tests.support.world import CHECKOUT

PROGRAM = next(CHECKOUT.glob(".tools/copilot/node_modules/@github/copilot-*/copilot"), None)
SAMPLE = SAMPLES / "copilot"

_SESSION = [
    ("user", "Set up picture storage."),
    ("user", "Asked: Where do pictures go?\nAnswer: on disk, buckets are banned"),
    ("user", "Asked: Which format?\nAnswer: PNG"),
    ("assistant", "They are stored on disk."),
    ("user", "Tidy up."),
    ("user", "never delete pictures"),
    ("assistant", "I left them."),
    ("user", "Plan a gallery."),
    ("user", "no thumbnails"),
    ("user", "Accepted plan:\n\nOne page of full pictures."),
    ("assistant", "The gallery is built."),
]
_FORK = [
    ("user", "Add captions."),
    ("user", "Asked: How long may they be?\nAnswer: one line"),
    ("assistant", "Captions are added."),
]
DIALOGUES = [_SESSION, _SESSION + _FORK]
TURNS_TO_DISTIL = len(_SESSION + _FORK)


def record(target):
    """Fills `target` as a home folder."""
    with scratch_home() as home, MockOpenAi() as api:
        home.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": api.url,
            "COPILOT_PROVIDER_API_KEY": "dummy-key",
            "COPILOT_MODEL": "small",
        }
        argv = [PROGRAM, "--headless", "--stdio", "--no-auto-update", "--no-auto-login"]
        with stdio_peer(home, argv, framed=True) as copilot:
            _Script(home, api, copilot).play()
        for file in home.path.glob(".copilot/session-state/*/events.jsonl"):
            home.save_transcript(file, target)


class _Script:
    def __init__(self, home, api, copilot):
        self._api, self._copilot = api, copilot
        self._options = {
            "model": "small",
            "provider": {"type": "openai", "baseUrl": api.url, "apiKey": "dummy-key"},
            "streaming": True,
            "workingDirectory": str(home.shop),
            **dict.fromkeys(("requestPermission", "requestUserInput", "requestExitPlanMode"), True),
        }
        self._session = copilot.call("session.create", **self._options)["sessionId"]

    def play(self):
        self._questions()
        self._refusal()
        self._plan()
        self._send("Report the free space.", chat_says("Plenty."), source="schedule-1")
        self._event("session.idle")
        self._fork()

    def _questions(self):
        self._copilot.answers["userInput.request"] = [
            {"answer": "on disk, buckets are banned", "wasFreeform": True},
            {"answer": "PNG", "wasFreeform": False},
        ]
        self._send(
            "Set up picture storage.",
            chat_calls("ask_user", question="Where do pictures go?", choices=["A bucket"]),
            chat_calls("ask_user", question="Which format?", choices=["PNG", "JPEG"]),
            chat_says("They are stored on disk."),
        )
        self._event("session.idle")

    def _refusal(self):
        removes = chat_calls("bash", command="rm -r pictures", description="Tidy")
        self._send("Tidy up.", removes, chat_says("I left them."))
        self._call(
            "session.permissions.handlePendingPermissionRequest",
            requestId=self._event("permission.requested")["requestId"],
            result={"kind": "reject", "feedback": "never delete pictures"},
        )
        self._event("session.idle")

    def _plan(self):
        self._call("session.mode.set", mode="plan")
        self._call("session.plan.update", content="# Gallery")
        self._copilot.answers["exitPlanMode.request"] = [
            {"approved": False, "feedback": "no thumbnails"},
            {"approved": True, "selectedAction": "interactive"},
        ]
        self._send(
            "Plan a gallery.",
            chat_calls("exit_plan_mode", summary="A grid of thumbnails."),
            chat_calls("exit_plan_mode", summary="One page of full pictures."),
            chat_says("The gallery is built."),
        )
        self._event("session.idle")

    def _fork(self):
        fork = self._call("sessions.fork")["sessionId"]
        self._call("session.destroy")
        self._session = fork
        forms = {"requestElicitation": True, "askUserVariant": "elicitation"}
        self._call("session.resume", **self._options, **forms)
        form = {"properties": {"length": {"type": "string"}}}
        asks = chat_calls("ask_user", message="How long may they be?", requestedSchema=form)
        self._send("Add captions.", asks, chat_says("Captions are added."))
        self._call(
            "session.ui.handlePendingElicitation",
            requestId=self._event("elicitation.requested")["requestId"],
            result={"action": "accept", "content": {"length": "one line"}},
        )
        self._event("session.idle")
        self._call("session.destroy")

    def _send(self, prompt, *script, **params):
        self._api.script = list(script)
        self._call("session.send", prompt=prompt, **params)

    def _call(self, method, **params):
        return self._copilot.call(method, sessionId=self._session, **params)

    def _event(self, kind):
        def is_it(message):
            return message.get("params", {}).get("event", {}).get("type") == kind

        return self._copilot.wait_for(is_it)["params"]["event"]["data"]


if __name__ == "__main__":
    if not sys.argv[1:]:
        shutil.rmtree(SAMPLE, ignore_errors=True)
    record(Path(sys.argv[1]) if sys.argv[1:] else SAMPLE)
