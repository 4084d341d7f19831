"""Commits in a memory repo: under its lock, all or nothing, and of our own files only.

Before any file is written, a journal in `.git/metadocs/` names it. Whoever takes the lock next
and finds a journal puts those files back as they are in HEAD, so a crash leaves no half change.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, scratch_name, try_lock, write_atomically
from metadocs.base.git.changing import Changer, File
from metadocs.base.plain_paths import is_plain_path
from metadocs.entries import layout
from metadocs.entries.front_page import seal
from metadocs.store.git_repo import (
    ACTOR_TRAILER,
    BRANCH_SETTING,
    MEMBER_LINE,
    NO_IDENTITY,
    OPERATION_TRAILER,
    GitRepo,
)
from metadocs.writing import git_locks, git_strays

_LOCK_WAIT_SECONDS = 150
_PAGE_ATTRIBUTES = (
    f"/*/{seal.NAME} merge={seal.DRIVER_NAME}\n/{layout.TOPICS}/{seal.NAME} !merge\n"
).encode()


class Committer:
    def __init__(self, git_repo: GitRepo, anonymous: Mapping[str, str] = NO_IDENTITY) -> None:
        self.git_repo = git_repo
        self.root = git_repo.root
        self._git = Changer(self.root, anonymous)
        self._journal = git_repo.private_dir / "journal.json"

    @staticmethod
    def start_repository(root: Path) -> None:
        Changer(root).init()

    @contextmanager
    def locked(self, even_mid_merge: bool = False) -> Iterator[None]:
        with try_lock(self.git_repo.private_dir / "writer.lock", _LOCK_WAIT_SECONDS) as won:
            if not won:
                raise Failure(
                    "repo_busy", f"Another metadocs is writing to {self.root}.", "Try again later."
                )
            git_locks.clear_stale(self.git_repo.on_disk)
            git_strays.set_aside(self.git_repo)
            if not even_mid_merge:
                self.git_repo.require_settled()
                if (branch := self.git_repo.branch()) != self.git_repo.recorded_branch():
                    self._git.configure(BRANCH_SETTING, str(branch))
                self._undo_unfinished()
            yield

    def commit(
        self, files: Mapping[str, bytes | None], message: str, as_found: Sequence[str] = ()
    ) -> None:
        """Write and commit `files`, removing those that are None, and the paths `as_found`."""
        paths = list(dict.fromkeys([*files, *as_found]))
        with self._written(files, paths):
            if as_found or None in files.values():
                paths = self._staged(paths)
            # `git commit` itself stages the files that it knows.
            elif not files.keys() <= self.git_repo.blobs().keys():
                self._git.stage(paths)
            complaint = self._git.commit(paths, message) if paths else None
            if complaint and not self._changes_nothing(files, paths):
                raise Failure(
                    "commit_failed",
                    f"Could not commit in {self.root}: {complaint}.",
                    "Check the repo's hooks and signing, then run again. No model call is "
                    "repeated.",
                )

    def keep_pages_from_clashing(self) -> None:
        """In the person's own `git pull` or `git revert`. It is set up in this clone alone."""
        # A restored backup has the attributes, but no setting that runs a program.
        if self.git_repo.setting(seal.DRIVER_SETTING) != seal.GIT_DRIVER:
            self._git.configure(seal.DRIVER_SETTING, seal.GIT_DRIVER)
        attributes = read_if_present(self.git_repo.own_attributes) or b""
        if seal.DRIVER_NAME.encode() not in attributes:
            # First, so that any line of the person's outranks it.
            write_atomically(self.git_repo.own_attributes, _PAGE_ATTRIBUTES + attributes)

    def advance(
        self,
        commit: str,
        files: Mapping[str, bytes | None],
        links: Sequence[str],
        left_alone: Sequence[str],
    ) -> None:
        """Move the branch to a commit that differs from HEAD in these paths.

        We write the files, and not git, so that a crash can be undone and no link is ever made.
        """
        paths = [*files, *links, *left_alone]
        with self._written(files, paths):
            self._git.move_branch(self.git_repo.head(), commit, "metadocs sync")
            self._git.unstage(paths)
            self._git.never_check_out(links)

    def resolve(self, files: Mapping[str, bytes], unmerged: Sequence[str]) -> None:
        """End a clash that git left in the files. They then count as edits by hand."""
        self._write(files)
        self._git.unstage(unmerged)

    def abort(self, operation: str, staged: Sequence[str]) -> None:
        """Back out of git's own `merge` or `rebase`."""
        if staged:
            # Git refuses to back out over a file that was saved after the merge wrote it.
            self._git.stage(staged)
        self._git.abort(operation)

    def commit_tree(
        self, tree: Mapping[str, File], parents: Sequence[str], subject: str, actor: str
    ) -> str:
        """A commit that no branch has yet."""
        stored = self._git.store_tree(tree, self.git_repo.private_dir / "merge-index")
        return self._git.store_commit(stored, parents, commit_message(subject, actor, [], ["sync"]))

    @contextmanager
    def _written(self, files: Mapping[str, bytes | None], paths: Sequence[str]) -> Iterator[None]:
        for path in files:
            # A queue or an index that was restored from an archive may name any path.
            if not is_plain_path(path):
                message = f"{path!r} is not a file of {self.root}, and was not written."
                raise Failure("bad_path", message, "Reject the operation that names it.")
            self._refuse_link_above(path)
        journal = {path: _sha(files[path] or b"") if path in files else None for path in paths}
        write_atomically(self._journal, json.dumps(journal).encode())
        try:
            self._write(files)
            yield
        except BaseException:
            with suppress(Failure, OSError):
                self._undo_unfinished()
            raise
        self._journal.unlink()

    def _write(self, files: Mapping[str, bytes | None]) -> None:
        # Removals first, since a file may be giving its name to a folder, or the reverse.
        for path, content in files.items():
            if content is None:
                self._remove(path)
        for path, content in files.items():
            if content is not None:
                write_atomically(self.root / path, content)

    def _refuse_link_above(self, path: str) -> None:
        for folder in Path(path).parents[:-1]:
            if (self.root / folder).is_symlink():
                raise Failure(
                    "repo_link",
                    f"{self.root / folder} is a symbolic link, and is not followed.",
                    "Replace it with a plain folder.",
                )

    def _remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()

    def _changes_nothing(self, files: Mapping[str, bytes | None], paths: Sequence[str]) -> bool:
        """Git then fails too. A hook that refuses, and puts the files back, is another matter."""
        as_written = all(read_if_present(self.root / path) == files[path] for path in files)
        return as_written and not self._staged(paths)

    def _staged(self, paths: Sequence[str]) -> list[str]:
        """Those that differ from HEAD. A change to line ends that git converts does not."""
        self._git.stage(paths)
        return sorted(set(paths).intersection(self.git_repo.staged_paths()))

    def _undo_unfinished(self) -> None:
        journal: dict[str, str | None] = json.loads(read_if_present(self._journal) or b"{}")
        if not journal:
            return
        committed = self.git_repo.blobs()
        originals: dict[str, bytes | None] = {}
        edited_since = False
        for path, written in journal.items():
            scratch_name(self.root / path).unlink(missing_ok=True)
            found = read_if_present(self.root / path)
            blob = committed.get(path)
            original = self.git_repo.as_checked_out(path, blob) if blob else None
            if written and found != original:
                originals[path] = original
                edited_since |= _sha(found or b"") != written
        # Once the person or a hook has built on the change, all of it stays as their edit.
        if not edited_since:
            self._write(originals)
        self._git.unstage(list(journal))
        self._journal.unlink()


def commit_message(
    subject: str, actor: str, details: Sequence[str], trailers: Sequence[str], member: str = ""
) -> str:
    ending = [f"{ACTOR_TRAILER}: {actor}", *(f"{OPERATION_TRAILER}: {one}" for one in trailers)]
    listed = "\n".join(f"- {detail}" for detail in details)
    paragraphs = (subject, listed, member and f"{MEMBER_LINE} {member}", "\n".join(ending))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _sha(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
