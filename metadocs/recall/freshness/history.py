"""Reading a checkout's history for freshness. Nothing that an entry says reaches a command line."""

import re
from collections.abc import Collection
from typing import NamedTuple

from metadocs.base import git

_LARGEST_BLOB = 1 << 20


class FileVersion(NamedTuple):
    # By its author's clock, which a rebase keeps.
    time: int
    # None where the file was added, or deleted.
    before: str | None
    after: str | None


class CheckoutHistory(git.Repository):
    def files(self) -> dict[str, str]:
        """HEAD's blobs, by path."""
        return {path: entry.id for path, entry in self.tree("HEAD").items()}

    def changes(self, since: float) -> dict[str, list[FileVersion]]:
        """By path, oldest first."""
        return _by_path(self.log.since(since))

    def deleted_by_merges(self, since: float) -> dict[str, int]:
        """By path, when a merge last took it out of HEAD's own line of commits."""
        deleted = _by_path(self.log.deleting_merges(since))
        return {path: changes[-1].time for path, changes in deleted.items()}

    def lines(self, blobs: Collection[str]) -> dict[str, list[bytes]]:
        """Of those that are text and not too large. A partial clone may lack some."""
        small = [key for key, size in self.find(blobs, "blob").values() if size <= _LARGEST_BLOB]
        contents = self.contents(small)
        return {blob: text.splitlines() for blob, text in contents.items() if b"\0" not in text}

    def commits_named(self, names: Collection[str]) -> dict[str, str]:
        """The full id of each that is a commit here."""
        ids = [name for name in names if re.fullmatch("[0-9a-f]{7,64}", name)]
        return {name: key for name, (key, _) in self.find(ids, "commit").items()}


def _by_path(commits: list[git.Commit]) -> dict[str, list[FileVersion]]:
    found: dict[str, list[FileVersion]] = {}
    # Reversed first, so that those of one second are in order too.
    commits.reverse()
    for commit in sorted(commits, key=lambda commit: commit.authored):
        for path, before, after, _ in commit.changes:
            found.setdefault(path, []).append(FileVersion(commit.authored, before, after))
    return found
