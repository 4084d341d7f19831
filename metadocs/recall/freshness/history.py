"""Reading a checkout's history for freshness. Nothing that an entry says reaches a command line."""

import os
import re
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from metadocs.base import processes
from metadocs.recall.checkouts import MAIN_BRANCHES

_LARGEST_BLOB = 1 << 20
_MOST_OUTPUT = 256 << 20
# A partial clone must not go to the network, and a signature must not start gpg.
_GIT = ("git", "-c", "protocol.allow=never", "-c", "log.showSignature=false")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
_MESSAGES = ("log", "-z", "--encoding=UTF-8", "--format=%H %at %B", "--ignore-missing")


class NoAnswer(Exception):
    pass


class FileVersion(NamedTuple):
    # By its author's clock, which a rebase keeps.
    time: int
    # None where the file was added, or deleted.
    before: str | None
    after: str | None


class CodeCommit(NamedTuple):
    id: str
    time: int
    message: str


class CheckoutHistory:
    def __init__(self, top: str, deadline: float) -> None:
        self._top = top
        self._deadline = deadline

    def files(self) -> dict[str, str]:
        """HEAD's blobs, by path."""
        rows = (row.partition("\t") for row in self._text("ls-tree", "-rz", "HEAD").split("\0"))
        return {path: about.rpartition(" ")[2] for about, _, path in rows if path}

    def changes(self, since: float, *only: str) -> dict[str, list[FileVersion]]:
        """By path, oldest first."""
        options = ("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--format=%at")
        fields = iter(self._text("log", *options, *only, _since(since), "HEAD", "--").split("\0"))
        found: dict[str, list[FileVersion]] = {}
        when = 0
        for field in map(str.strip, fields):
            if field.startswith(":"):
                before, after = (one if one.strip("0") else None for one in field.split()[2:4])
                found.setdefault(next(fields), []).append(FileVersion(when, before, after))
            elif field.isdigit():
                when = int(field)
        for changes in found.values():
            # Reversed first, so that those of one second are in order too.
            changes.reverse()
            changes.sort(key=lambda change: change.time)
        return found

    def deleted_by_merges(self, since: float) -> dict[str, int]:
        """By path, when a merge last took it out of HEAD's own line of commits."""
        merges = ("--merges", "--first-parent", "-m", "--diff-filter=D")
        return {path: changes[-1].time for path, changes in self.changes(since, *merges).items()}

    def lines(self, blobs: Collection[str]) -> dict[str, list[bytes]]:
        """Of those that are text and not too large."""
        small = [
            blob
            for blob, about in self._objects(blobs).items()
            if about[1] == "blob" and int(about[2]) <= _LARGEST_BLOB
        ]
        output = self._run("cat-file", "--batch", lines=small) if small else b""
        found, position = {}, 0
        for blob in small:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start].split()[2])
            if b"\0" not in output[start:end]:
                found[blob] = output[start:end].splitlines()
            position = end + 1
        return found

    def commits_named(self, names: Collection[str]) -> dict[str, str]:
        """The full id of each that is a commit here."""
        objects = self._objects([name for name in names if re.fullmatch("[0-9a-f]{7,64}", name)])
        return {name: about[0] for name, about in objects.items() if about[1] == "commit"}

    def outside(self, commits: Collection[str]) -> dict[str, CodeCommit]:
        """Those that neither HEAD nor a main branch leads to."""
        tips = (f"^{tip}" for tip in ("HEAD", *MAIN_BRANCHES))
        listed = _commits(self._text(*_MESSAGES, "--stdin", *tips, "--", lines=commits))
        return {commit.id: commit for commit in listed if commit.id in commits}

    def landed(self, since: float) -> list[CodeCommit]:
        return _commits(self._text(*_MESSAGES, _since(since), "HEAD", *MAIN_BRANCHES, "--"))

    def _objects(self, names: Collection[str]) -> dict[str, list[str]]:
        """Id, type and size of those that exist."""
        rows = self._text("cat-file", "--batch-check", lines=names).splitlines() if names else []
        found = zip(names, map(str.split, rows), strict=False)
        return {name: about for name, about in found if len(about) == 3}

    def _text(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        return os.fsdecode(self._run(*arguments, lines=lines))

    def _run(self, *arguments: str, lines: Iterable[str] = ()) -> bytes:
        # Started from a git hook, we inherit the GIT_DIR of some other repository.
        kept = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_"))
        }
        try:
            finished = processes.run(
                [*_GIT, "-C", self._top, *arguments],
                timeout=self._deadline - time.monotonic(),
                stdin="".join(f"{line}\n" for line in lines).encode(),
                env=kept | _ENVIRONMENT,
                max_output=_MOST_OUTPUT,
            )
        except (processes.TimedOut, processes.TooMuchOutput):
            raise NoAnswer("git took too long") from None
        except OSError:
            raise NoAnswer("git could not be started") from None
        if finished.code:
            raise NoAnswer(f"`git {arguments[0]}` failed in the checkout")
        return finished.stdout


def _since(moment: float) -> str:
    return f"--max-age={max(int(moment), 0)}"


def _commits(output: str) -> list[CodeCommit]:
    rows = (re.fullmatch(r"(?s)(\w+) ([0-9]+) (.*)", row) for row in output.split("\0"))
    return [CodeCommit(row[1], int(row[2]), row[3]) for row in rows if row]
