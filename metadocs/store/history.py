"""Reading the repo's history: commits, the person's own edits, and entries as they once were."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from metadocs.base import stamps
from metadocs.base.files import read_if_present, write_atomically
from metadocs.base.git import BlobChange, Commit
from metadocs.entries import document, layout
from metadocs.entries.document import Document, Fault
from metadocs.entries.document_limits import excess_in
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.front_page import seal
from metadocs.entries.similarity import Fingerprint
from metadocs.store.git_repo import OPERATION_TRAILER, OURS, GitRepo

# An exact inverse undoes one of the last commits to its files.
_INVERSES_SOUGHT = 20
_BLOBS_AT_ONCE = 20
_VERSIONS_SOUGHT = 50
# The reason of an edit that took receipts out.
QUOTES_PURGED = "a session that it quoted was purged"


class HandCommit(NamedTuple):
    # To documents only.
    changes: list[BlobChange]
    # A merge or a rebase, which also shows what the model retired elsewhere.
    brings_in_others: bool
    # It says so, or it exactly undoes one of ours.
    is_revert: bool = False


class History:
    def __init__(self, git_repo: GitRepo) -> None:
        self._git_repo = git_repo
        self._log = git_repo.log
        # The commit up to which deletions have their tombstones.
        self._seen_file = git_repo.private_dir / "seen"

    def unseen_commits(self) -> list[HandCommit]:
        """Those that metadocs did not make, and has not yet looked at."""
        seen = self._seen()
        if self._git_repo.head() in (seen, None):
            return []
        if not seen or not self._git_repo.has_commit(seen):
            if not (ours := self._log.saying(OURS, limit=1)):
                return []
            seen = ours[0].id
        commits = [
            HandCommit(to_documents(one.changes), len(one.parents) > 1, self._is_revert(one))
            for one in self._log.not_saying(OURS, after=seen)
        ]
        # An amended commit is on no branch any more. One that was merely left still is.
        if not self._git_repo.is_on_a_branch(seen) and not self._was_reset(seen):
            commits.append(HandCommit(to_documents(self._log.changes_from(seen)), True))
        return commits

    def left_by_reset(self) -> str | None:
        """The commit that was last seen, if the branch has since been moved off it."""
        seen, git_repo = self._seen(), self._git_repo
        if not seen or seen == git_repo.head() or not git_repo.has_commit(seen):
            return None
        return seen if not git_repo.is_on_a_branch(seen) and self._was_reset(seen) else None

    def was_rewritten(self, commit: str) -> bool:
        """For one that HEAD lacks: whether the person put others in its place, in this repo."""
        git_repo = self._git_repo
        if commit != self._seen() and all(commit != one for one, _, _ in self._log.moves()):
            return False
        if not git_repo.has_commit(commit):
            return True
        return not git_repo.is_on_a_branch(commit) and not self._was_reset(commit)

    def is_older_than_last_look(self, path: str) -> bool:
        file, look = map(stamps.of_file, (str(self._git_repo.root / path), str(self._seen_file)))
        return bool(file and look and file.modified_ns < look.modified_ns)

    def recent_versions(self, path: str) -> Iterator[Document]:
        """As the file was before each of its last changes."""
        for change in self._log.changes_to(path, limit=_VERSIONS_SOUGHT):
            if change.before:
                yield self.version(path, self._git_repo.content(change.before))

    def version(self, path: str, content: bytes) -> Document:
        """A file as it was committed. One that was refused for its size has no entries."""
        if excess := excess_in(content):
            written = (one.after for one in self._log.changes_to(path, OURS) if one.after)
            sizes = {size for _, size in self._git_repo.find({*written}, "blob").values()}
            if len(content) not in sizes and not self.has_taken_in_as_large(path, content):
                return Document(path, fault=Fault(1, excess))
        return document.parse(path, content)

    def has_taken_in_as_large(self, path: str, content: bytes, tip: str = "HEAD") -> bool:
        """Whether the file was already over a limit when metadocs last wrote or accepted it.

        Only an earlier release does that, or a merge of two files that were each within the limits.
        """
        git_repo = self._git_repo
        wrote = self._log.last_change(path, tip, OURS) if git_repo.has_commit(tip) else ""
        for commit in filter(None, (wrote, self._seen())):
            file = git_repo.tree(commit).get(path) if git_repo.has_commit(commit) else None
            taken = git_repo.content(file.id) if file and file.is_blob else b""
            if len(content) <= 2 * len(taken) and excess_in(taken):
                return True
        return False

    def _seen(self) -> str:
        seen = (read_if_present(self._seen_file) or b"").decode(errors="replace")
        return seen if re.fullmatch("[0-9a-f]+", seen) else ""

    def _was_reset(self, commit: str) -> bool:
        """Whether HEAD has left it with no commit of the person's that could take its place."""
        if self._git_repo.is_ancestor("HEAD", commit):
            return True
        since = takewhile(lambda move: move[0] != commit, self._log.moves())
        commands = {re.split("[ :]", command)[0] for _, _, command in since}
        # A sync moves the branch to a rewritten remote's history.
        moves = {"reset", "metadocs"}
        return bool(commands & moves) and commands <= {*moves, "pull", "merge", "checkout"}

    def mark_seen(self) -> None:
        head = (self._git_repo.head() or "").encode()
        if head != read_if_present(self._seen_file):
            write_atomically(self._seen_file, head)

    def as_last_distilled(self, entry: Entry) -> Entry | None:
        """The entry as it was before the person edited it."""
        wrote = f"^{OPERATION_TRAILER}: (add|update) {entry.id}( |$)"
        commits = self._log.saying(wrote, limit=1) if self._git_repo.head() else []
        tree = self._git_repo.tree(commits[0].id) if commits else {}
        # It may have been in another project then, or its project under another name.
        name = entry.path.rpartition("/")[2]
        elsewhere = (one for one in tree if one.endswith(f"/{name}") and layout.is_document(one))
        for path in filter(tree.__contains__, dict.fromkeys([entry.path, *elsewhere])):
            content = self._git_repo.content(tree[path].id)
            if found := document.parse(entry.path, content).entries.get(entry.id):
                return found
        return None

    def purged_receipts(self) -> set[Receipt]:
        """Those that a purge, on any machine, took out of entries that stayed."""
        pattern = f"^{OPERATION_TRAILER}: edit [^ ]+ {QUOTES_PURGED}$"
        changes = self._log.changes_saying(pattern) if self._git_repo.head() else []
        purged: set[Receipt] = set()
        for path, old, new, _ in to_documents(changes):
            versions = (self.version(path, self._git_repo.content(blob)) for blob in (old, new))
            before, after = (
                {receipt for entry in one.sections for receipt in entry.receipts}
                for one in versions
            )
            purged |= before - after
        return purged

    def last_version(
        self, entry_id: str, path: str, fingerprint: Fingerprint | None = None
    ) -> Entry | None:
        """An entry as it was just before it left a file.

        A typed entry's id may have passed to a namesake for a time, so its fingerprint goes first.
        """
        by_id = None
        for content in self._earlier_versions(path, entry_id):
            entries = document.parse(path, content).entries
            found = entries.get(entry_id)
            if found and (found.has_written_id or not fingerprint):
                return by_id or found
            typed = (one for one in entries.values() if not one.has_written_id)
            if same := next((one for one in typed if one.fingerprint == fingerprint), None):
                return same
            by_id = by_id or found
        return by_id

    def _earlier_versions(self, path: str, entry_id: str) -> Iterator[bytes]:
        """Before each change to the file, starting with those that say they removed the entry."""
        if not layout.is_document(path):
            return
        removal = f"^{OPERATION_TRAILER}: (forget|retire) {entry_id}( |$)"
        # The project's folder may have had another name, and a merge may have done the removing.
        for pattern, limit in ((removal, 1), ("", -1)):
            changes = to_documents(self._log.changes_to(path, pattern, limit, in_any_folder=True))
            blobs = [change.before for change in changes if change.before]
            for start in range(0, len(blobs), _BLOBS_AT_ONCE):
                yield from self._git_repo.contents(blobs[start : start + _BLOBS_AT_ONCE]).values()

    def _is_revert(self, commit: Commit) -> bool:
        if "This reverts commit" in commit.message:
            return True
        paths = [change.path for change in to_documents(commit.changes)]
        if len(commit.parents) != 1 or not paths:
            return False
        undone = {one._replace(before=one.after, after=one.before) for one in commit.changes}
        earlier = self._log.touching(paths, commit.parents[0], OURS, _INVERSES_SOUGHT)
        made = ([one for one in each.changes if not seal.is_place(one.path)] for each in earlier)
        return any(to_documents(changes) and undone.issuperset(changes) for changes in made)


def to_documents(changes: list[BlobChange]) -> list[BlobChange]:
    return [one for one in changes if layout.is_document(one.path) and not one.is_retyped]
