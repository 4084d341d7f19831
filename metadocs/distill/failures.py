"""What follows a failed call: a repair, a split, parking, or the end of the run.

Each outcome is stored before the next call, so a run that hits its cap or is killed is carried on
by the next one.
"""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from metadocs.base.text import shorten
from metadocs.distill.batches import halves, within
from metadocs.distill.budget import PromptBudget
from metadocs.distill.calls import Call
from metadocs.distill.protocol import ProtocolError
from metadocs.engines import EngineDown, Unanswered
from metadocs.engines.base import AllowanceUsedUp
from metadocs.index.backlog import Backlog, Batch
from metadocs.scanner import Scanner

# When this many separate stretches of dialogue fail in a row, the engine is at fault.
FAILURES_IN_A_ROW = 3
# When a batch that has ended this many runs fails again, one small call tests the engine.
STRIKES = 2

CallFailure = ProtocolError | Unanswered | EngineDown

log = logging.getLogger(__name__)


class ParkedPart(NamedTuple):
    batch: Batch
    reason: str
    # The number of the batch that it was a part of, and its session.
    stretch: tuple[int, int]


@dataclass
class StartedBatch:
    """A planned batch that has been begun."""

    number: int
    # What is left of it. The first part is the one to be tried.
    parts: list[Batch]
    # Of each part that is done with: how it was parked, or None for a success.
    outcomes: list[ParkedPart | None] = field(default_factory=list)

    def succeed(self) -> None:
        del self.parts[0]
        self.outcomes.append(None)


class FailurePolicy:
    def __init__(
        self,
        backlog: Backlog,
        scanner: Scanner,
        budget: Callable[[], PromptBudget],
        engine_works: Callable[[], bool],
    ) -> None:
        """`engine_works` spends a small call, to tell a failing engine from a failing batch."""
        self.parked: list[ParkedPart] = []
        self._backlog = backlog
        self._scanner = scanner
        self._budget = budget
        self._engine_works = engine_works
        self._started: list[StartedBatch] = []

    def begin(self, batch: Batch) -> StartedBatch:
        self._started.append(StartedBatch(len(self._started), [batch]))
        return self._started[-1]

    def deal_with(self, started: StartedBatch, call: Call, failure: CallFailure) -> None:
        """Change what is left of the batch, or raise EngineDown. No call may be under way."""
        batch = call.batch
        if isinstance(failure, ProtocolError):
            log.info("The reply was discarded: %s.", failure)
            if batch.complaint:
                self._split_or_park(started, f"the reply broke the protocol: {failure}")
            else:
                started.parts[0] = self._backlog.store(replace(batch, complaint=str(failure)))
        elif isinstance(failure, Unanswered):
            log.info("No usable reply: %s.", failure)
            # In less room the known entries and the lead-in shrink too, which halving cannot do.
            if (less := self._budget()) != call.budget:
                smaller = within(batch, less.dialogue, self._backlog.text)
                started.parts[:1] = self._backlog.store_all(smaller)
            else:
                self._split_or_park(started, str(failure), failure.too_big)
        elif failure.unexplained and self._is_to_blame(batch):
            self._split_or_park(started, failure.problem.message.rstrip("."), to_blame=True)
        else:
            if failure.unexplained:
                self._backlog.store(replace(batch, strikes=batch.strikes + 1))
            raise _with_advice(failure) if call.request.prompt.at_once > 1 else failure

    def _is_to_blame(self, batch: Batch) -> bool:
        return batch.strikes >= STRIKES and self._engine_works()

    def _split_or_park(
        self, started: StartedBatch, reason: str, too_big: bool = False, to_blame: bool = False
    ) -> None:
        batch = started.parts[0]
        stretch = (started.number, batch.sessions[0])
        # Once two parts of a session have failed in a row, smaller parts are unlikely to help.
        hopeless = [one and one.stretch for one in started.outcomes[-2:]] == [stretch, stretch]
        worth_splitting = too_big or not hopeless or len(batch.sessions) > 1
        if worth_splitting and (parts := halves(batch, self._backlog.text)):
            started.parts[:1] = self._backlog.store_all(parts)
            return
        reason = shorten(self._scanner.redact(reason), 300)
        to_blame = to_blame or self._is_to_blame(batch)
        parked = ParkedPart(self._backlog.store(batch, "parked", reason), reason, stretch)
        del started.parts[0]
        self.parked.append(parked)
        if not to_blame:
            started.outcomes.append(parked)
            streak = next(streak for streak in self._streaks() if parked in streak)
            if len({one.stretch for one in streak}) >= FAILURES_IN_A_ROW:
                raise self._give_up(streak, reason)

    def _streaks(self) -> Iterator[list[ParkedPart]]:
        """Failures in a row, in the order that the batches were begun.

        Not in the order of their ends: a failure takes more calls than a success, so unrelated
        failures would end side by side. A batch with parts left may yet succeed.
        """
        outcomes = (
            one
            for started in self._started
            for one in started.outcomes + [None] * len(started.parts)
        )
        return (list(filter(None, row)) for _, row in groupby(outcomes, key=bool))

    def _give_up(self, streak: list[ParkedPart], reason: str) -> EngineDown:
        self.parked = [one for one in self.parked if one not in streak]
        self._backlog.store_all(
            replace(one.batch, complaint="", strikes=one.batch.strikes + 1) for one in streak
        )
        return EngineDown(
            "engine_failing",
            f"Several batches failed in a row, the last because {reason}.",
            "Check the engine and its model. The dialogue stays pending.",
        )


def _with_advice(down: EngineDown) -> EngineDown:
    """For a call that failed beside others, after one that was alone had worked."""
    problem = down.problem
    if isinstance(down, AllowanceUsedUp):
        return down
    if not down.unexplained and problem.code not in ("engine_over_quota", "engine_offline"):
        return down
    advice = "If it cannot take several calls at once, run `metadocs config parallel_calls 1`."
    return EngineDown(problem.code, problem.message, f"{problem.remedy} {advice}")
