from pathlib import Path
from tempfile import TemporaryDirectory

import click

from metadocs.cli.context import load
from metadocs.cli.output import finish, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.run import summarise
from metadocs.config import Config
from metadocs.config.engines import ENGINES
from metadocs.job.demo import run_demo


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
    with TemporaryDirectory(prefix="metadocs-demo-") as folder, showing_progress() as progress:
        report, shown = run_demo(Path(folder), settings, engine, progress)
    say(summarise(report))
    if report.failures:
        finish(report.failures)
    for title, text in shown.items():
        click.secho(f"\n──── {title} ".ljust(73, "─") + "\n", bold=True, fg="cyan")
        say(text.rstrip())
    say("\nThe folder is deleted now. For your own sessions: `metadocs init ~/memory`.")
