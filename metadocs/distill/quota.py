"""Leaving the person their quota: how it stands, and how many calls a run may make now."""

import logging
import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from metadocs.base.database import Database
from metadocs.base.usage import CHARS_PER_TOKEN, Allowance
from metadocs.config import Config
from metadocs.engines.base import AllowanceUsedUp
from metadocs.index import allowances, ledger

# The most that the instructions, known entries, lead-in, work and reply usually add to a batch.
_TOKENS_BESIDE_DIALOGUE = 10_000
# An allowance is reported in whole percents, so a small rise may not show.
_LEAST_PERCENT_A_CALL = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Standing:
    """What is used, beside the limits that the person set for unattended runs."""

    allowances: tuple[Allowance, ...] = ()
    share: int = 100
    tokens_today: int = 0
    # 0: there is no budget.
    daily_tokens: int = 0
    day_ends_at: float = 0

    @property
    def over_share(self) -> list[Allowance]:
        return [one for one in self.allowances if one.percent_used >= self.share]

    @property
    def is_over_budget(self) -> bool:
        return 0 < self.daily_tokens <= self.tokens_today

    @property
    def resumes_at(self) -> float | None:
        """When every limit that is reached has been reset. None if none is reached."""
        resets = [one.resets_at for one in self.over_share]
        return max(resets + [self.day_ends_at] * self.is_over_budget, default=None)


def standing(db: Database, config: Config) -> Standing:
    if not config.engine_kind.uses_model:
        return Standing()
    midnight = datetime.fromtimestamp(time.time()).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    _, today = ledger.spent(db, since=midnight.timestamp())
    return Standing(
        allowances.current(db, config.engine),
        config.quota_share,
        today.input_tokens + today.output_tokens,
        config.daily_tokens,
        (midnight + timedelta(days=1)).timestamp(),
    )


def calls_that_fit(now: Standing, first: Standing, calls_since: int, call_tokens: int) -> int:
    """Under way together, so that only the last can pass a limit. At least one.

    `first` is how things stood `calls_since` calls ago, which shows what one call takes.
    """
    fits = [(now.daily_tokens - now.tokens_today) / call_tokens] if now.daily_tokens else []
    before = {one.name: one.percent_used for one in first.allowances}
    for one in now.allowances:
        if not calls_since:
            return 1
        rise = (one.percent_used - before.get(one.name, 0)) / calls_since
        fits.append((now.share - one.percent_used) / max(rise, _LEAST_PERCENT_A_CALL))
    return max(math.ceil(min(fits)), 1) if fits else sys.maxsize


class Quota:
    """One run's. Distilling and tidying both ask it before each call."""

    def __init__(self, db: Database, config: Config, unattended: bool) -> None:
        self._db, self._config, self._unattended = db, config, unattended
        self._calls_before = ledger.spent(db)[0]
        # After this run's first call, and how many calls had been recorded by then.
        self._first: tuple[Standing, int] | None = None
        self._has_remarked = False
        # Work was left for after the reset. It stays so, even if the reset comes during the run.
        self.has_stopped = False

    def allows_call(self) -> bool:
        now, calls = standing(self._db, self._config), ledger.spent(self._db)[0]
        if not self._first and calls > self._calls_before:
            self._first = (now, calls)
        if now.resumes_at and self._unattended:
            self.has_stopped = True
        elif now.resumes_at and self._first and not self._has_remarked:
            self._has_remarked = True
            log.info("An unattended run would stop here, for your quota. This one goes on.")
        return not self.has_stopped

    def most_at_once(self) -> int:
        if not self._unattended:
            return sys.maxsize
        if not self._first:
            return 1
        first, calls_then = self._first
        calls, spent = ledger.spent(self._db)
        usual = (spent.input_tokens + spent.output_tokens) // calls
        full = self._config.batch_chars // CHARS_PER_TOKEN + _TOKENS_BESIDE_DIALOGUE
        now = standing(self._db, self._config)
        return calls_that_fit(now, first, calls - calls_then, max(usual, full))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """The person may have used it all, which only a refused call shows. That is a stop too."""
        try:
            yield
        except AllowanceUsedUp as refusal:
            allowances.store(self._db, self._config.engine, refusal.allowances)
            if not self._unattended:
                raise
            self.has_stopped = True
