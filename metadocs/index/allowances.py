"""What an engine last said of the subscription. It is among the index's facts."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from metadocs.base import clock, jsonfile
from metadocs.base.database import Database
from metadocs.base.usage import Allowance


@dataclass(frozen=True)
class _Stored:
    allowances: tuple[Allowance, ...] = ()
    at: float = 0


def current(db: Database, engine: str) -> tuple[Allowance, ...]:
    """Less those that have been reset since."""
    now = time.time()
    return tuple(one for one in _load(db, engine).allowances if now < one.resets_at)


def store(db: Database, engine: str, reported: Sequence[Allowance]) -> None:
    """A call that reports none shows that no subscription pays any more."""
    before = _load(db, engine)
    if not (reported or before.allowances):
        return
    earlier = {one.name: one for one in before.allowances}
    kept = []
    for one in reported:
        # Of calls that ran side by side, the last to end need not know the most.
        rival = earlier.get(one.name, one) if one.asked_at < before.at else one
        kept.append(max(one, rival, key=lambda it: (it.resets_at > time.time(), it.percent_used)))
    stored = jsonfile.encode(_Stored(tuple(kept), time.time())).decode()
    db.execute("REPLACE INTO facts VALUES (?, ?)", [_fact(engine), stored])


def _load(db: Database, engine: str) -> _Stored:
    text = db.value("SELECT value FROM facts WHERE name = ?", [_fact(engine)])
    stored = jsonfile.decode(text.encode(), _Stored) if text else _Stored()
    return _Stored() if clock.is_ahead(stored.at) else stored


def _fact(engine: str) -> str:
    return f"allowances: {engine}"
