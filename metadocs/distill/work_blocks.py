"""The work of each exchange as the model sees it: a few lines, and fewer when room is short."""

from collections.abc import Sequence
from typing import NamedTuple

from metadocs.base.text import shorten
from metadocs.base.work import Work
from metadocs.distill.dialogue import Turn

_MARKER_CHARS = 28


class _Detail(NamedTuple):
    files: int
    commits: int
    failures: int
    error_lines: int
    line_chars: int


# Errors go last, since only they cannot be had from the talk or from git.
_DETAILS = (
    _Detail(files=10, commits=6, failures=5, error_lines=3, line_chars=200),
    _Detail(files=5, commits=4, failures=3, error_lines=2, line_chars=160),
    _Detail(files=3, commits=2, failures=2, error_lines=1, line_chars=140),
    _Detail(files=0, commits=2, failures=1, error_lines=1, line_chars=120),
)


def work_blocks(sessions: Sequence[Sequence[Turn]], room: int) -> dict[int, str]:
    """By the number of the turn that each follows. Together they fit in `room` characters."""
    for detail in _DETAILS:
        blocks = {number: text for turns in sessions for number, text in _blocks(turns, detail)}
        if sum(len(text) + _MARKER_CHARS for text in blocks.values()) <= room:
            return blocks
    kept = {}
    for number, text in sorted(blocks.items(), key=lambda one: "failed: " not in one[1]):
        if (room := room - len(text) - _MARKER_CHARS) >= 0:
            kept[number] = text
    return kept


def work_text(work: Work) -> str:
    """All that is known of it, shown or not."""
    failures = (text for one in work.failures for text in (one.command, *one.errors))
    commits = (text for one in work.commits for text in one)
    return "\n".join([work.branch, *work.files, *commits, *failures, *work.now_passing])


def _blocks(turns: Sequence[Turn], detail: _Detail) -> list[tuple[int, str]]:
    found = []
    # What the session's earlier blocks have said.
    branch, listed = "", set[str]()
    for turn in turns:
        if not (turn.is_new and turn.work and (lines := _lines(turn.work, detail, listed))):
            continue
        if turn.work.branch not in ("", branch):
            branch = turn.work.branch
            lines.insert(0, f"branch: {branch}")
        found.append((turn.number, "\n".join(shorten(one, 4 * detail.line_chars) for one in lines)))
    return found


def _lines(work: Work, detail: _Detail, listed: set[str]) -> list[str]:
    lines = []
    if files := work.files[: detail.files]:
        names = [path.rpartition("/")[2] if path in listed else path for path in files]
        more = len(work.files) - len(files)
        lines.append(f"edited: {', '.join(names)}" + (f" and {more} more" if more else ""))
        listed.update(files)
    # A failure that stayed is likelier to be a story than a slip that was mended at once.
    for failure in sorted(work.failures, key=lambda one: one.passed)[: detail.failures]:
        outcome = " (then passed)" if failure.passed else ""
        lines.append(f"failed: {shorten(failure.command, detail.line_chars // 2)}{outcome}")
        errors = failure.errors[: detail.error_lines]
        lines += (f"  {shorten(error, detail.line_chars)}" for error in errors)
    for command in work.now_passing[: detail.failures]:
        lines.append(f"now passes: {shorten(command, detail.line_chars // 2)}")
    for subject in list(dict.fromkeys(one.subject for one in work.commits))[: detail.commits]:
        lines.append(f"committed: {shorten(subject, detail.line_chars)}")
    return lines
