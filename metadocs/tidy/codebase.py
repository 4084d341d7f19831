"""A project's default branch, less what the person keeps private. Nothing here fetches."""

import time
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from metadocs.base import git
from metadocs.base.git.commit_diffs import LARGEST_FILE, CommitDiff, CommitDiffs
from metadocs.base.git.repository import TreeEntry
from metadocs.entries.records import Pause
from metadocs.index.privacy import ExcludedFolders
from metadocs.projects.landing import Landing
from metadocs.tidy.names import IDENTIFIER, endings, is_test_file

MOST_COMMITS = 1000
_MOST_BRANCHES = 8
_SECONDS = 300
_DOCUMENTS = (".md", ".rst", ".adoc")


class Words(NamedTuple):
    in_code: set[str]
    only_in_tests: set[str]


class Codebase:
    def __init__(self, top: str, excluded: ExcludedFolders, pauses: Sequence[Pause]) -> None:
        deadline = time.monotonic() + _SECONDS
        self._git = git.Repository(Path(top), deadline)
        self._diffs = CommitDiffs(Path(top), deadline)
        self._excluded = excluded
        self._top = top
        self._pauses = pauses
        # Whether something was left out, which words from elsewhere might give away.
        self.hides_something = excluded.lie_within(top)
        self._head = self._git.head()
        self._tips = Landing(self._git).default_tips()
        # Empty before the first commit.
        self.tip = next(iter(self._tips), self._head or "")

    @cached_property
    def is_checked_out(self) -> bool:
        """Whether the work tree is on no commit that has yet to land."""
        head = self._head
        return bool(head) and any(
            self._git.is_ancestor(str(head), tip) for tip in self._tips or [self.tip]
        )

    def has_commit(self, commit: str) -> bool:
        return bool(commit) and self._git.has_commit(commit)

    def commits(self, since: float = 0, after: str | None = None) -> list[CommitDiff]:
        """The newest that changed a file."""
        if after == self.tip:
            return []
        found = [
            one for one in self._diffs.up_to(self.tip, since, after, MOST_COMMITS) if one.files
        ]
        shown = [one for one in found if not self._is_private(one)]
        self.hides_something |= len(shown) < len(found)
        return shown

    def has(self, words: Collection[str]) -> Words:
        """Documents do not count: a changelog or an old design keeps names that are long gone."""
        tests = {path: file for path, file in self._tree.items() if is_test_file(path)}
        code = {path: file for path, file in self._tree.items() if path not in tests}
        in_code = self._words_in(code, words)
        return Words(in_code, self._words_in(tests, set(words) - in_code))

    @cached_property
    def _tree(self) -> dict[str, TreeEntry]:
        return self._git.tree(self.tip)

    @cached_property
    def files(self) -> frozenset[str]:
        """By every ending of their paths."""
        return frozenset(ending for path in self._tree for ending in endings(path))

    def on_unmerged_branches(self, words: Collection[str]) -> set[str]:
        found: set[str] = set()
        if words:
            for commit in self._diffs.branches_outside(self.tip, _MOST_BRANCHES):
                tree = self._git.tree(commit).items()
                changed = {path: file for path, file in tree if self._tree.get(path) != file}
                found |= self._words_in(changed, set(words) - found)
        return found

    def _words_in(self, tree: Mapping[str, TreeEntry], words: Collection[str]) -> set[str]:
        """One pass over the files, since `git grep` would make one for each word."""
        left = set(words)
        code = (file for path, file in tree.items() if not path.endswith(_DOCUMENTS))
        blobs = list({file.id for file in code if file.is_blob})
        for _, content in self._git.small_contents(blobs if left else [], LARGEST_FILE):
            if b"\0" not in content:
                left.difference_update(IDENTIFIER.findall(content.decode(errors="replace")))
            if not left:
                break
        return set(words) - left

    def _is_private(self, diff: CommitDiff) -> bool:
        if any(one.start <= diff.time <= (one.end or diff.time) for one in self._pauses):
            return True
        paths = (path for file in diff.files for path in (file.before, file.after))
        return any(self._excluded.holds(f"{self._top}/{path}") for path in paths if path)
