import math
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from metadocs.cli.context import load
from metadocs.cli.output import finish, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import summarise
from metadocs.config import Config
from metadocs.config.engines import ENGINES
from metadocs.hooks.hosts import call_from
from metadocs.hooks.moments import Moments
from metadocs.job.demo import COMMAND, OUTPUT, PROJECT, Demo, run_demo


@click.command()
@click.option(
    "--engine", type=click.Choice(ENGINES), default="extractive", help="Default: extractive."
)
def demo(engine: str) -> None:
    """Run the whole job on example transcripts, in a throwaway folder.

    It reads none of your sessions and leaves nothing behind.
    """
    if ENGINES[engine].uses_model:
        say(f"This demo uses the {engine} engine, which makes a few small model calls.\n")
        settings = load()[1]
    else:
        say(f"This demo uses the {engine} engine: no model and no account. Its rules pick")
        say("verbatim sentences as drafts. `metadocs demo --engine claude` uses the model.\n")
        settings = Config()
    with TemporaryDirectory(prefix="metadocs-demo-") as folder:
        with showing_progress() as progress:
            done = run_demo(Path(folder), settings, engine, progress)
        say(summarise(done.report))
        if done.report.failures:
            finish(done.report.failures)
        for title, text in done.shown.items():
            _heading(title)
            say(text.rstrip())
        _meet_the_error_again(done, Path(folder) / PROJECT)
    say("\nThe folder is deleted now. For your own sessions: `metadocs init ~/memory`.")


def _meet_the_error_again(done: Demo, checkout: Path) -> None:
    _heading("a later session meets the same error")
    if done.adopt_drafts():
        say("No agent is warned from a draft, so the demo has given the bug a title by")
        say("hand, as you would with `metadocs edit`. A model's entry needs no such step.\n")
    say(f"$ {COMMAND}\n{OUTPUT}\n")
    sent = {
        "hook_event_name": "PostToolUseFailure",
        "session_id": "demo",
        "cwd": str(checkout),
        "tool_name": "Bash",
        "tool_input": {"command": COMMAND},
        "error": f"Exit code 1\n{OUTPUT}",
    }
    call = call_from("after-tool", "claude", sent)
    if told := Moments(call, done.paths, done.config, deadline=math.inf).after_tool():
        say(f"The after-tool hook tells the agent:\n\n{told}")
    else:
        say("The after-tool hook says nothing, since no entry above has this error.")


def _heading(title: str) -> None:
    click.secho(f"\n──── {title} ".ljust(73, "─") + "\n", bold=True, fg="cyan")
