"""Entries and tokens per local day, as bars."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from metadocs.base.database import Database
from metadocs.index.queries import tokens_by_day
from metadocs.store.timeline import Step

DAYS = 30


@dataclass(frozen=True)
class Bar:
    day: str
    count: int
    # In hundredths of the chart's height.
    height: int


def entries_per_day(steps: Iterable[Step]) -> list[Bar]:
    earliest, now = start(), time.time()
    # An entry that is shared is added again, to the team's repo. Only the first time counts.
    first: dict[str, float] = {}
    for step in steps:
        if step.operation == "add" and step.entry_id:
            first[step.entry_id] = min(step.time, first.get(step.entry_id, step.time))
    added = (moment for moment in first.values() if earliest <= moment <= now)
    return _bars(Counter(date.fromtimestamp(moment).isoformat() for moment in added))


def tokens_per_day(db: Database) -> list[Bar]:
    return _bars(tokens_by_day(db, start()))


def _days() -> list[date]:
    return [date.today() - timedelta(ago) for ago in reversed(range(DAYS))]


def start() -> float:
    return datetime.combine(_days()[0], datetime.min.time()).timestamp()


def _bars(by_day: Mapping[str, int]) -> list[Bar]:
    counts = {day: by_day.get(day.isoformat(), 0) for day in _days()}
    most = max(*counts.values(), 1)
    return [
        Bar(f"{day.day} {day:%b}", count, max(round(100 * count / most), 6 if count else 3))
        for day, count in counts.items()
    ]
