"""What the commits of a project changed, line by line."""

import os
import re
from typing import NamedTuple

from metadocs.base.git.runner import Runner, unquoted

# A larger file is generated or data, and git is told to take it for binary.
LARGEST_FILE = 512 << 10
_SETTINGS = ("-c", f"core.bigFileThreshold={LARGEST_FILE}", "-c", "core.quotePath=false")
# Whatever the person's settings say.
_PLAIN = (
    *("--no-color", "--no-show-signature", "--encoding=UTF-8", "--no-ext-diff", "--no-textconv"),
    *("--no-merges", "--root", "--find-renames", "--patch", "--unified=0", "--no-prefix"),
    *("--inter-hunk-context=0", "--submodule=short", "--no-notes"),
)
_HEADER = re.compile(r"(?m)^(rename from|rename to|deleted file|new file) (.*)$")


class Hunk(NamedTuple):
    # The line that git takes for the start of the function around it.
    within: str
    removed: str
    added: str


class FileDiff(NamedTuple):
    # None where the file was not there.
    before: str | None
    after: str | None
    hunks: list[Hunk]

    @property
    def path(self) -> str:
        return self.after or self.before or ""


class CommitDiff(NamedTuple):
    commit: str
    time: int
    subject: str
    files: list[FileDiff]


class CommitDiffs(Runner):
    def up_to(self, tip: str, since: float, after: str | None, limit: int) -> list[CommitDiff]:
        """Newest first, without merges, and without what the commit `after` has."""
        which = [f"--max-age={max(int(since), 0)}", f"--max-count={limit}", tip]
        if after:
            which.append(f"^{after}")
        done = self._attempt(*_SETTINGS, "log", *_PLAIN, "--format=%x01%H %ct %s", *which, "--")
        if done.code:
            raise self._failed("log", done.complaint)
        return list(map(_patch, f"\n{os.fsdecode(done.stdout)}".split("\n\x01")[1:]))

    def branches_outside(self, tip: str, limit: int) -> list[str]:
        """The commits of the local branches that were not merged into it, the newest first."""
        options = (f"--no-merged={tip}", "--sort=-committerdate", f"--count={limit}")
        return self._text("for-each-ref", "--format=%(objectname)", *options, "refs/heads").split()


def _patch(printed: str) -> CommitDiff:
    first, *files = printed.split("\ndiff --git ")
    commit, time, subject = first.partition("\n")[0].split(" ", 2)
    return CommitDiff(commit, int(time), subject, list(map(_file, files)))


def _file(printed: str) -> FileDiff:
    header, *hunks = printed.split("\n@@ ")
    said = dict(_HEADER.findall(header))
    # Unless it was renamed, the first line has the same path twice.
    twice = header.partition("\n")[0]
    before, after = (
        unquoted(said.get(key, twice[: len(twice) // 2])) for key in ("rename from", "rename to")
    )
    return FileDiff(
        None if "new file" in said else before,
        None if "deleted file" in said else after,
        list(map(_hunk, hunks)),
    )


def _hunk(printed: str) -> Hunk:
    first, *lines = printed.split("\n")
    removed, added = ("\n".join(one[1:] for one in lines if one[:1] == mark) for mark in "-+")
    return Hunk(first.partition("@@")[2].strip(), removed, added)
