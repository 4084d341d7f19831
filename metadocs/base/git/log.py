"""History. A question costs one process, however many commits answer it."""

import glob
import os
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from metadocs.base.git.on_disk import MAIN_BRANCHES
from metadocs.base.git.runner import Runner, literally, reports_error

SUBMODULE = "160000"
# Whatever the person's settings say. A signature would start gpg.
_PLAIN = ("--no-color", "--no-renames", "--no-show-signature", "--encoding=UTF-8", "--root")
_LISTING = ("-z", "-E", "--no-abbrev", "--format=%H %ct %at %P%x00%an%x00%ae%x00%B")
# A commit's author follows only its first line.
_BLAMED_LINE = (
    r"(?m)^([0-9a-f]{40,64}) \d+ \d+(?: \d+)?$"
    r"(?:\nauthor (.*)\nauthor-mail <(.*)>\nauthor-time (\d+)$)?"
)


class BlobChange(NamedTuple):
    """A file's blob before and after. None where the file was not there."""

    path: str
    before: str | None
    after: str | None
    # From a file to a link, or the reverse.
    is_retyped: bool


class Commit(NamedTuple):
    id: str
    time: int
    # By its author's clock, which a rebase keeps.
    authored: int
    parents: list[str]
    author: str
    email: str
    message: str
    changes: list[BlobChange]


class Log(Runner):
    """Newest first. A `pattern` is an extended regular expression for a line of the message.

    With `lax`, a ref that does not exist is passed over.
    """

    def since(self, moment: float) -> list[Commit]:
        """Merges have no changes. No commit comes before its children."""
        return self._commits(["HEAD"], "--raw", "--date-order", _since(moment))

    def deleting_merges(self, moment: float) -> list[Commit]:
        """On HEAD's own line of commits, with only their deletions."""
        only = ("--merges", "--first-parent", "-m", "--diff-filter=D")
        return self._commits(["HEAD"], "--raw", *only, _since(moment))

    def saying(self, pattern: str, tip: str = "HEAD", limit: int = -1) -> list[Commit]:
        """Without their changes."""
        return self._commits([tip], f"--grep={pattern}", f"--max-count={limit}")

    def changes_saying(self, pattern: str) -> list[BlobChange]:
        commits = self._commits(["HEAD"], "--raw", f"--grep={pattern}")
        return [change for one in commits for change in one.changes]

    def not_saying(self, pattern: str, after: str) -> list[Commit]:
        """A merge is listed once for each parent, with its changes from that one."""
        options = ("--raw", "-m", "--topo-order", "--invert-grep", f"--grep={pattern}")
        return self._commits(["HEAD", f"^{after}"], *options)

    def touching(self, paths: Sequence[str], tip: str, pattern: str, limit: int) -> list[Commit]:
        """Without merges, and with their changes to all files."""
        options = ("--raw", "--full-diff", "--no-merges", f"--grep={pattern}", f"-{limit}")
        return self._commits([tip], *options, "--", *literally(paths))

    def changes_to(
        self, path: str, pattern: str = "", limit: int = -1, in_any_folder: bool = False
    ) -> list[BlobChange]:
        """On every side of a merge. Without a pattern, also those that merges made."""
        which = [f"--grep={pattern}"] if pattern else ["-m", "--date-order"]
        where = literally([path])
        if in_any_folder:
            where.append(f":(glob)*/{glob.escape(path.rpartition('/')[2])}")
        options = ("--raw", "--full-history", f"--max-count={limit}", *which, "--", *where)
        return [change for one in self._commits(["HEAD"], *options) for change in one.changes]

    def last_change(self, path: str, tip: str, pattern: str) -> str:
        """The id of the commit, which may be a merge. Empty if there is none."""
        found = self._commits([tip], f"--grep={pattern}", "-1", "--", *literally([path]))
        return found[0].id if found else ""

    def changes_from(self, commit: str) -> list[BlobChange]:
        """To HEAD, whether or not it follows that commit."""
        rows = self._rows("diff-tree", "-r", commit, "HEAD")
        return list(map(_change, rows[::2], rows[1::2]))

    def landed(self, moment: float) -> list[Commit]:
        """On HEAD or a main branch, without their changes."""
        return self._commits(["HEAD", *MAIN_BRANCHES], _since(moment), lax=True)

    def not_landed(self, commits: Collection[str]) -> list[Commit]:
        tips = [*commits, *(f"^{tip}" for tip in ("HEAD", *MAIN_BRANCHES))]
        return [one for one in self._commits(tips, lax=True) if one.id in commits]

    def ids(self, tip: str, after: str = "") -> list[str]:
        """No commit comes before its children. `after` need not exist."""
        span = [tip, *([f"^{after}"] if after else [])]
        return self._text("rev-list", "--topo-order", "--ignore-missing", *span, "--").split()

    def not_in_head(self, commits: Collection[str]) -> set[str]:
        listed = "".join(f"{tip}\n" for tip in (*commits, "^HEAD")).encode()
        return set(self._text("rev-list", "--stdin", stdin=listed).split()).intersection(commits)

    def unpushed(self, tip: str, remote: str) -> list[Commit]:
        """With the files that each adds or changes. Of a merge, those that no parent had so."""
        return self._commits([tip], "--raw", "-c", "--diff-filter=d", *_not_on(remote))

    def unpushed_texts(self, tip: str, remote: str) -> list[tuple[str, str]]:
        """Each commit's short id, and its message with the lines that it adds."""
        patches = ("--cc", "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv")
        printed = self._text("log", *_PLAIN, *patches, "--format=%x01%h%n%B", tip, *_not_on(remote))
        texts = []
        for shown in re.split(r"(?m)^\x01(?=[0-9a-f]+$)", printed)[1:]:
            message, _, patch = shown.partition("\ndiff --")
            # Of a merge, only the lines that neither parent had.
            mark = "++" if patch.startswith("cc") else "+"
            added = (line[len(mark) :] for line in patch.split("\n") if line.startswith(mark))
            texts.append((message.split()[0], "\n".join([message, *added])))
        return texts

    def paths_changed_beyond(self, tips: Sequence[str], most_commits: int) -> list[str]:
        """By the commits that HEAD has and these do not. A renamed file has both of its names."""
        paths = self._rows(
            *("log", "--format=", "--name-only", "--no-renames", "--no-merges"),
            *("--no-show-signature", f"--max-count={most_commits}", "--ignore-missing"),
            *("HEAD", "--not", *tips, "--"),
        )
        return list(dict.fromkeys(paths))

    def words_in(self, commit: str, words: Collection[str], paths: Sequence[str] = ()) -> set[str]:
        """Those of these words that the commit's text files have, as whole words."""
        if not words:
            return set()
        plain = ("-I", "-h", "-o", "-w", "-F", "--no-color", "--no-line-number", "--no-column")
        search = ("grep", *plain, "-f", "-", commit, "--", *literally(paths))
        printed = self._searched(*search, stdin=os.fsencode("\n".join(words)))
        return set(printed.split("\n")).intersection(words)

    def is_shallow(self) -> bool:
        return self._text("rev-parse", "--is-shallow-repository") == "true"

    def subjects(self) -> str:
        return self._text("log", *_PLAIN, "--format=%h %s")

    def moves(self, ref: str = "HEAD", lax: bool = False) -> list[tuple[str, int, str]]:
        """Where a ref has been: the commit, when it got there, and by which command."""
        shown = ("--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs")
        printed = self._text("log", *shown, *["--ignore-missing"] * lax, ref, "--")
        found = re.findall(r"(?m)^(\w+) \S+@\{(\d+)\} (.*)$", printed)
        return [(commit, int(moment), command) for commit, moment, command in found]

    def former_names(self, branch: str) -> list[str]:
        printed = self._text("reflog", "--format=%gs", f"refs/heads/{branch}", "--")
        return re.findall(r"(?mi)^branch: renamed refs/heads/(\S+) to ", printed)

    def blame(self, path: str) -> list[tuple[str, str, int]]:
        """The name, address and time of each line's author. Nothing for a file not in HEAD."""
        if not self._rows("ls-tree", "HEAD", "--", *literally([path])):
            return []
        # With --line-porcelain, git would read a commit's whole message again for each line.
        done = self._attempt("blame", "--porcelain", "-w", "--no-ignore-revs-file", "--", path)
        # Past a commit that it cannot read, it blames the next one and exits with 0.
        if done.code or reports_error(done.stderr):
            raise self._failed("blame", done.complaint)
        lines = re.findall(_BLAMED_LINE, done.text)
        authors = {key: (name, email, int(moment)) for key, name, email, moment in lines if moment}
        return [authors[key] for key, *_ in lines]

    def _commits(self, tips: Iterable[str], *options: str, lax: bool = False) -> list[Commit]:
        listed = "".join(f"{tip}\n" for tip in tips).encode()
        source = ["--ignore-missing", "--stdin"] if lax else ["--stdin"]
        printed = self._text("log", *_PLAIN, *_LISTING, *source, *options, stdin=listed)
        fields, commits = iter(printed.split("\0")), list[Commit]()
        for field in filter(None, map(str.strip, fields)):
            if field.startswith(":"):
                commits[-1].changes.append(_change(field, next(fields)))
            else:
                key, time, authored, *parents = field.split()
                said = next(fields), next(fields), next(fields)
                commits.append(Commit(key, int(time), int(authored), parents, *said, []))
        return commits


def _change(row: str, path: str) -> BlobChange:
    """A row has each side's mode, then each side's id, then a letter."""
    *sides, letter = row.lstrip(":").split()
    blobs = [
        None if mode in ("000000", SUBMODULE) else key
        for mode, key in zip(sides, sides[len(sides) // 2 :], strict=False)
    ]
    return BlobChange(path, blobs[0], blobs[-1], letter == "T")


def _since(moment: float) -> str:
    return f"--max-age={max(int(moment), 0)}"


def _not_on(remote: str) -> tuple[str, ...]:
    return "--not", f"--remotes={remote}", "--"
