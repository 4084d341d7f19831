"""Checkouts whose verdicts were found out of date by someone who could not wait for git."""

import json
import os
from contextlib import suppress
from pathlib import Path

from metadocs.base.files import make_private_dir
from metadocs.base.git import WorkTree
from metadocs.base.text import digest


class Requests:
    """A small file for each. One that is lost is made again by the next hook."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "unchecked"

    def add(self, scope: str, tree: WorkTree) -> None:
        file = self._folder / digest(scope, tree.key)[:16]
        # An agent's sandbox may be read-only.
        with suppress(OSError):
            make_private_dir(self._folder)
            file.touch(0o600)
            file.write_text(json.dumps([scope, tree.top]))

    def are_waiting(self) -> bool:
        return os.path.isdir(self._folder) and bool(os.listdir(self._folder))

    def take(self) -> list[tuple[str, WorkTree | None]]:
        """Each scope and its checkout, which may have been removed since."""
        taken = []
        for file in self._folder.glob("*"):
            with suppress(OSError, ValueError):
                text = file.read_text()
                file.unlink()
                scope, top = json.loads(text)
                taken.append((scope, WorkTree.at(top)))
        return taken
