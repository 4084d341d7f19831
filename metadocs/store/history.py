"""Reading the repo's history: commits, the person's own edits, and entries as they once were."""

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from metadocs.base import git
from metadocs.base.files import read_if_present, write_atomically
from metadocs.entries import document, layout
from metadocs.entries.entry import Entry
from metadocs.entries.similarity import Fingerprint
from metadocs.store.git_repo import ACTOR_TRAILER, OPERATION_TRAILER, GitRepo

_OURS = f"--grep=^{ACTOR_TRAILER}: "
_RAW = ("--raw", "--no-abbrev", "--no-renames", "-z")
_FORMAT = "--format=%x01%H %ct %P%x02%an%x02%B%x02"
_COMMIT = re.compile("\x01([0-9a-f ]+)\x02([^\x02]*)\x02(.*?)\x02([^\x01]*)", re.DOTALL)
_CHANGE = re.compile(r":\d+ \d+ (\w+) (\w+) ([AMD])\0([^\0]+)\0")
# An exact inverse undoes one of the last commits to its files.
_INVERSES_SOUGHT = 20


class BlobChange(NamedTuple):
    """A document's blob before and after. None where the file was not there."""

    path: str
    before: str | None
    after: str | None


class Commit(NamedTuple):
    id: str
    time: float
    author: str
    message: str
    changes: list[BlobChange]
    # A merge or a rebase, which also shows what the model retired elsewhere.
    brings_in_others: bool = False
    # Its changes to all files, and not only to documents.
    all_changes: frozenset[BlobChange] = frozenset()
    # It exactly undoes one of ours, whatever its message says. Known for unseen commits only.
    is_inverse: bool = False

    @property
    def is_revert(self) -> bool:
        return self.is_inverse or "This reverts commit" in self.message


class History:
    def __init__(self, git_repo: GitRepo) -> None:
        self._git_repo = git_repo
        # The commit up to which deletions have their tombstones.
        self._seen_file = git_repo.private_dir / "seen"

    def commits(self, earliest: float) -> list[Commit]:
        """Newest first, without merges."""
        return self._log("--no-merges", f"--max-age={int(earliest)}", "HEAD")

    def unseen_commits(self) -> list[Commit]:
        """Those that metadocs did not make, and has not yet looked at."""
        seen = (read_if_present(self._seen_file) or b"").decode(errors="replace")
        if seen == self._head():
            return []
        if not re.fullmatch("[0-9a-f]+", seen) or not self._ask("cat-file", "-t", seen):
            seen = self._ask("log", "-1", "--format=%H", _OURS)
        if not seen:
            return []
        commits = [
            one._replace(is_inverse=self._is_inverse(one))
            for one in self._log("-m", "--topo-order", "--invert-grep", _OURS, f"{seen}..HEAD")
        ]
        # An amended or reset commit is on no branch any more. One that was merely left still is.
        if not self._ask("for-each-ref", "--contains", seen, "refs/heads"):
            changes = _to_documents(_changes(self._ask("diff", *_RAW, seen, "HEAD")))
            commits.append(Commit(seen, 0, "", "", changes, brings_in_others=True))
        return commits

    def mark_seen(self) -> None:
        head = self._head().encode()
        if head != read_if_present(self._seen_file):
            write_atomically(self._seen_file, head)

    def as_last_distilled(self, entry: Entry) -> Entry | None:
        """The entry as it was before the person edited it."""
        wrote = f"--grep=^{OPERATION_TRAILER}: (add|update) {entry.id}( |$)"
        commit = self._ask("log", "-1", "--format=%H", "-E", wrote)
        return self._in_blob(f"{commit}:{entry.path}", entry.path, entry.id) if commit else None

    def last_version(
        self, entry_id: str, path: str, fingerprint: Fingerprint | None = None
    ) -> Entry | None:
        """An entry as it was just before it left a file.

        A typed entry's id may have passed to a namesake for a time, so its fingerprint goes first.
        """
        by_id = None
        for blob in self._earlier_blobs(path, entry_id):
            entries = document.parse(path, self._git_repo.blob(blob)).entries
            found = entries.get(entry_id)
            if found and (found.has_written_id or not fingerprint):
                return by_id or found
            typed = (one for one in entries.values() if not one.has_written_id)
            if same := next((one for one in typed if one.fingerprint == fingerprint), None):
                return same
            by_id = by_id or found
        return by_id

    def _earlier_blobs(self, path: str, entry_id: str) -> Iterator[str]:
        """Before each change to the file, starting with those that say they removed the entry."""
        if not layout.is_document(path):
            return
        # The project's folder may have had another name, and a merge may have done the removing.
        where = ("--full-history", "HEAD", "--", f":(glob)*/{glob.escape(Path(path).name)}", path)
        removal = f"--grep=^{OPERATION_TRAILER}: (forget|retire) {entry_id}( |$)"
        for options in (("-E", removal, "-1"), ("-m", "--date-order")):
            for commit in self._log(*options, *where):
                yield from (change.before for change in commit.changes if change.before)

    def _is_inverse(self, commit: Commit) -> bool:
        if commit.brings_in_others or not commit.changes:
            return False
        undone = {BlobChange(path, after, before) for path, before, after in commit.all_changes}
        paths = (f":(literal){change.path}" for change in commit.changes)
        options = (f"-{_INVERSES_SOUGHT}", "--no-merges", "--full-diff", _OURS)
        earlier = self._log(*options, f"{commit.id}^", "--", *paths)
        return any(one.changes and one.all_changes <= undone for one in earlier)

    def _in_blob(self, blob: str, path: str, entry_id: str) -> Entry | None:
        return document.parse(path, self._git_repo.blob(blob)).entries.get(entry_id)

    def _log(self, *arguments: str) -> list[Commit]:
        commits = []
        for header, author, message, raw in _COMMIT.findall(
            self._ask("log", *_RAW, _FORMAT, *arguments)
        ):
            key, time, *parents = header.split()
            changes = _changes(raw)
            about = (key, int(time), author, message)
            commits.append(
                Commit(*about, _to_documents(changes), len(parents) > 1, frozenset(changes))
            )
        return commits

    def _head(self) -> str:
        return self._git_repo.head() or ""

    def _ask(self, *arguments: str) -> str:
        return git.answer(self._git_repo.root, "-c", "log.showSignature=false", *arguments)


def _changes(raw: str) -> list[BlobChange]:
    return [
        BlobChange(path, None if status == "A" else before, None if status == "D" else after)
        for before, after, status, path in _CHANGE.findall(raw)
    ]


def _to_documents(changes: list[BlobChange]) -> list[BlobChange]:
    return [change for change in changes if layout.is_document(change.path)]
