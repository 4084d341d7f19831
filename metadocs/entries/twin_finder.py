"""Narrowing down which of many entries may be a twin, so that a large batch is not quadratic."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Generic, TypeVar

from metadocs.entries.similarity import ALIKE, FEWEST_DRAFT_WORDS, Fingerprint

# An index takes as long to build as so many looks at every entry.
_LOOKS_WITHOUT_INDEX = 12
# The more of the rarest words that a twin is known to have, the fewer others pass for one.
_RARE_WORDS_ASKED = 4

Item = TypeVar("Item")
_Places = defaultdict[object, list[int]]


class TwinFinder(Generic[Item]):
    def __init__(self, items: Sequence[Item], fingerprint: Callable[[Item], Fingerprint]) -> None:
        """`items` may grow at its end."""
        self._items = items
        self._fingerprint = fingerprint
        self._looks = self._indexed = 0
        self._by_title_or_evidence: _Places = defaultdict(list)
        # For each family: of its drafts, and of its others.
        self._by_word: defaultdict[tuple[str, bool], _Places] = defaultdict(
            lambda: defaultdict(list)
        )

    def candidates(self, wanted: Fingerprint) -> Sequence[Item]:
        """In their order: every item for which `are_twins` holds, and some others."""
        self._looks += 1
        if self._looks <= _LOOKS_WITHOUT_INDEX:
            return self._items
        self._index_the_rest()
        marks = (wanted.title, *wanted.evidence)
        places = {place for one in marks for place in self._by_title_or_evidence.get(one, ())}
        for is_draft in (False, True):
            by_word = self._by_word[wanted.family, is_draft]
            least = max(int(ALIKE * len(wanted.words)), 1)
            least = least if is_draft == wanted.draft else min(least, FEWEST_DRAFT_WORDS)
            places.update(_sharing(by_word, wanted.words, least) if by_word else ())
        return [self._items[place] for place in sorted(places)]

    def _index_the_rest(self) -> None:
        for place in range(self._indexed, len(self._items)):
            one = self._fingerprint(self._items[place])
            for mark in (one.title, *one.evidence):
                self._by_title_or_evidence[mark].append(place)
            by_word = self._by_word[one.family, one.draft]
            for word in one.words:
                by_word[word].append(place)
        self._indexed = len(self._items)


def _sharing(by_word: _Places, words: frozenset[int], least: int) -> list[int]:
    """Whatever has `least` of the words lacks only so many, so it has some of the rarest."""
    asked = min(least, _RARE_WORDS_ASKED)
    holders = sorted((by_word.get(word, ()) for word in words), key=len)
    counts = Counter(chain.from_iterable(holders[: len(words) - least + asked]))
    return [place for place, count in counts.items() if count >= asked]
