"""The few live entries closest to a dialogue. Their number and size are bounded."""

import heapq
import math
import operator
from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse, zip_longest

from metadocs.entries.entry import Entry
from metadocs.entries.kinds import KINDS
from metadocs.entries.similarity import word_hashes

MAX_ENTRIES = 10
MAX_PERSONAL = 3
_FEWEST_PERSONAL_WORDS = 2
_NEVER = -1


class RelatedEntries:
    """One project's entries and the personal ones, by their words.

    It is kept between batches, in which few entries change. Each entry gets a number, and a
    changed one gets a new number.
    """

    def __init__(self, today: str) -> None:
        self._today = today
        self._entries: list[Entry] = []
        # By `id()`, which is safe while the list above keeps the entry alive.
        self._numbers: dict[int, int] = {}
        self._live: set[int] = set()
        self._with_word: dict[int, list[int]] = defaultdict(list)
        self._personal: set[int] = set()
        self._weights: list[float] = []

    def closest(self, entries: Sequence[Entry], sessions: Sequence[str], room: int) -> list[Entry]:
        """Each session's best matches in turn, so that a long one does not crowd out the rest."""
        numbers = self._follow(entries)
        rankings = [self._ranked(numbers, word_hashes(text)) for text in sessions]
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

    def _follow(self, entries: Sequence[Entry]) -> list[int]:
        """The numbers of those that may be shown, in order."""
        for entry in [one for one in entries if id(one) not in self._numbers]:
            self._numbers[id(entry)] = len(self._entries) if self._may_show(entry) else _NEVER
            self._entries.append(entry)
            self._weights.append(_weight(entry))
        numbers = [one for one in map(self._numbers.__getitem__, map(id, entries)) if one != _NEVER]
        before, self._live = self._live, set(numbers)
        for number in before - self._live:
            for word in self._entries[number].fingerprint.words:
                self._with_word[word].remove(number)
        for number in self._live - before:
            for word in self._entries[number].fingerprint.words:
                self._with_word[word].append(number)
            if self._entries[number].project is None:
                self._personal.add(number)
        return numbers

    def _may_show(self, entry: Entry) -> bool:
        # A model that saw a draft would take the story as recorded, and the draft would stay.
        return entry.kind in KINDS and not entry.is_draft and not entry.has_expired(self._today)

    def _ranked(self, numbers: list[int], said: frozenset[int]) -> list[Entry]:
        shared = [0.0] * len(self._entries)
        for holders in filter(None, map(self._with_word.get, said)):
            rarity = math.log(1 + len(numbers) / len(holders))
            for number in holders:
                shared[number] += rarity
        scores = list(map(operator.mul, shared, self._weights))
        unrelated = {
            number
            for number in self._personal
            if len(self._entries[number].fingerprint.words & said) < _FEWEST_PERSONAL_WORDS
        }
        # Among equals the newest leads: a small project is shown whole, in any language.
        newest_first = filterfalse(unrelated.__contains__, reversed(numbers))
        best = heapq.nlargest(2 * MAX_ENTRIES, newest_first, key=scores.__getitem__)
        return [self._entries[number] for number in best]


def _weight(entry: Entry) -> float:
    # An open note is the likeliest to be outdated by what is said, and only the model can close it.
    return (2 if entry.meta.get("type") == "open" else 1) / math.sqrt(len(entry.fingerprint.words))
