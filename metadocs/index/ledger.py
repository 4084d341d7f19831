"""The record of runs and of what their calls cost."""

import json
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.base.errors import Problem, decode_problems, encode_problems
from metadocs.base.usage import Usage
from metadocs.index import allowances

_RUNS_KEPT = 1000
# Among the counts of a run that left work for after a reset.
STOPPED_FOR_QUOTA = "stopped_for_quota"


@dataclass(frozen=True)
class RunRecord:
    started: float
    finished: float | None
    scheduled: bool
    counts: dict[str, int]
    failures: list[Problem]
    warnings: Sequence[Problem] = ()

    @property
    def ok(self) -> bool:
        return self.finished is not None and not self.failures

    @property
    def stopped_for_quota(self) -> bool:
        return bool(self.counts.get(STOPPED_FOR_QUOTA))


def start_run(db: Database, scheduled: bool) -> int:
    key = db.insert("INSERT INTO runs (started, scheduled) VALUES (?, ?)", [time.time(), scheduled])
    db.execute("DELETE FROM runs WHERE key <= ?", [key - _RUNS_KEPT])
    return key


def forget_run(db: Database, key: int) -> None:
    db.execute("DELETE FROM runs WHERE key = ?", [key])


def finish_run(
    db: Database,
    key: int,
    counts: Mapping[str, int],
    failures: Sequence[Problem],
    warnings: Sequence[Problem],
) -> None:
    outcome = [json.dumps(counts), encode_problems(failures), encode_problems(warnings)]
    db.execute(
        "UPDATE runs SET finished = ?, counts = ?, failures = ?, warnings = ? WHERE key = ?",
        [time.time(), *outcome, key],
    )


def recent_runs(db: Database) -> list[RunRecord]:
    """Newest first."""
    return [
        RunRecord(
            row["started"],
            row["finished"],
            bool(row["scheduled"]),
            json.loads(row["counts"]),
            decode_problems(row["failures"]),
            decode_problems(row["warnings"]),
        )
        for row in db.rows("SELECT * FROM runs ORDER BY key DESC")
    ]


def record_call(db: Database, engine: str, usage: Usage) -> None:
    spent = [usage.input_tokens, usage.output_tokens, usage.cost_usd, usage.estimated]
    db.execute("INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?)", [time.time(), engine, *spent])
    # A call that counted no tokens never reached the account.
    if usage.allowances or usage.input_tokens:
        allowances.store(db, engine, usage.allowances)


def believable(runs: Sequence[RunRecord], now: float) -> list[RunRecord]:
    """Less those dated after the present, or after a run that followed them. Newest first."""
    kept = []
    for run in runs:
        if run.started <= now:
            kept.append(run)
            now = run.started
    return kept


def spent(db: Database, since: float = 0) -> tuple[int, Usage]:
    """The number of calls since a time, and their sum. A misdated call counts only in the total."""
    calls, inputs, outputs, cost, estimated = db.rows(
        "SELECT count(*), total(input_tokens), total(output_tokens), total(cost_usd), "
        "max(estimated) FROM calls WHERE time BETWEEN ? AND ?",
        [since, clock.latest() if since else math.inf],
    )[0]
    return calls, Usage(int(inputs), int(outputs), round(cost, 6), bool(estimated))
