"""When a scheduled run is due. One rule serves all three schedulers."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from metadocs.index.ledger import RunRecord, believable

OVERDUE_HOURS = 30
# A run cut off by a shutdown is tried again, but one that keeps dying must not spend all day.
_INTERRUPTIONS = 2


def last_slot(daily_at: str, now: datetime) -> datetime:
    """Times here are local and naive, so that a slot keeps its hour when the clocks change."""
    slot = datetime.combine(now.date(), time.fromisoformat(daily_at))
    return slot if slot <= now else slot - timedelta(days=1)


def is_due(
    daily_at: str, runs: Sequence[RunRecord], now: datetime, resumes_at: float | None = None
) -> bool:
    """Once for each slot, however many were missed, and again when the quota is back.

    `runs` has the newest first. `resumes_at` is given while a limit of the quota is reached.
    """
    if not resumes_at and _waits_for_quota(runs, now):
        return True
    tries = _tries(daily_at, runs, now)
    if not tries:
        return True
    if tries[0].finished is None:
        return sum(run.finished is None for run in tries) < _INTERRUPTIONS
    # A closed laptop wakes for some seconds at a time, often with no network yet.
    return _went_offline(tries[0])


def calls_spent(daily_at: str, runs: Sequence[RunRecord], now: datetime) -> int:
    """By this slot's earlier tries, which share one cap. A call that found no network is free."""
    tries = _tries(daily_at, runs, now)
    return sum(max(run.counts.get("calls", 0) - _went_offline(run), 0) for run in tries)


def next_run(
    daily_at: str, runs: Sequence[RunRecord], now: datetime, resumes_at: float | None = None
) -> datetime:
    if is_due(daily_at, runs, now, resumes_at):
        return now
    slot = last_slot(daily_at, now) + timedelta(days=1)
    if resumes_at and _waits_for_quota(runs, now):
        return min(slot, datetime.fromtimestamp(resumes_at))
    return slot


def is_overdue(enabled_at: float, runs: Sequence[RunRecord], now: datetime) -> bool:
    started = [run.started for run in believable(runs, now.timestamp()) if run.scheduled]
    latest = max([enabled_at if enabled_at <= now.timestamp() else 0, *started])
    return now.timestamp() - latest > OVERDUE_HOURS * 3600


def _tries(daily_at: str, runs: Sequence[RunRecord], now: datetime) -> list[RunRecord]:
    slot = last_slot(daily_at, now)
    runs = believable(runs, now.timestamp())
    return [run for run in runs if run.scheduled and slot <= datetime.fromtimestamp(run.started)]


def _waits_for_quota(runs: Sequence[RunRecord], now: datetime) -> bool:
    """A run that a hook started counts too. Any later scheduled run has taken over its work."""
    runs = believable(runs, now.timestamp())
    last = next((run for run in runs if run.scheduled or run.stopped_for_quota), None)
    return bool(last and last.stopped_for_quota)


def _went_offline(run: RunRecord) -> bool:
    return any(failure.code == "engine_offline" for failure in run.failures)
