"""A checkout as freshness reads it. Nothing that an entry says reaches a command line."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from metadocs.base import git
from metadocs.base.text import one_line, shorten
from metadocs.entries.basis import Basis
from metadocs.entries.injection import planted_instruction
from metadocs.projects.landing import Landing
from metadocs.scanner import Scanner

_LARGEST_FILE = 4 << 20
_MOST_UNCOMMITTED = 2_000
_SUBJECT_CHARS = 72


class Removal(NamedTuple):
    # Empty where a merge did it, and no one commit.
    commit: str
    subject: str
    # When it reached HEAD's own line of commits.
    landed: float

    def __str__(self) -> str:
        if not self.commit:
            return "a merge"
        return f"{self.commit[:7]} ({self.subject})" if self.subject else self.commit[:7]


class CheckoutHistory:
    """Each thing is asked of git once, and only if it is needed."""

    def __init__(self, repository: git.Repository, since: float, scanner: Scanner) -> None:
        self.git = repository
        self.since = since
        self._landing = Landing(repository)
        self._scanner = scanner

    @cached_property
    def head(self) -> str:
        return self.git.head() or ""

    @cached_property
    def files(self) -> dict[str, str]:
        """HEAD's blobs, by path."""
        return {path: entry.id for path, entry in self._tree.items() if entry.is_blob}

    @cached_property
    def is_whole(self) -> bool:
        """Whether all of the code can be read, so that what is not found is not there."""
        has_submodules = len(self._tree) > len(self.files)
        return bool(self.files) and not has_submodules and self.has_every_file

    @cached_property
    def has_every_file(self) -> bool:
        return self._fetched is None or self._fetched.issuperset(self.files.values())

    @cached_property
    def commits(self) -> list[git.Commit]:
        """Newest first, and none before its children."""
        return self.git.log.since(self.since) if self.head else []

    @cached_property
    def on_default_branch(self) -> dict[str, str]:
        """Its blobs that differ from HEAD's, by path. A checkout may simply be behind."""
        tips = self._landing.default_tips()[:1] if self.head else []
        changes = (change for tip in tips for change in self.git.log.changes_from(tip))
        return {change.path: change.before for change in changes if change.before}

    @cached_property
    def uncommitted_paths(self) -> list[str]:
        return self.git.uncommitted()

    def is_unmerged(self, basis: Basis, day: str) -> bool:
        return self._landing.of(basis, day) == "unmerged"

    def deleting_merges(self) -> list[git.Commit]:
        return self.git.log.deleting_merges(self.since) if self.head else []

    def uncommitted(self) -> Iterator[tuple[str, bytes]]:
        """Files that are new or changed on the disk, with their text."""
        for path in self.uncommitted_paths[:_MOST_UNCOMMITTED]:
            file = self.git.root / path
            if os.path.isfile(file) and not file.is_symlink() and os.access(file, os.R_OK):
                with file.open("rb") as opened:
                    yield path, opened.read(_LARGEST_FILE)

    def texts(self, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Of those that are here, are text and are not too large."""
        here = [blob for blob in blobs if self._fetched is None or blob in self._fetched]
        for blob, content in self.git.small_contents(here, _LARGEST_FILE):
            if b"\0" not in content[:8_000]:
                yield blob, content

    def removal_by(self, commit: git.Commit) -> Removal:
        return Removal(
            commit.id, self._subject_of(commit), self._landed.get(commit.id, commit.time)
        )

    def _subject_of(self, commit: git.Commit) -> str:
        """Anyone may have written it, and agents will read it."""
        subject = one_line(self._scanner.redact(commit.message.partition("\n")[0]))
        return "" if planted_instruction(subject) else shorten(subject, _SUBJECT_CHARS)

    @cached_property
    def _tree(self) -> dict[str, git.TreeEntry]:
        return self.git.tree(self.head) if self.head else {}

    @cached_property
    def _fetched(self) -> set[str] | None:
        return self.git.objects_of_partial_clone()

    @cached_property
    def _landed(self) -> dict[str, int]:
        """A branch may have removed a name before an entry cited it, and been merged after."""
        by_id = {commit.id: commit for commit in self.commits}
        own_line, key = [], self.head
        while commit := by_id.get(key):
            own_line.append(commit)
            key = commit.parents[0] if commit.parents else ""
        landed: dict[str, int] = {}
        for commit in reversed(own_line):
            waiting = [commit.id]
            while waiting:
                if (key := waiting.pop()) in by_id and key not in landed:
                    landed[key] = commit.time
                    waiting += by_id[key].parents
        return landed
