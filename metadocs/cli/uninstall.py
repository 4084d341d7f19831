import click

from metadocs.base.paths import Paths
from metadocs.cli.context import json_option
from metadocs.cli.install import describe, files_json
from metadocs.cli.output import finish, problems_json, say, say_fields, say_json
from metadocs.install import uninstalling

_PLACES = {
    "repo": "Memory repo",
    "settings": "Settings",
    "state": "Dialogue and teams",
    "logs": "Logs",
}


@click.command()
@json_option
def uninstall(as_json: bool) -> None:
    """Remove the schedule and the agents' wiring, and keep the data.

    It says where the data remains. `enable` and `install` undo it.
    """
    paths = Paths.locate()
    done = uninstalling.uninstall(paths)
    remains = {name: str(place) for name, place in done.remains.items()}
    if as_json:
        told = {"schedule": done.schedule, "files": files_json(done.wiring), "remains": remains}
        say_json(told | {"problems": problems_json([*done.failures, *done.warnings])})
        finish(done.failures, done.warnings)
    lines = [f"Removed {' and '.join(done.schedule)}."] if done.schedule else []
    lines += describe(paths, done.wiring, dry_run=False)
    if lines or not done.failures:
        say("\n".join(lines) or "No run was scheduled, and no agent was connected.")
    if remains:
        say("\nYour data remains, until you delete it:")
        say_fields((_PLACES[name], place) for name, place in remains.items())
    if not done.failures:
        example = "pipx uninstall metadocs-memory"
        say(f"\nTo remove the program too, use what installed it, as in `{example}`.")
    finish(done.failures, done.warnings)
