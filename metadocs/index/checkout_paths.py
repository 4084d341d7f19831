"""Naming a file as its checkout does, whichever work tree it was in and even if that is gone."""

import os
import re
from functools import lru_cache
from pathlib import Path

from metadocs.base.database import Database
from metadocs.base.git.on_disk import WorkTree

# Where agents and people keep work trees within a checkout. They are often deleted soon after.
_INNER_WORK_TREE = re.compile(r"(.*?)/(?:\.[\w-]+/|\.)worktrees/[^/]+")
_LONGEST_PATH = 1024


class CheckoutPaths:
    """For work that was done from one folder."""

    def __init__(self, db: Database, project: str, folder: str) -> None:
        self._folder = folder
        rows = db.rows(
            "SELECT alias FROM aliases WHERE project = ? AND alias LIKE 'path:/%'", [project]
        )
        self._known = {alias.removeprefix("path:") for (alias,) in rows}
        self._real = lru_cache(maxsize=None)(os.path.realpath)
        self._top_of = lru_cache(maxsize=None)(self._find_top)
        start = self.absolute_folder("")
        self.top = self._top_of(start) or start
        self._known.add(self.top)
        self._repository = _repository_of(self.top)

    def absolute_folder(self, folder: str) -> str:
        path = os.path.join(self._folder, os.path.expanduser(folder.replace("\0", "")))
        return self._real(path) if _is_usable(path) else ""

    def absolute_file(self, file: str) -> str:
        """The file itself may be a link, which git knows by its own name."""
        folder, name = os.path.split(file)
        return os.path.normpath(os.path.join(self.absolute_folder(folder), name))

    def relative(self, absolute_file: str) -> str | None:
        """None for a file outside the project, or one of git's own."""
        top = self._own_top(os.path.dirname(absolute_file))
        inside = absolute_file.removeprefix(f"{top}/")
        if not top or len(inside) > _LONGEST_PATH or ".git" in inside.split("/"):
            return None
        return inside

    def holds(self, absolute_folder: str) -> bool:
        return bool(self._own_top(absolute_folder))

    def _own_top(self, folder: str) -> str:
        top = self._top_of(folder)
        if not top:
            return self.top if f"{folder}/".startswith(f"{self.top}/") else ""
        inner = _INNER_WORK_TREE.fullmatch(top)
        if top in self._known or (inner and inner[1] in self._known and not os.path.isdir(top)):
            return top
        return top if self._repository and _repository_of(top) == self._repository else ""

    def _find_top(self, folder: str) -> str:
        if not _is_usable(folder):
            return ""
        for place in map(str, (Path(folder), *Path(folder).parents)):
            if place in self._known or os.path.lexists(f"{place}/.git"):
                return place
            if _INNER_WORK_TREE.fullmatch(place) and not os.path.isdir(place):
                return place
        return ""


def _is_usable(path: str) -> bool:
    return path.startswith("/") and len(path) <= _LONGEST_PATH and "\0" not in path


def _repository_of(top: str) -> str:
    tree = WorkTree.at(top) if top else None
    return os.path.realpath(tree.common_dir) if tree else ""
