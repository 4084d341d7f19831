import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from metadocs.base import git
from metadocs.cli.context import load
from metadocs.cli.output import complain, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import summarise
from metadocs.config import Config
from metadocs.config.settings import ENGINES, PER_ENGINE
from metadocs.job.demo import run_demo
from metadocs.store.repo import Repo


@click.command()
@click.option(
    "--engine", type=click.Choice(ENGINES), default="extractive", help="Default: extractive."
)
def demo(engine: str) -> None:
    """Run the whole job on example transcripts, in a throwaway folder.

    It reads none of your sessions and leaves nothing behind.
    """
    if engine == "extractive":
        say("This demo uses the extractive engine: no model and no account. Its rules pick")
        say("verbatim sentences as drafts. `metadocs demo --engine claude` uses the model.\n")
    else:
        say(f"This demo uses the {engine} engine, which makes a few small model calls.\n")
    own_settings = Config() if engine == "extractive" else load()[1]
    if own_settings.engine != engine:
        # One vendor's key must not go to another.
        cleared: dict[str, Any] = dict.fromkeys(PER_ENGINE, "")
        own_settings = replace(own_settings, **cleared)
    with tempfile.TemporaryDirectory(prefix="metadocs-demo-") as folder:
        with showing_progress() as progress:
            root, report = run_demo(Path(folder), own_settings, engine, progress)
        say(summarise(report))
        if report.failures:
            complain("Error", report.failures)
            sys.exit(1)
        repo = Repo(root)
        for document in map(repo.document, repo.all_paths()):
            if document.sections:
                _section(document.path, document.text)
        _section("commits (git log)", git.Repository(root).log.subjects())
    say("\nThe folder is deleted now. For your own sessions: `metadocs init ~/memory`.")


def _section(title: str, text: str) -> None:
    click.secho(f"\n──── {title} ".ljust(73, "─") + "\n", bold=True, fg="cyan")
    say(text.rstrip())
