"""Branches, and the lines that their commits change. It never fetches, even in a partial clone."""

import os
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from metadocs.base.git.log import Commit, Log
from metadocs.base.git.runner import OFFLINE, Runner, literally, reports_error, unquoted

# By path, a hash of each line that was added (positive) or removed (negative).
Patch = dict[str, set[int]]
# Stands among a patch's lines for the making of the file.
CREATED = 1 << 32

# Whatever the person's settings say.
_PATCH = (
    *("--patch", "--unified=0", "--no-color", "--no-renames", "--no-ext-diff", "--no-textconv"),
    *("--no-prefix", "--no-relative", "--full-index", "--submodule=short"),
)
_WORD = re.compile(rb"[\w\x80-\xff]")


class Ref(NamedTuple):
    commit: str
    time: int
    # The ref that it stands for, if it is symbolic.
    target: str
    # Where it is checked out, if it is.
    work_tree: str


class Branches(Log):
    @classmethod
    def of(cls, repository: Runner) -> "Branches":
        return cls(repository.root, repository._deadline)

    def refs(self) -> dict[str, Ref]:
        """Local and remote branches, by their full names."""
        shown = "%(refname)%00%(objectname)%00%(committerdate:unix)%00%(symref)%00%(worktreepath)"
        printed = self._text("for-each-ref", f"--format={shown}", "refs/heads", "refs/remotes")
        rows = (line.split("\0") for line in printed.split("\n") if line.count("\0") == 4)
        return {name: Ref(key, int(time or 0), *rest) for name, key, time, *rest in rows}

    def reachable(self, tips: Iterable[str], without: Iterable[str] = ()) -> list[Commit]:
        """Without their changes. A child comes before its parents."""
        return self._commits([*tips, *(f"^{one}" for one in without)], "--topo-order")

    def changing_since(self, tips: Iterable[str], moment: int) -> list[Commit]:
        return self._commits(tips, "--raw", f"--max-age={max(moment, 0)}")

    def full_ids(self, short_ids: Collection[str]) -> list[str]:
        """Of those that name one commit here, even one that no ref leads to."""
        asked = "".join(f"{one}\n" for one in short_ids).encode()
        done = self._attempt("cat-file", "--batch-check", stdin=asked)
        if done.code or reports_error(done.stderr):
            raise self._failed("cat-file", done.complaint)
        return re.findall(r"(?m)^(\w+) commit ", done.text)

    def paths_in(self, commit: str) -> list[str]:
        return self._rows("ls-tree", "-r", "--name-only", commit)

    def is_ignored(self, path: str) -> bool:
        done = self._attempt("check-ignore", "--quiet", "--", f"./{path}")
        # It refuses a path in a submodule or beyond a link, which no commit here can hold either.
        return done.code != 1

    def patches(
        self, tips: Iterable[str], without: Iterable[str], paths: Collection[str] = ()
    ) -> dict[str, Patch]:
        """By commit, without merges."""
        wanted = literally([path for path in paths if "\n" not in path])
        asked = "\n".join([*tips, *(f"^{one}" for one in without), "--", *wanted, ""])
        options = ("--no-merges", "--full-history", "--no-show-signature", "--no-follow", "--root")
        printed = self._raw(
            "log", *_PATCH, *options, "--format=%x01%H", "--stdin", stdin=os.fsencode(asked)
        )
        parts = re.split(rb"(?m)^\x01(\w+)$", printed)[1:]
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return {key.decode(): _patch(text) for key, text in pairs}

    def net_patch(self, base: str, head: str) -> Patch:
        return _patch(self._raw("diff-tree", "-r", *_PATCH, base, head))

    def uncommitted_patch(self, work_tree: str) -> Patch:
        """Of a file that git does not track, only that it was made."""
        there = Branches(Path(work_tree), self._deadline)
        new = there._rows("ls-files", "--others", "--exclude-standard")
        changed = _patch(there._raw("diff-index", *_PATCH, "HEAD", "--"))
        return {path: {CREATED} for path in new} | changed

    def words_only_in(
        self, place: str, tip: str, paths: Sequence[str], words: set[str]
    ) -> set[str]:
        """Those that the files have in a commit, or in a work tree's folder, but not at the tip."""
        if os.path.isabs(place):
            found = Branches(Path(place), self._deadline).words_in("--untracked", words, paths)
        else:
            found = self.words_in(place, words, paths)
        return found and found - self.words_in(tip, found, paths)

    @contextmanager
    def _launch(self, words: Sequence[str]) -> Iterator[tuple[list[str], dict[str, str], float]]:
        with super()._launch(words) as (argv, env, seconds):
            yield argv, env | OFFLINE, seconds


def _patch(printed: bytes) -> Patch:
    patch: Patch = {}
    for part in re.split(rb"(?m)^diff --git ", printed)[1:]:
        header, _, hunks = part.partition(b"\n@@")
        lines = {CREATED} if b"\nnew file mode" in header else set()
        for line in hunks.split(b"\n"):
            # Spacing, and lines of only brackets, say nothing of whose change it is.
            if line.startswith((b"+", b"-")) and _WORD.search(line):
                number = zlib.crc32(b"".join(line[1:].split()))
                lines.add(number if line.startswith(b"+") else -number)
        # A binary file is known by its new blob, and a mere change of mode by that mode.
        if not lines:
            lines.add(zlib.crc32(header))
        # The first line has the same path twice.
        twice = header.partition(b"\n")[0]
        patch[unquoted(os.fsdecode(twice[: len(twice) // 2]))] = lines
    return patch
