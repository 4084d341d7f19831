"""Keeping a repo's spare copy in step with it, and noticing when the repo has gone back."""

import os
import sys
from pathlib import Path

from metadocs.base.paths import Paths
from metadocs.entries import layout
from metadocs.scanner import Scanner
from metadocs.store.git_repo import GitRepo
from metadocs.store.history import History
from metadocs.store.repo import Repo
from metadocs.store.spare import HOME, Copied, Spare
from metadocs.store.team import TeamRepo, memberships
from metadocs.writing.document_checks import DocumentChecks


class SpareKeeper:
    def __init__(
        self, paths: Paths, repo: Repo, git_repo: GitRepo, checks: DocumentChecks, scanner: Scanner
    ) -> None:
        self.key = repo.id if isinstance(repo, TeamRepo) else HOME
        self._paths = paths
        self._repo = repo
        self._git_repo = git_repo
        self._history = History(git_repo)
        self._checks = checks
        self._scanner = scanner
        # The commit at which the two were last seen to agree.
        self._in_step: str | None = None

    def is_ahead(self) -> bool:
        """Whether the repo lacks commits that the copy has been through. It changes nothing."""
        if not (head := self._head()) or head == self._in_step:
            return False
        with Spare(self._paths) as spare:
            if copied := self._copied(spare):
                return self._has_gone_back(copied, head)
        return bool(self._history.left_by_reset())

    def follow(self) -> None:
        """Copy what is new, unless the repo has gone back.

        It is also called before a change, since our own commit would hide how the repo got there.
        """
        if self._head() in (None, self._in_step):
            return
        with Spare(self._paths) as spare, spare.transaction():
            if not (head := self._head()):
                return
            if not (copied := self._copied(spare)):
                spare.drop(self.key)
                copied = self._copy(spare, None, self._history.left_by_reset() or head)
            if self._has_gone_back(copied, head):
                spare.note(self.key, copied._replace(is_ahead=True))
                return
            self._copy(spare, copied, head)
        self._in_step = head

    def accept(self) -> None:
        """The repo has all that it should, whatever its history says."""
        with Spare(self._paths) as spare, spare.transaction():
            self._copy(spare, self._copied(spare), str(self._git_repo.head()))

    def note_sync(self, tip: str, address: str) -> None:
        with Spare(self._paths) as spare, spare.transaction():
            copied = spare.copied(self.key)
            if copied and (copied.synced, copied.address) != (tip, address):
                spare.note(self.key, copied._replace(synced=tip, address=address))

    def _head(self) -> str | None:
        """None unless the memory's own branch is checked out."""
        return self._git_repo.head() if self._git_repo.is_on_own_branch() else None

    def _copied(self, spare: Spare) -> Copied | None:
        """None too if the person has begun another memory, and the first is still there."""
        copied = spare.copied(self.key)
        if not copied or copied.owner == self._repo.record.owner or self.key != HOME:
            return copied
        first = Path(copied.root)
        is_kept = (first / layout.REPO_RECORD).exists() and not first.samefile(self._repo.root)
        return None if is_kept else copied

    def _has_gone_back(self, copied: Copied, head: str) -> bool:
        if self._git_repo.contains(head, copied.head):
            return False
        return bool(copied.is_ahead) or not self._history.was_rewritten(copied.head)

    def _copy(self, spare: Spare, copied: Copied | None, commit: str) -> Copied:
        git_repo, rules = self._git_repo, self._scanner.fingerprint
        now = (copied or Copied("", "", "", ""))._replace(
            root=str(self._repo.root),
            owner=self._repo.record.owner,
            head=commit,
            rules=rules,
            is_ahead=False,
        )
        if now == copied:
            return now
        wanted = {
            path: blob
            for path, blob in git_repo.blobs(commit).items()
            if layout.is_document(path) or layout.is_record(path)
        }
        had = spare.blobs(self.key)
        spare.remove(self.key, had.keys() - wanted.keys())
        is_checked = copied and copied.rules == rules
        paths_of: dict[str, list[str]] = {}
        for path, blob in wanted.items():
            if not ((is_checked and had.get(path) == blob) or os.path.islink(git_repo.root / path)):
                paths_of.setdefault(blob, []).append(path)
        has_filters = git_repo.has_filters()
        for blob, stored in git_repo.small_contents(list(paths_of), sys.maxsize):
            for path in paths_of[blob]:
                content = git_repo.as_checked_out(path, blob) if has_filters else stored
                spare.put(self.key, path, blob, self._without_secrets(path, content))
        spare.add_commits(self.key, git_repo.log.ids(commit, copied.head if copied else ""))
        spare.note(self.key, now)
        if self.key == HOME:
            spare.keep_only([HOME, *(one.id for one in memberships(self._repo))])
        return now

    def _without_secrets(self, path: str, content: bytes) -> bytes:
        """The person's own commits have passed no gate."""
        text = content.decode(errors="replace")
        is_as_on_disk = layout.is_document(path) and self._repo.document(path).text == text
        if is_as_on_disk and not self._checks.problem_in(path):
            return content
        clean, secrets = self._scanner.clean(text)
        return clean.encode() if secrets else content
