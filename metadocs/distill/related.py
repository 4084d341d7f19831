"""The few live entries closest to a dialogue. Their number and size are bounded."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, zip_longest

from metadocs.entries.entry import Entry
from metadocs.entries.kinds import KINDS
from metadocs.entries.similarity import word_hashes

MAX_ENTRIES = 10
MAX_PERSONAL = 3
_FEWEST_PERSONAL_WORDS = 2


class RelatedEntries:
    """One project's entries and the personal ones, by their words. It is kept between batches."""

    def __init__(self, today: str) -> None:
        self._today = today
        # By `id()`, which is safe while this keeps the entry alive.
        self._live: dict[int, Entry] = {}
        # For each word, the weight of each entry that has it.
        self._holders: dict[int, dict[int, float]] = defaultdict(dict)

    def closest(self, entries: Sequence[Entry], sessions: Sequence[str], room: int) -> list[Entry]:
        """Each session's best matches in turn, so that a long one does not crowd out the rest."""
        self._follow(entries)
        rankings = [self._ranked(word_hashes(text)) for text in sessions]
        in_turn = {one.id: one for rank in zip_longest(*rankings) for one in rank if one}
        chosen: list[Entry] = []
        personal = 0
        for entry in in_turn.values():
            if len(entry.raw) > room or (entry.project is None and personal == MAX_PERSONAL):
                continue
            chosen.append(entry)
            room -= len(entry.raw)
            personal += entry.project is None
        return chosen[:MAX_ENTRIES]

    def _follow(self, entries: Sequence[Entry]) -> None:
        before, self._live = self._live, {id(entry): entry for entry in entries}
        for key in before.keys() - self._live.keys():
            for word in before[key].fingerprint.words:
                del self._holders[word][key]
        for key in self._live.keys() - before.keys():
            weight = _weight(self._live[key])
            for word in self._live[key].fingerprint.words:
                self._holders[word][key] = weight

    def _ranked(self, said: frozenset[int]) -> list[Entry]:
        # Among equals the newest leads: a small project is shown whole, in any language.
        scores = dict.fromkeys(reversed(self._live), 0.0)
        for holders in filter(None, map(self._holders.get, said)):
            rarity = math.log(1 + len(scores) / len(holders))
            for key, weight in holders.items():
                scores[key] += rarity * weight
        ranked = (self._live[key] for key in sorted(scores, key=scores.__getitem__, reverse=True))
        return list(islice((one for one in ranked if self._may_show(one, said)), 2 * MAX_ENTRIES))

    def _may_show(self, entry: Entry, said: frozenset[int]) -> bool:
        if not entry.project and len(entry.fingerprint.words & said) < _FEWEST_PERSONAL_WORDS:
            return False
        # A model that saw a draft would take the story as recorded, and the draft would stay.
        return entry.kind in KINDS and not entry.is_draft and not entry.has_expired(self._today)


def _weight(entry: Entry) -> float:
    # An open note is the likeliest to be outdated by what is said, and only the model can close it.
    return (2 if entry.meta.get("type") == "open" else 1) / math.sqrt(len(entry.fingerprint.words))
