"""Reading a repository's settings, refs, trees and objects. Where git cannot answer, it raises."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from metadocs.base.git.log import SUBMODULE, Log
from metadocs.base.git.runner import Runner, reports_error

if TYPE_CHECKING:
    from metadocs.base.git.objects import ObjectReader

_BATCH_BYTES = 16 << 20
_NO_REPOSITORY = "not a git repository|must be run in a work tree|invalid gitfile format"


class TreeEntry(NamedTuple):
    mode: str
    id: str

    @property
    def is_blob(self) -> bool:
        return self.mode != SUBMODULE


class Repository(Runner):
    @property
    def log(self) -> Log:
        return Log(self.root, self._deadline)

    def version(self) -> str:
        return self._text("--version")

    def top(self) -> str | None:
        """Of the work tree that the folder is in."""
        return self._answer("rev-parse", "--show-toplevel", no=_NO_REPOSITORY)

    def is_inside_git_dir(self) -> bool:
        return self._answer("rev-parse", "--is-inside-git-dir", no=_NO_REPOSITORY) == "true"

    def work_trees(self) -> list[str]:
        listing = self._text("worktree", "list", "--porcelain").split("\n")
        return [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]

    def setting(self, key: str) -> str:
        return self._answer("config", key) or ""

    def identity(self) -> tuple[str, str]:
        """The name and address that the person has given git. Either may be empty."""
        return (
            os.environ.get("GIT_AUTHOR_NAME") or self.setting("user.name"),
            os.environ.get("GIT_AUTHOR_EMAIL") or self.setting("user.email"),
        )

    def remote_urls(self) -> list[str]:
        """`origin` first."""
        found = self._settings(r"^remote\..*\.url$")
        return [url for _, url in sorted(found, key=lambda one: one[0] != "remote.origin.url")]

    def branch(self) -> str | None:
        """None when HEAD is detached."""
        ref = self._answer("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def branches(self) -> dict[str, str]:
        """Each local branch, and the name of the remote's branch that it follows, if any."""
        columns = "--format=%(refname:lstrip=2) %(upstream:remoteref)"
        rows = (
            row.split(" ") for row in self._text("for-each-ref", columns, "refs/heads").split("\n")
        )
        return {row[0]: row[1].removeprefix("refs/heads/") for row in rows if row[0]}

    def tip_of(self, branch: str) -> str:
        return self._text("rev-parse", "--verify", f"refs/heads/{branch}")

    def head(self) -> str | None:
        """None before the first commit."""
        if not (commit := self._answer("rev-parse", "--quiet", "--verify", "HEAD")):
            # A damaged branch gets the same "no" as one with no commit yet, but fails this.
            self.branch()
        return commit

    def has_commit(self, commit: str) -> bool:
        return bool(self._answer("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}"))

    def has_file(self, branch: str, path: str) -> bool:
        return bool(self._answer("rev-parse", "--quiet", "--verify", f"refs/heads/{branch}:{path}"))

    def first_commit(self) -> str:
        """Empty where there is none, or a shallow clone does not reach it."""
        if self.log.is_shallow() or not self.head():
            return ""
        return self._text("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self._answer("merge-base", "--is-ancestor", commit, of) is not None

    def contains(self, tip: str, commit: str) -> bool:
        """As `is_ancestor`, for a commit that this repository may not have."""
        return commit == tip or (self.has_commit(commit) and self.is_ancestor(commit, tip))

    def merge_base(self, one: str, other: str) -> str | None:
        return self._answer("merge-base", one, other)

    def is_on_a_branch(self, commit: str, remote: bool = False) -> bool:
        refs = "refs/remotes" if remote else "refs/heads"
        return bool(self._text("for-each-ref", "--contains", commit, refs))

    def has_conflict_markers(self, pattern: str) -> bool:
        return bool(self._answer("grep", "-lE", "^<{7}( |$)", "HEAD", "--", pattern))

    def missing_history(self) -> str | None:
        """Git's complaint, if any. Odd commits that a remote sent are no fault."""
        result = self._attempt("--git-dir=.git", "fsck", "--connectivity-only", "--no-dangling")
        return result.complaint if result.code else None

    def tree(self, commit: str) -> dict[str, TreeEntry]:
        rows = (row.split(maxsplit=2) for row in self._rows("ls-tree", "-r", commit))
        named = ((mode, *rest.split("\t", 1)) for mode, _, rest in rows)
        return {path: TreeEntry(mode, key) for mode, key, path in named}

    def contents(self, blobs: Collection[str]) -> dict[str, bytes]:
        if not blobs:
            return {}
        with self._objects() as objects:
            return {blob: objects.read(blob) for blob in blobs}

    def small_contents(self, blobs: Sequence[str], largest: int) -> Iterator[tuple[str, bytes]]:
        """For a whole tree: thousands of blobs to a process, and only one batch in memory."""
        batch, total = [], 0
        for row in self._cat("--batch-check", blobs).splitlines():
            blob, *found = row.decode().split()
            if len(found) != 2:
                raise self._failed("cat-file", "an object is missing.")
            if (size := int(found[1])) <= largest:
                batch.append(blob)
                total += size
            if total > _BATCH_BYTES:
                yield from self._read_batch(batch)
                batch, total = [], 0
        yield from self._read_batch(batch)

    def objects_of_partial_clone(self) -> set[str] | None:
        """The ids of all that have been fetched. None if the clone is not partial."""
        if not self._settings(r"^(extensions\.partialclone|remote\..*\.promisor)$"):
            return None
        listing = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
        return set(self._text("cat-file", *listing).split())

    def uncommitted(self) -> list[str]:
        """The files that differ from HEAD, and those that are neither tracked nor ignored."""
        rows = self._text(
            # A file watcher would be left running.
            *("-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames"),
            *("--untracked-files=all", "--ignore-submodules=all"),
        )
        return [row[3:] for row in rows.split("\0") if row and not row.endswith("/")]

    def ignored(self, paths: Collection[str]) -> set[str]:
        if not paths:
            return set()
        listed = os.fsencode("\0".join(paths))
        printed = self._searched("check-ignore", "--no-index", "-z", "--stdin", stdin=listed)
        return set(printed.split("\0")).intersection(paths)

    def content(self, blob: str | None) -> bytes:
        return self.contents([blob])[blob] if blob else b""

    def as_checked_out(self, path: str, blob: str) -> bytes:
        return self._raw("cat-file", "--filters", f"--path={path}", blob)

    def find(self, names: Collection[str], kind: str) -> dict[str, tuple[str, int]]:
        """The full id and size of each name that is one `blob`, or one `commit`, here."""
        if not names:
            return {}
        with self._objects() as objects:
            return {name: found for name in names if (found := objects.find(name, kind))}

    def _cat(self, mode: str, blobs: Sequence[str]) -> bytes:
        if not blobs:
            return b""
        result = self._attempt("cat-file", mode, "--buffer", stdin="\n".join([*blobs, ""]).encode())
        if result.code or reports_error(result.stderr):
            raise self._failed("cat-file", result.complaint)
        return result.stdout

    def _read_batch(self, blobs: Sequence[str]) -> Iterator[tuple[str, bytes]]:
        printed, place = self._cat("--batch", blobs), 0
        for blob in blobs:
            start = printed.index(b"\n", place) + 1
            size = printed[place:start].split()[-1]
            if not size.isdigit():
                raise self._failed("cat-file", "an object is missing.")
            place = start + int(size) + 1
            yield blob, printed[start : place - 1]

    def _settings(self, pattern: str) -> list[tuple[str, str]]:
        rows = (self._answer("config", "-z", "--get-regexp", pattern) or "").split("\0")
        return [row.partition("\n")[::2] for row in rows if row]

    @contextmanager
    def _objects(self) -> Iterator["ObjectReader"]:
        """One `cat-file` serves the block, and ends with it."""
        from metadocs.base import processes
        from metadocs.base.git.objects import ObjectReader

        with ExitStack() as stack:

            def start(arguments: Sequence[str]) -> object:
                argv, env, seconds = stack.enter_context(self._launch(arguments))
                return stack.enter_context(processes.conversation(argv, env, seconds, check))

            def check(result: processes.Finished) -> None:
                if result.code or reports_error(result.stderr):
                    raise self._failed("cat-file", result.complaint)

            try:
                yield ObjectReader(start)
            except (KeyError, EOFError, BrokenPipeError):
                raise self._failed("cat-file", "an object is missing.") from None
