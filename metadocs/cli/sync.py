import sys

import click

from metadocs.base.errors import Failure
from metadocs.base.text import counted
from metadocs.cli.context import json_option
from metadocs.cli.output import complain, problem_json, say, say_json
from metadocs.cli.writing import writing
from metadocs.store.git_repo import GitRepo
from metadocs.store.team import memberships
from metadocs.sync.remote import Remote
from metadocs.sync.sync import Synced
from metadocs.teams.sync_all import SyncReport, sync_all


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Fetch, merge and push your home repo and your teams' repos.

    It merges entry by entry, never forces, and repairs a `git pull` that stopped half way.
    """
    with writing() as writer:
        has_remote = Remote.of(GitRepo(writer.memory.home.root)) is not None
        if not (has_remote or writer.config.push or memberships(writer.memory.home)):
            raise Failure(
                "sync_failed",
                f"There is nothing to sync with: {writer.memory.home.root} has no remote, and you "
                "are in no team.",
                "Add a private remote there with `git remote add origin URL`, or see "
                "`metadocs share --help`.",
            )
        report = sync_all(writer, with_home=has_remote or writer.config.push)
    if as_json:
        problems = [problem_json(one) for one in (*report.failures, *report.warnings)]
        say_json({"repos": [_as_json(one) for one in report.repos], "problems": problems})
    for synced in () if as_json else report.repos:
        say(f"{synced.name}: {_describe(synced)}")
    finish(report)


def finish(report: SyncReport) -> None:
    complain("Warning", report.warnings)
    complain("Error", report.failures)
    sys.exit(1 if report.failures else 0)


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
