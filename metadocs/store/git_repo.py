"""Commits in the memory repo: all or nothing, and of our own files only.

Before any file is written, a journal in `.git/metadocs/` names it. Whoever takes the lock next
and finds a journal puts those files back as they are in HEAD, so a crash leaves no half change.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from metadocs.base import git
from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, scratch_name, try_lock, write_atomically
from metadocs.store import git_locks

ACTOR_TRAILER = "Metadocs-Actor"
OPERATION_TRAILER = "Metadocs-Operation"
_LOCK_WAIT_SECONDS = 150
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_BRANCH = re.compile(rb"ref: (refs/heads/[^\0\n]+)\n")
_OBJECT_ID = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64})\n")
NO_IDENTITY = {"user.name": "metadocs", "user.email": "metadocs@localhost"}
# A detached clean-up would outlive the run and hold locks.
IN_FOREGROUND = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")


class GitRepo:
    def __init__(self, root: Path, anonymous: Mapping[str, str] = NO_IDENTITY) -> None:
        self.root = root
        self._anonymous = anonymous
        places = git.output(root, "rev-parse", "--absolute-git-dir", "--show-toplevel")
        self.git_dir = Path(places.removesuffix(f"\n{root.resolve()}"))
        # With a damaged .git, git carries on upwards and would commit to the repository around us.
        if not places.endswith(f"\n{root.resolve()}"):
            raise Failure(
                "repo_missing",
                f"{root / '.git'} is not a usable git repository.",
                "Restore it from a clone or a backup.",
            )
        self.private_dir = self.git_dir / "metadocs"
        self._journal = self.private_dir / "journal.json"
        # The last listing of a commit's files, and that commit.
        self._listed: tuple[str | None, dict[str, str]] = (None, {})

    @contextmanager
    def locked(self, even_mid_merge: bool = False) -> Iterator[None]:
        with try_lock(self.private_dir / "writer.lock", _LOCK_WAIT_SECONDS) as won:
            if not won:
                raise Failure(
                    "repo_busy", f"Another metadocs is writing to {self.root}.", "Try again later."
                )
            git_locks.clear_stale(self.root, self.git_dir)
            if not even_mid_merge:
                self.require_settled()
                self._undo_unfinished()
            yield

    def require_settled(self) -> None:
        if any((self.git_dir / name).exists() for name in _UNFINISHED):
            raise Failure(
                "repo_mid_merge",
                f"{self.root} is in the middle of a merge, rebase or revert.",
                "`metadocs sync` repairs what `git pull` left. Otherwise finish or abort it with "
                "git. Nothing is written until then.",
            )
        if not (self.git_dir / "HEAD").read_bytes().startswith(b"ref:"):
            raise Failure(
                "repo_detached",
                f"{self.root} is not on a branch, where a commit could be lost.",
                "Run `git switch` there with the name of your branch.",
            )

    def commit(
        self, files: Mapping[str, bytes | None], message: str, as_found: Sequence[str] = ()
    ) -> None:
        """Write and commit `files`, removing those that are None, and the paths `as_found`."""
        paths = list(dict.fromkeys([*files, *as_found]))
        with self._written(files, paths):
            if as_found or None in files.values():
                paths = self._staged(paths)
            # `git commit` itself stages the files that it knows.
            elif not files.keys() <= self.blobs().keys():
                self._git("update-index", "--add", "--", *paths)
            if paths:
                self._commit(paths, message, lambda: self._changes_nothing(files, paths))

    def advance(self, commit: str, files: Mapping[str, bytes | None], links: Sequence[str]) -> None:
        """Move the branch to a commit that differs from HEAD in `files` and `links`.

        We write the files, and not git, so that a crash can be undone and no link is ever made.
        """
        paths = [*files, *links]
        with self._written(files, paths):
            self._git("update-ref", "-m", "metadocs sync", "HEAD", commit, self.head() or "")
            self._reset(paths)
            if links:
                self._git("update-index", "--skip-worktree", "--", *links)

    def commit_tree(self, tree: str, parents: Sequence[str], message: str) -> str:
        signed = git.answer(self.root, "config", "--type=bool", "commit.gpgsign") == "true"
        options = [*(["-S"] if signed else []), *(word for one in parents for word in ("-p", one))]
        arguments = (*self._identity, "commit-tree", *options, tree)
        return git.raw(self.root, *arguments, stdin=message.encode()).decode().strip()

    def head(self) -> str | None:
        # It is asked for often, and after any commit the branch is a plain file.
        with suppress(OSError):
            if branch := _BRANCH.fullmatch((self.git_dir / "HEAD").read_bytes()):
                named = (self.git_dir / os.fsdecode(branch[1])).read_bytes()
                if commit := _OBJECT_ID.fullmatch(named):
                    return commit[1].decode()
        return git.answer(self.root, "rev-parse", "--quiet", "--verify", "HEAD") or None

    def attributes(self) -> bytes:
        files = (self.root / ".gitattributes", self.git_dir / "info/attributes")
        return b"\n".join(file.read_bytes() for file in files if file.is_file())

    @contextmanager
    def _written(self, files: Mapping[str, bytes | None], paths: Sequence[str]) -> Iterator[None]:
        for path in files:
            self._refuse_link_above(path)
        journal = {path: _sha(files[path] or b"") if path in files else None for path in paths}
        write_atomically(self._journal, json.dumps(journal).encode())
        try:
            # Removals first, since a file may be giving its name to a folder, or the reverse.
            for path in (path for path, content in files.items() if content is None):
                self._remove(path)
            for path, content in files.items():
                if content is not None:
                    write_atomically(self.root / path, content)
            yield
        except BaseException:
            with suppress(Failure, OSError):
                self._undo_unfinished()
            raise
        self._journal.unlink()

    def _refuse_link_above(self, path: str) -> None:
        if link := next(
            (one for one in Path(path).parents[:-1] if (self.root / one).is_symlink()), None
        ):
            raise Failure(
                "repo_link",
                f"{self.root / link} is a symbolic link, and is not followed.",
                "Replace it with a plain folder.",
            )

    def _remove(self, path: str) -> None:
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()

    def _reset(self, paths: Sequence[str]) -> None:
        listed = b"\0".join(map(os.fsencode, _of(paths)[1:]))
        options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
        if paths:
            git.raw(self.root, "reset", *options, stdin=listed)

    def blobs(self) -> Mapping[str, str]:
        """The object id of each file in HEAD."""
        if (head := self.head()) != self._listed[0] or not self._listed[1]:
            listing = git.answer(self.root, "ls-tree", "-r", "-z", head or "HEAD").split("\0")
            rows = (row.partition("\t") for row in listing if row)
            self._listed = head, {path: details.split()[2] for details, _, path in rows}
        return self._listed[1]

    def blob(self, object_id: str) -> bytes:
        return git.attempt(self.root, "cat-file", "blob", object_id).stdout

    def changed_paths(self) -> set[str]:
        """Tracked files that differ from HEAD."""
        return {row[3:] for row in self._names("status", "--porcelain", "--no-renames", "-uno")}

    def _changes_nothing(self, files: Mapping[str, bytes | None], paths: Sequence[str]) -> bool:
        """Git then fails too. A hook that refuses, and puts the files back, is another matter."""
        as_written = all(read_if_present(self.root / path) == files[path] for path in files)
        return as_written and not self._staged(paths)

    def _staged(self, paths: Sequence[str]) -> list[str]:
        """Those that differ from HEAD. A change to line ends that git converts does not."""
        self._git("update-index", "--add", "--remove", "--", *paths)
        return self._names("diff", "--cached", "--name-only", "--no-renames", *_of(paths))

    def _commit(self, paths: list[str], message: str, is_needless: Callable[[], bool]) -> None:
        result = git.attempt(
            self.root,
            *(*IN_FOREGROUND, *self._identity),
            *("commit", "--quiet", "--only", "--cleanup=whitespace", "--file=-", *_of(paths)),
            stdin=message.encode(),
        )
        if result.code and not is_needless():
            raise Failure(
                "commit_failed",
                f"Could not commit in {self.root}: {result.complaint}.",
                "Check the repo's hooks and signing, then run again. No model call is repeated.",
            )

    @cached_property
    def _identity(self) -> list[str]:
        listed = git.answer(self.root, "config", "-z", "--get-regexp", r"^user\.").split("\0")
        given = {key: value for key, _, value in (one.partition("\n") for one in listed)}
        missing = [key for key in NO_IDENTITY if not given.get(key)]
        return [word for key in missing for word in ("-c", f"{key}={self._anonymous[key]}")]

    def _undo_unfinished(self) -> None:
        journal: dict[str, str | None] = json.loads(read_if_present(self._journal) or b"{}")
        if not journal:
            return
        committed = self.blobs()
        originals: dict[str, bytes | None] = {}
        edited_since = False
        for path, written in journal.items():
            scratch_name(self.root / path).unlink(missing_ok=True)
            found = read_if_present(self.root / path)
            original = self._checked_out(path) if path in committed else None
            if written and found != original:
                originals[path] = original
                edited_since |= _sha(found or b"") != written
        # Once the person or a hook has built on the change, all of it stays as their edit.
        for path, original in () if edited_since else originals.items():
            if original is None:
                self._remove(path)
            else:
                write_atomically(self.root / path, original)
        self._reset(list(journal))
        self._journal.unlink()

    def _checked_out(self, path: str) -> bytes:
        result = git.attempt(self.root, "cat-file", "--filters", f"HEAD:{path}")
        if result.code:
            raise Failure(
                "git_failed",
                f"Cannot read {path} from git in {self.root}: {result.complaint}.",
                "Run `git fsck` there.",
            )
        return result.stdout

    def _git(self, *arguments: str) -> str:
        return git.output(self.root, *arguments)

    def _names(self, command: str, *arguments: str) -> list[str]:
        return list(filter(None, self._git(command, "-z", *arguments).split("\0")))


def commit_message(
    subject: str, actor: str, details: Sequence[str], trailers: Sequence[str]
) -> str:
    ending = [f"{ACTOR_TRAILER}: {actor}", *(f"{OPERATION_TRAILER}: {one}" for one in trailers)]
    paragraphs = (subject, "\n".join(f"- {detail}" for detail in details), "\n".join(ending))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _of(paths: Sequence[str]) -> list[str]:
    return ["--", *(f":(literal){path}" for path in paths)]


def _sha(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
