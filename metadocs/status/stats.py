"""What agents were given, and what they never needed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from metadocs.base import clock
from metadocs.base.usage import CHARS_PER_TOKEN
from metadocs.recall.deliveries import AT_START, SEARCHES, Delivery
from metadocs.store.memory import Located

# In the order of a session. A moment that is not here is shown by its name.
_MOMENTS = {
    "brief": "At a session's start",
    "subagent": "At a subagent's start",
    "prompt": "At a prompt",
    "file": "On touching a file",
    "error": "On a known error",
    "recall": "The recall tool",
    "read": "The read tool",
    "search": "The search command",
    "show": "The show command",
}


@dataclass(frozen=True)
class MomentCount:
    moment: str
    deliveries: int
    entries: int
    tokens: int

    @property
    def words(self) -> str:
        return _MOMENTS.get(self.moment, self.moment)


@dataclass(frozen=True)
class Stats:
    # When the first delivery that is counted was made.
    first: float | None
    sessions: int
    moments: list[MomentCount]
    searches: int
    found_nothing: int
    # With how often each was met, the most first.
    errors_met_again: list[tuple[Located, int]]
    # With how often each was given at a start. Those never given at all first, then the oldest.
    never_used: list[tuple[Located, int]]
    entries: int

    @property
    def deliveries(self) -> int:
        return sum(one.deliveries for one in self.moments)

    @property
    def tokens(self) -> int:
        return sum(one.tokens for one in self.moments)


def count_up(deliveries: Sequence[Delivery], entries: Sequence[Located]) -> Stats:
    """Only these entries are named, so one that is forgotten or expired is in the totals alone."""
    given = [one for one in deliveries if one.size]
    searches = [one for one in deliveries if one.moment in SEARCHES]
    used = {key for one in given if one.moment not in AT_START for key in one.entries}
    at_start = Counter(key for one in given if one.moment in AT_START for key in one.entries)
    met = Counter(key for one in given if one.moment == "error" for key in one.entries)
    today = clock.today()
    by_id = {one.entry.id: one for one in entries if not one.entry.has_expired(today)}
    unused = [(one, at_start[key]) for key, one in by_id.items() if key not in used]
    moments = dict.fromkeys([*_MOMENTS, *(one.moment for one in given)])
    counts = (_at(moment, given) for moment in moments)
    return Stats(
        first=min((one.time for one in deliveries), default=None),
        sessions=len({one.session for one in given if one.session}),
        moments=[one for one in counts if one.deliveries],
        searches=len(searches),
        found_nothing=sum(not one.size for one in searches),
        errors_met_again=[(by_id[key], times) for key, times in met.most_common() if key in by_id],
        never_used=sorted(unused, key=lambda one: (one[1], one[0].entry.meta.get("date", ""))),
        entries=len(by_id),
    )


def _at(moment: str, deliveries: Sequence[Delivery]) -> MomentCount:
    own = [one for one in deliveries if one.moment == moment]
    tokens = round(sum(one.size for one in own) / CHARS_PER_TOKEN)
    return MomentCount(moment, len(own), sum(len(one.entries) for one in own), tokens)
