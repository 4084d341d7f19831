"""What is distilled first: the last two weeks, in order, and then the past."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from metadocs.base import clock
from metadocs.distill.batches import TextOf, plan
from metadocs.index.backlog import Batch, Piece, ProjectHistory

RECENT_DAYS = 14
# Dialogue is best read in order, so the latest goes ahead only if it would wait longer than this.
_MOST_CALLS_IN_ORDER = 6
_CALLS_AHEAD = 2
_DAY_SECONDS = 86_400

# Each project's batches, in order.
Stage = list[list[Batch]]


class Stages(NamedTuple):
    """All of the first is done before any of the second."""

    recent: Stage
    past: Stage

    @property
    def batches(self) -> list[Batch]:
        return [batch for stage in self for planned in stage for batch in planned]

    def keeping(self, wanted: Callable[[Batch], bool]) -> "Stages":
        kept = ([list(filter(wanted, planned)) for planned in stage] for stage in self)
        return Stages(*(list(filter(None, stage)) for stage in kept))


def in_stages(
    pending: Iterable[Piece],
    limit: int,
    text_of: TextOf,
    histories: Callable[[], Mapping[str, ProjectHistory]],
) -> Stages:
    """The weeks count back from a project's latest turn, so they stay put from run to run."""
    planned = plan(pending, limit, text_of)
    if sum(map(len, planned)) <= 1:
        return Stages(planned, [])
    history = defaultdict(ProjectHistory, histories())
    last_days = {one[0].project: _day(history[one[0].project].latest) for one in planned}
    last_of_all = _day(max(one.latest for one in history.values()))
    is_first_day = not any(one.is_begun for one in history.values())
    if is_first_day and sum(map(len, planned)) > _MOST_CALLS_IN_ORDER:
        planned.sort(key=lambda one: -history[one[0].project].latest)
    stages = Stages([], [])
    for batches in planned:
        project = batches[0].project
        ends = _session_ends(batches)
        first_day = last_days[project] - RECENT_DAYS
        reaching = {session for session, end in ends.items() if _day(end) > first_day}
        recent, past = _ahead_of_the_rest(batches, reaching, limit, text_of)
        if len(recent) > _MOST_CALLS_IN_ORDER and not history[project].is_begun:
            latest, rest = _ahead_of_the_rest(recent, _latest(recent, limit), limit, text_of)
            recent = latest + rest
        if last_days[project] <= last_of_all - RECENT_DAYS:
            recent, past = [], recent + past
        for stage, part in zip(stages, (recent, past), strict=True):
            stage += [part] if part else []
    return stages


def _ahead_of_the_rest(
    batches: list[Batch], sessions: set[int], limit: int, text_of: TextOf
) -> tuple[list[Batch], list[Batch]]:
    """Those sessions, and the others. What fits in one call stays together."""
    pieces = [piece for batch in batches for piece in batch.pieces]
    chosen = [piece for piece in pieces if piece.session in sessions]
    others = [piece for piece in pieces if piece.session not in sessions]
    if not chosen:
        return [], batches
    if not others or len(batches) == 1:
        return batches, []
    [first], [second] = plan(chosen, limit, text_of), plan(others, limit, text_of)
    is_ahead = any(batch.is_ahead for batch in batches)
    return (
        [replace(batch, is_ahead=True) for batch in first],
        [replace(batch, is_ahead=is_ahead) for batch in second],
    )


def _latest(batches: list[Batch], limit: int) -> set[int]:
    """The session that ended last, and as many more of its day as the calls ahead can hold."""
    ends, chars = _session_ends(batches), defaultdict[int, int](int)
    for piece in (piece for batch in batches for piece in batch.pieces):
        chars[piece.session] += piece.chars
    last, *others = sorted(ends, key=ends.__getitem__, reverse=True)
    chosen, room = {last}, _CALLS_AHEAD * limit - chars[last]
    for session in others:
        room -= chars[session]
        if room < 0 or _day(ends[session]) < _day(ends[last]):
            break
        chosen.add(session)
    return chosen


def _session_ends(batches: list[Batch]) -> dict[int, float]:
    ends: dict[int, float] = defaultdict(float)
    now = clock.latest()
    for piece in (piece for batch in batches for piece in batch.pieces):
        ends[piece.session] = max(ends[piece.session], min(piece.time, now))
    return ends


def _day(time: float) -> int:
    return int(time // _DAY_SECONDS)
