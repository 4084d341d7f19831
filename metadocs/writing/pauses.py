"""What each pause covers on this machine, even if a clock was wrong when it began or ended.

The repo keeps the times as they were written. Beside it, this machine notes by when each had
truly happened, and which turns were said in between.
"""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from metadocs.base import clock, git
from metadocs.base.database import Database
from metadocs.base.files import try_lock
from metadocs.base.jsonfile import JsonFile
from metadocs.base.paths import Paths
from metadocs.config import Config
from metadocs.entries import layout
from metadocs.entries.records import Pause
from metadocs.index.turn_times import turn_times_from
from metadocs.store.repo import Repo

_DAY = 86_400
# A time must be later than its evidence by more than this to count as wrong.
_SLACK_SECONDS = 2
_COMMIT_SECONDS = 30
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class SeenPause:
    # As in the repo.
    start: float
    end: float | None
    # As they are believed.
    since: float
    until: float | None = None
    # Of the `pause` or `resume` that was last given, if that was on this machine.
    uptime: float | None = None
    # The times of turns that were dated past its start before it began.
    earlier: frozenset[float] = frozenset()
    # The times of turns that were said in it. They stay private whatever becomes of its ends.
    said: frozenset[float] = frozenset()

    def spans(self) -> Iterator[Pause]:
        yield Pause(self.since, self.until)
        for moment in sorted(self.said):
            if not self.since <= moment <= (self.until or moment):
                yield Pause(moment, moment)


@dataclass(frozen=True)
class SeenPauses:
    format: int = 1
    pauses: tuple[SeenPause, ...] = ()


class PauseWatch:
    def __init__(self, paths: Paths, config: Config, db: Database, home: Repo) -> None:
        self._file = _file(paths)
        self._config = config
        self._db = db
        self._home = home

    def spans(self, switched: Mapping[float, float] | None = None) -> list[Pause]:
        """What is private. `switched` has the uptime of a `pause` or `resume` here, by start."""
        switched = switched or {}
        if not self._home.pauses():
            return []
        with try_lock(self._file.path.with_suffix(".lock"), _LOCK_SECONDS):
            before = self._file.read() or SeenPauses()
            known = {one.start: one for one in before.pauses}
            seen = tuple(
                self._looked_at(one, known.get(one.start), switched.get(one.start))
                for one in self._home.pauses()
            )
            if seen != before.pauses:
                self._file.write(SeenPauses(pauses=seen))
        return [span for one in seen for span in one.spans()]

    def _looked_at(self, pause: Pause, seen: SeenPause | None, uptime: float | None) -> SeenPause:
        seen = seen or self._begun(pause, uptime if pause.end is None else None)
        if seen.end is None:
            seen = replace(seen, since=_no_later(seen.since, seen.uptime))
        if pause.end is None:
            return replace(seen, end=None, until=None)
        if pause.end != seen.end:
            seen = self._ended(seen, pause.end, uptime)
        return replace(seen, until=_no_later(seen.until or pause.end, seen.uptime))

    def _begun(self, pause: Pause, uptime: float | None) -> SeenPause:
        start = pause.start
        if uptime is not None:
            return SeenPause(start, None, start, uptime=uptime, earlier=self._times_from(start))
        if pause.end is not None and pause.end < start:
            # It began at some time after the commit before it.
            before = (one for one in self._commits_around(start)[1] if one <= pause.end)
            return SeenPause(start, None, next(before, pause.end - _DAY))
        # While it lasts, it holds from when this machine heard of it.
        return SeenPause(start, None, start if pause.end else min(start, self._arrived()))

    def _ended(self, seen: SeenPause, end: float, uptime: float | None) -> SeenPause:
        if uptime is not None:
            times = self._times_from(seen.since) - seen.earlier
            said = frozenset(one for one in times if one <= end or one >= seen.start)
            return replace(seen, end=end, until=end, uptime=uptime, said=said)
        until = self._over_by(seen, end)
        if until != end or end < seen.start:
            # Only the clock that misdated the pause can have dated these.
            times = self._times_from(seen.start) - seen.earlier
            ahead = {one for one in times if clock.is_ahead(one) and not seen.start <= end < one}
            seen = replace(seen, said=seen.said | ahead)
        return replace(seen, end=end, until=until, uptime=None)

    def _over_by(self, seen: SeenPause, end: float) -> float:
        """For a `resume` on another machine, or by the first release."""
        signs = [time.time(), self._arrived()]
        if clock.is_ahead(end):
            signs += self._commits_around(end)[0]
        possible = [one for one in signs if one >= seen.since]
        # An end before the start is from a slow clock.
        return min(possible + [end] * (end >= seen.since), default=end)

    def _arrived(self) -> float:
        """By when the repo's record was on this machine."""
        return min((self._home.root / layout.PAUSES).stat().st_mtime, time.time())

    def _commits_around(self, moment: float) -> tuple[list[float], list[float]]:
        """The times of the commits after the one that was made then, and of those before it."""
        times = [float(one.time) for one in git.Repository(self._home.root).log.since(0)]
        near = [at for at, one in enumerate(times) if abs(one - moment) < _COMMIT_SECONDS]
        return (times[: near[0]], times[near[-1] + 1 :]) if near else ([], [])

    def _times_from(self, start: float) -> frozenset[float]:
        return frozenset(turn_times_from(self._db, self._config, start))


def private_spans(paths: Paths, home: Repo) -> list[Pause]:
    """For what is not a turn. A time that is ahead stays private if the repo's pause covers it."""
    known = {(one.start, one.end): one for one in (_file(paths).read() or SeenPauses()).pauses}
    spans = []
    for pause in home.pauses():
        seen = known.get((pause.start, pause.end))
        spans.append(Pause(seen.since, seen.until) if seen else pause)
        spans.append(replace(pause, start=max(pause.start, time.time())))
    return spans


def forget_uptimes(paths: Paths) -> None:
    """Set beside another machine's uptime, they would move a pause off what was said in it."""
    if seen := _file(paths).read():
        pauses = tuple(replace(one, uptime=None) for one in seen.pauses)
        _file(paths).write(replace(seen, pauses=pauses))


def _no_later(moment: float, uptime: float | None) -> float:
    latest = moment if uptime is None else clock.time_of_uptime(uptime)
    return latest if latest < moment - _SLACK_SECONDS else moment


def _file(paths: Paths) -> JsonFile[SeenPauses]:
    remedy = "Delete it. Pauses then go by the times in the memory repo."
    return JsonFile(paths.data_dir / "pauses.json", SeenPauses, "pauses", remedy)
