"""For the commands that print entries or dialogue for the person, and not through the outlet."""

import sys

from metadocs.cli.context import load
from metadocs.cli.output import remark
from metadocs.entries import layout


def stops_for_pause(as_json: bool) -> bool:
    """What goes to no terminal may be going to an agent. JSON is the person's own, for a script."""
    if as_json or sys.stdout.isatty():
        return False
    # Only here, since `search` loads this module and reads no repo.
    from metadocs.store.repo import Repo

    _, config = load()
    has_repo = bool(config.repo) and (config.require_repo() / layout.REPO_RECORD).exists()
    if is_paused := has_repo and Repo(config.require_repo()).is_paused():
        remark("The memory is paused, so this is shown only on a terminal and on the page.")
    return is_paused
