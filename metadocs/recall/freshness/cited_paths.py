"""What became of the files and folders that entries cite."""

import os
import re
from collections.abc import Iterator

from metadocs.base import git
from metadocs.recall.freshness.history import CheckoutHistory, Removal
from metadocs.recall.freshness.source_text import is_source, suffix_of

# What logs, Go's imports and diffs put in front of a path, and where it is not the project's.
_PREFIXED = re.compile(r"(?:[\w-]+\.[a-z]+|[ab])?/")
_INSTALLED = re.compile(r"/(?:site-packages|dist-packages|node_modules|pkg/mod)/")


class CitedPaths:
    def __init__(self, history: CheckoutHistory) -> None:
        self._history = history
        self._top = history.git.root
        self._files = history.files
        self._folders: set[str] = set()
        for folder in {_folder_of(path) for path in self._files}:
            self._folders.update(_with_parents(folder))
        self._modules = {
            _name_of(path).partition(".")[0] for path in (*self._files, *self._folders)
        }
        self._suffixes = {(_folder_of(path), suffix_of(path)) for path in self._files}
        self._suffixes |= {("", suffix) for _, suffix in self._suffixes}
        # For each file or folder that HEAD lacks, the last commit that deleted it.
        self._deleted: dict[str, git.Commit] = {}
        every_file = set(self._files)
        for commit in [*history.commits, *history.deleting_merges()]:
            for change in commit.changes:
                if not change.after and change.path not in self._files:
                    every_file.add(change.path)
                    for place in set(_with_parents(change.path)) - self._folders:
                        self._deleted.setdefault(place, commit)
        self._by_name: dict[str, list[str]] = {}
        for path in every_file:
            self._by_name.setdefault(_name_of(path), []).append(path)

    def resolve(self, cited: str) -> str:
        """The one path that it can mean. People leave out folders, and logs put more in front."""
        cited = cited.removeprefix(f"{self._top}/")
        if cited in self._files or cited in self._deleted:
            return cited
        has_prefix = _PREFIXED.match(cited) and not _INSTALLED.search(cited)
        named = [
            path
            for path in self._by_name.get(_name_of(cited), ())
            if path.endswith(f"/{cited}")
            or (has_prefix and "/" in path and cited.endswith(f"/{path}"))
        ]
        named = [path for path in named if path in self._files] or named
        return named[0] if len(named) == 1 else ""

    def is_code(self, place: str) -> bool:
        """Whether it is a source file or a module of the project."""
        return place in self._modules or (is_source(place) and self.resolve(place) in self._files)

    def removal_of(self, path: str) -> Removal | None:
        """One that is still on the disk is merely no longer tracked."""
        if path not in self._deleted or os.path.isfile(self._top / path):
            return None
        return self._history.removal_by(self._deleted[path])

    def new_place_of(self, path: str) -> str:
        """The file that its deleting commit added with the same content or name, if HEAD has it."""
        changes = self._deleted[path].changes
        content = next((one.before for one in changes if one.path == path), None)
        added = [one for one in changes if not one.before and one.path in self._files]
        namesakes = [one.path for one in added if _name_of(one.path) == _name_of(path)]
        copies = [one.path for one in added if one.after == content]
        for candidates in (namesakes, copies):
            if len(candidates) == 1:
                return candidates[0]
        return ""

    def is_missing_source(self, cited: str) -> bool:
        """Whether it would be source code among its like here, and no file has had its name."""
        return (
            is_source(cited)
            and not cited.startswith("/")
            and (_folder_of(cited), suffix_of(cited)) in self._suffixes
            and _name_of(cited) not in self._by_name
            and not os.path.lexists(self._top / cited)
        )


def has_same_name(one: str, other: str) -> bool:
    return _name_of(one) == _name_of(other)


def _name_of(path: str) -> str:
    return path.rpartition("/")[2]


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _with_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = _folder_of(path)
