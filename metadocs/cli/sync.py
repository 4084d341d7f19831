from collections.abc import Callable

import click

from metadocs.base.text import counted
from metadocs.cli.context import json_option
from metadocs.cli.output import finish, problems_json, say, say_json
from metadocs.cli.progress import showing_progress
from metadocs.cli.writing import writing
from metadocs.job.run import index_only
from metadocs.sync.sync import Synced
from metadocs.teams.sync_all import sync_now
from metadocs.writing.writer import Writer


@click.command()
@click.option(
    "--undo-rewrite", is_flag=True, help="Put back the history that a force-push removed."
)
@json_option
def sync(undo_rewrite: bool, as_json: bool) -> None:
    """Fetch, merge and push your home repo and your teams' repos.

    It merges entry by entry, never forces, and repairs a `git pull` that stopped half way.
    Once you have been told of a force-push, it follows the new history.
    """
    with writing() as writer:
        report = sync_now(writer, undo_rewrite)
    if as_json:
        problems = problems_json([*report.failures, *report.warnings])
        say_json({"repos": [_as_json(one) for one in report.repos], "problems": problems})
    else:
        for synced in report.repos:
            say(f"{synced.name}: {_describe(synced)}")
    finish(report.failures, report.warnings)


def indexing(writer: Writer) -> Callable[[], None]:
    def update_index() -> None:
        with showing_progress() as progress:
            index_only(writer.paths, writer.config, progress)

    return update_index


def _as_json(synced: Synced) -> dict[str, object]:
    counts = {"received": synced.received, "pushed": synced.pushed, "held": synced.held}
    return {"name": synced.name, "path": synced.path, "ok": not synced.failure, **counts}


def _describe(synced: Synced) -> str:
    done = {
        f"{counted(synced.received, 'change')} received": synced.received,
        "pushed": synced.pushed,
        f"{counted(synced.held, 'edit')} of yours lost: see `metadocs review`": synced.held,
        "FAILED": synced.failure,
    }
    return ", ".join(text for text, happened in done.items() if happened) or "up to date"
