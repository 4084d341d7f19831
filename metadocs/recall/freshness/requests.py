"""Checkouts whose verdicts were found out of date by someone who could not wait for git."""

import json
import os
from contextlib import suppress
from pathlib import Path

from metadocs.base.files import write_atomically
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
            if not file.exists():
                write_atomically(file, json.dumps([scope, tree.top]).encode())

    def are_waiting(self) -> bool:
        return bool(self._files())

    def take(self) -> list[tuple[str, WorkTree | None]]:
        """Each scope and its checkout, which may have been removed since."""
        taken = []
        for file in self._files():
            with suppress(OSError, ValueError):
                text = file.read_text()
                file.unlink()
                scope, top = json.loads(text)
                taken.append((scope, WorkTree.at(top)))
        return taken

    def _files(self) -> list[Path]:
        """Less any that is still being written."""
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        return [self._folder / name for name in names if not name.startswith(".")]
