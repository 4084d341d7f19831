"""The few live entries closest to a dialogue. Their number and size are bounded."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest

from metadocs.distill.dialogue import Turn
from metadocs.distill.work_blocks import work_text
from metadocs.entries.entry import Entry
from metadocs.entries.kinds import KINDS
from metadocs.entries.similarity import word_hashes

MAX_ENTRIES = 12
MAX_PERSONAL = 3
# Among this many entries, at most `_EACH` are picked for each reason other than their words.
_CLOSE = 200
_EACH = 3
# An entry's marker, its date and the names of its fields.
_FRAME_CHARS = 100
_FEWEST_PERSONAL_WORDS = 2


class RelatedEntries:
    """One project's entries and the personal ones, by their words. It is kept between batches."""

    def __init__(self, today: str) -> None:
        self._today = today
        # By `id()`, which is safe while this keeps the entry alive.
        self._live: dict[int, Entry] = {}
        # For each word, the weight of each entry that has it.
        self._holders: dict[int, dict[int, float]] = defaultdict(dict)

    def closest(
        self, entries: Sequence[Entry], sessions: Sequence[Sequence[Turn]], room: int
    ) -> list[Entry]:
        """Each session's best matches in turn, so that a long one does not crowd out the rest."""
        self._follow(entries)
        rankings = [ranking for turns in sessions for ranking in self._rankings(turns)]
        in_turn = {one.id: one for rank in zip_longest(*rankings) for one in rank if one}
        chosen: list[Entry] = []
        personal = 0
        for entry in in_turn.values():
            if _shown_chars(entry) > room or (entry.project is None and personal == MAX_PERSONAL):
                continue
            chosen.append(entry)
            room -= _shown_chars(entry)
            personal += entry.project is None
        return chosen[:MAX_ENTRIES]

    def _follow(self, entries: Sequence[Entry]) -> None:
        before, self._live = self._live, {id(entry): entry for entry in entries}
        for key in before.keys() - self._live.keys():
            for word in _words_of(before[key]):
                del self._holders[word][key]
        for key in self._live.keys() - before.keys():
            weight = _weight(self._live[key])
            for word in _words_of(self._live[key]):
                self._holders[word][key] = weight

    def _rankings(self, turns: Sequence[Turn]) -> list[list[Entry]]:
        """By words, and apart from that the entries that the session is likeliest to outdate."""
        work = [turn.work for turn in turns if turn.work]
        said = word_hashes("\n".join([*(turn.text for turn in turns), *map(work_text, work)]))
        edited = {path for one in work for path in one.files}
        close = list(
            islice((one for one in self._ranked(said) if self._may_show(one, said)), _CLOSE)
        )
        # What an earlier call made of this very session may be a first diagnosis.
        own = [one for one in close if any(r.session == turns[0].session for r in one.receipts)]
        still_open = [one for one in close if one.is_open]
        same_files = [one for one in close if not edited.isdisjoint(one.basis.files)]
        return [close[: 2 * MAX_ENTRIES], own[:_EACH], still_open[:_EACH], same_files[:_EACH]]

    def _ranked(self, said: frozenset[int]) -> Iterator[Entry]:
        # Among equals the newest leads: a small project is shown whole, in any language.
        scores = dict.fromkeys(reversed(self._live), 0.0)
        for holders in filter(None, map(self._holders.get, said)):
            rarity = math.log(1 + len(scores) / len(holders))
            for key, weight in holders.items():
                scores[key] += rarity * weight
        return (self._live[key] for key in sorted(scores, key=scores.__getitem__, reverse=True))

    def _may_show(self, entry: Entry, said: frozenset[int]) -> bool:
        if not entry.project and len(entry.fingerprint.words & said) < _FEWEST_PERSONAL_WORDS:
            return False
        # A model that saw a draft would take the story as recorded, and the draft would stay.
        is_current = entry.is_open or not entry.has_expired(self._today)
        return entry.kind in KINDS and is_current and not entry.is_draft


def _shown_chars(entry: Entry) -> int:
    return len(entry.title) + len(entry.body) + len(entry.meta.get("tags", "")) + _FRAME_CHARS


def _words_of(entry: Entry) -> frozenset[int]:
    """Its own, and those of its files' paths."""
    files = entry.meta.get("files")
    return entry.fingerprint.words | word_hashes(files) if files else entry.fingerprint.words


def _weight(entry: Entry) -> float:
    # An open note is the likeliest to be outdated by what is said, and only the model can close it.
    return (2 if entry.is_open else 1) / math.sqrt(len(entry.fingerprint.words))
