"""Has the real Codex write a scripted session against a mock, through its app server.

Run: python -m tests.support.recording.codex [FOLDER]
"""

import json
import shutil
import sys
from pathlib import Path

from tests.support.mock_openai import MockOpenAi, Says, calls
from tests.support.recording.scratch_home import SAMPLES, scratch_home
from tests.support.recording.stdio_session import stdio_peer
from tests.support.transcripts import Transcript
from tests.support.world import CHECKOUT

PROGRAM = next(CHECKOUT.glob(".tools/codex/node_modules/@openai/codex-*/vendor/*/bin/codex"), None)
SAMPLE = SAMPLES / "codex"
_CONFIG = """
model = "small"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
model_providers.mock = {{ name = "mock", base_url = "{url}", env_key = "MOCK_KEY" }}
"""
_OPTIONS = [{"label": name, "description": f"In {name}"} for name in ("Postgres", "Redis")]
_QUESTION = {"id": "q", "header": "Queue", "question": "Where do jobs wait?", "options": _OPTIONS}
_FINDINGS = {
    "findings": [],
    "overall_correctness": "patch is incorrect",
    "overall_explanation": "A job can be taken twice.",
    "overall_confidence_score": 0.9,
}


def _thread(mode):
    return [
        ("user", f"Plan a job queue ({mode})."),
        ("user", "Asked: Where do jobs wait?\nAnswer: Postgres\nthe host has no Redis"),
        ("assistant", "Here is the plan.\n\nKeep the jobs in a table."),
        ("user", "Build it."),
        ("assistant", "Built."),
        ("assistant", "A job can be taken twice."),
        ("user", "Look at the locking."),
        ("assistant", "A job can be taken twice."),
    ]


_FORK = [("user", "Try it with files."), ("assistant", "Files are slower.")]
_IMPORTED = [
    ("user", "Why is the search slow?"),
    ("assistant", "The table has no index."),
    ("assistant", "The background task is done."),
    ("user", "Add one."),
    ("assistant", "Added."),
]
# A fork of a paginated thread points at its parent's history. One of a legacy thread copies it.
DIALOGUES = [_thread("paginated"), _FORK, _thread("legacy"), _thread("legacy") + _FORK, _IMPORTED]
# With the Claude Code session that was imported.
TURNS_TO_DISTIL = 2 * len(_thread("") + _FORK) + len(_IMPORTED)


def record(target):
    """Fills `target` as a home folder."""
    with scratch_home() as home, MockOpenAi() as api:
        home.write(".codex/config.toml", _CONFIG.format(url=api.url))
        home.env["MOCK_KEY"] = "dummy-key"
        with stdio_peer(home, [PROGRAM, "app-server"]) as codex:
            client = {"name": "recorder", "version": "1"}
            codex.call("initialize", clientInfo=client, capabilities={"experimentalApi": True})
            codex.send(method="initialized")
            for mode in ("paginated", "legacy"):
                _hold_thread(home, api, codex, mode)
            _import_session(home, codex)
        for folder in ("codex/sessions", "claude/projects"):
            for file in (home.path / f".{folder}").rglob("*.jsonl"):
                home.save_transcript(file, target)


def _hold_thread(home, api, codex, history):
    def run(method, *script, **params):
        api.script = list(script)
        codex.call(method, threadId=thread, **params)
        codex.wait_for(lambda one: one.get("method") == "turn/completed")

    def turn(prompt, *script, mode="default"):
        style = {"mode": mode, "settings": {"model": "small"}}
        typed = [{"type": "text", "text": prompt}]
        run("turn/start", *script, input=typed, collaborationMode=style)

    started = codex.call("thread/start", cwd=str(home.shop), historyMode=history)
    thread = started["thread"]["id"]
    answer = {"answers": ["Postgres", "user_note: the host has no Redis"]}
    codex.answers["item/tool/requestUserInput"] = [{"answers": {"q": answer}}]
    plan = "Here is the plan.\n<proposed_plan>\nKeep the jobs in a table.\n</proposed_plan>"
    ask = calls("request_user_input", questions=[_QUESTION])
    turn(f"Plan a job queue ({history}).", ask, Says(plan), mode="plan")
    turn("Build it.", Says("Built."))
    custom = {"type": "custom", "instructions": "Look at the locking."}
    for target in ({"type": "uncommittedChanges"}, custom):
        run("review/start", Says(json.dumps(_FINDINGS)), target=target)
    beat = {"name": "automation_update", "output": "<heartbeat>Look at the build.</heartbeat>"}
    run("turn/start", Says("It is green."), input=[], toolOutput=beat, turnTrigger="automation")
    thread = codex.call("thread/fork", threadId=thread)["thread"]["id"]
    turn("Try it with files.", Says("Files are slower."))


def _import_session(home, codex):
    chat = Transcript(home.path / ".claude/projects/shop", home.shop)
    chat.user("<system-reminder>Be brief.</system-reminder>Why is the search slow?")
    chat.assistant("Let me look.", stop="tool_use").run("ls", "db.sql")
    chat.assistant("The table has no index.")
    chat.user("<task-notification>done</task-notification>")
    chat.assistant("The background task is done.")
    chat.user("<command-name>/model</command-name>\n<command-args>large</command-args>")
    chat.user("<local-command-stdout>Set</local-command-stdout>").exchange("Add one.", "Added.")
    found = codex.call("externalAgentConfig/detect", includeHome=True)
    codex.call("externalAgentConfig/import", migrationItems=found["items"])
    codex.wait_for(lambda one: one.get("method") == "externalAgentConfig/import/completed")


if __name__ == "__main__":
    if not sys.argv[1:]:
        shutil.rmtree(SAMPLE, ignore_errors=True)
    record(Path(sys.argv[1]) if sys.argv[1:] else SAMPLE)
