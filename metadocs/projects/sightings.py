"""Checkouts that a hook has seen, for when they are gone before a run sees them.

Every hook calls `note`. For a checkout that is on record, that starts no process.
"""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from metadocs.base.files import write_atomically
from metadocs.base.git import WorkTree
from metadocs.base.text import digest
from metadocs.config import Config
from metadocs.projects.work_trees import tree_around

_KEPT_SECONDS = 90 * 86_400
_GIT_SECONDS = 0.3


class Sighting(NamedTuple):
    # Changes when another repository takes the folder, or the remotes may have changed.
    stamp: str
    # For a linked work tree: the checkout, or bare repository, that it was made from.
    main: str
    remotes: list[str]


class Sightings:
    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "seen"

    def note(self, folder: str, config: Config) -> None:
        if not (tree := tree_around(os.path.realpath(folder))):
            return
        stamp = digest(tree.common_dir, tree.config_stamp())[:16]
        if not (known := self.at(tree.top)) or known.stamp != stamp:
            sighting = Sighting(stamp, *_origins(tree, config))
            write_atomically(self._file(tree.top), json.dumps(sighting).encode())

    def at(self, top: str) -> Sighting | None:
        try:
            stamp, main, remotes = json.loads(self._file(top).read_bytes())
            return Sighting(str(stamp), str(main), list(map(str, remotes)))
        except (OSError, ValueError, TypeError):
            return None

    def forget(self, top: str) -> None:
        with suppress(OSError):
            self._file(top).unlink()

    def remove_old(self) -> None:
        for file in self._folder.glob("*"):
            with suppress(OSError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    def _file(self, top: str) -> Path:
        return self._folder / digest(top)[:32]


def _origins(tree: WorkTree, config: Config) -> tuple[str, list[str]]:
    from metadocs.base.errors import Failure
    from metadocs.projects.checkout import remotes_of
    from metadocs.scanner import Scanner

    common = os.path.realpath(tree.common_dir)
    main = "" if common == os.path.realpath(tree.git_dir) else common.removesuffix("/.git")
    remotes: tuple[str, ...] = ()
    with suppress(Failure):
        remotes = remotes_of(Path(tree.top), time.monotonic() + _GIT_SECONDS)
    scanner = Scanner.configured(config)
    return "" if scanner.find(main) else main, [one for one in remotes if not scanner.find(one)]
