"""Has Cline's CLI hold a session in a terminal, fork it, and run a script's, against a mock.

Run: python -m tests.support.recording.cline CLINE
The program is `cline` from the npm package of that name. The terminal is tmux.
"""

import argparse
import json
import shutil
from pathlib import Path

from tests.support.mock_openai import MockOpenAi, chat_calls, chat_says
from tests.support.recording import shop_script as said
from tests.support.recording.scratch_home import SAMPLES, scratch_home
from tests.support.recording.tmux_terminal import started


def converse(terminal, home):
    check = chat_calls("run_commands", commands=[said.CHECK])
    mend = {"path": str(home.shop / "cart.py"), "old_text": " * len(prices)", "new_text": ""}
    # A first start opens with a notice.
    terminal.press("Escape")
    terminal.type(
        said.FIX,
        check,
        chat_calls("ask_question", question=said.QUESTION, options=said.CHOICES),
        chat_calls("editor", **mend),
        check,
        chat_says(said.FIXED),
    )
    terminal.answer_in_own_words()
    terminal.press("Tab")
    terminal.type(said.PLAN_IT, chat_says(said.PLAN))
    terminal.see(said.PLAN[-15:])
    terminal.type("/fork")
    terminal.see("Create a fork")
    terminal.press("Enter")
    terminal.see("orked")
    terminal.type(said.IN_FORK, chat_says(said.FORK_ANSWER))
    terminal.see(said.FORK_ANSWER)


def record(program, folder):
    replies = []
    with scratch_home() as home, MockOpenAi() as api:
        home.commit(said.FILES)
        api.script = [lambda _: replies.pop(0)]
        home.env["CLINE_NO_AUTO_UPDATE"] = "1"
        # With a data folder named, it starts no daemon.
        cline = (program, "--data-dir", data := home.path / ".cline/data")
        settings = {"telemetryOptOut": True, "autoUpdateEnabled": False}
        home.write(".cline/data/settings/global-settings.json", json.dumps(settings))
        home.run(program, "auth", "openai-compatible", "-k", "dummy", "-m", "small", "-b", api.url)
        replies.append(chat_calls("submit_and_exit", summary=said.SCRIPTED_ANSWER, verified=True))
        home.run(*cline, f"{said.SCRIPTED} the files")
        with started(home, replies, "small", *cline, "--tui") as terminal:
            converse(terminal, home)
        shutil.rmtree(folder, ignore_errors=True)
        for path in data.glob("sessions/*/*.json"):
            stored = json.loads(path.read_text(), object_hook=_without_vendor_text)
            home.save(folder / path.relative_to(data), json.dumps(stored, indent=1) + "\n")
        facts = {"versions": home.run(program, "--version").split()}
        home.save(folder / "recorded.json", json.dumps(facts) + "\n")


def _without_vendor_text(fields):
    return fields | dict.fromkeys({"system_prompt", "systemPrompt"} & {*fields}, "[removed]")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: Path(path).absolute())
    parser.add_argument("--into", type=Path, default=SAMPLES / "cline")
    asked = parser.parse_args()
    record(asked.program, asked.into)
