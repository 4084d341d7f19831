"""What a run did, and what it would cost to do the rest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from metadocs.base.errors import Problem
from metadocs.base.text import counted
from metadocs.distill.quota import Standing
from metadocs.writing.gate import Verdict
from metadocs.writing.unmerged import WaitingBranch

COUNTS = ("calls", "added", "updated", "retired", "merged", "dropped", "held", "parked")

# Takes what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True)
class Estimate:
    sessions: int
    calls: int
    estimated_tokens: int


@dataclass
class RunReport:
    tally: Counter[str] = field(default_factory=Counter)
    pending_sessions: int = 0
    backlog: Estimate | None = None
    reached_cap: bool = False
    stopped_for_quota: bool = False
    quota: Standing = field(default_factory=Standing)
    paused: bool = False
    pushed: bool = False
    stepped_aside: bool = False
    # Proposals made to me.md.
    offered: int = 0
    # All that waits for unmerged work, from this run and from earlier ones.
    waiting: list[WaitingBranch] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # Any of these makes the run exit 1.
    failures: list[Problem] = field(default_factory=list)

    def count(self, verdict: Verdict) -> None:
        self.tally[verdict.outcome] += 1
        self.tally["retired"] += len(verdict.replaces)

    @property
    def counts(self) -> dict[str, int]:
        counted = {name: self.tally[name] for name in COUNTS}
        return counted | {"pending_sessions": self.pending_sessions}


def parked_problem(count: int, project: str, reason: str) -> Problem:
    return Problem(
        "parked",
        f"{counted(count, 'batch is', 'batches are')} parked, such as one of {project}: {reason}.",
        "Parked dialogue is kept and costs nothing. Try it again with `metadocs run --retry`.",
    )
