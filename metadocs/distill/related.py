"""The few live entries closest to a dialogue. Their number and size are bounded."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from metadocs.entries.entry import Entry
from metadocs.entries.kinds import KINDS
from metadocs.entries.similarity import word_hashes

MAX_ENTRIES = 10
MAX_PERSONAL = 3
_FEWEST_PERSONAL_WORDS = 2


def closest(
    entries: Sequence[Entry], sessions: Sequence[str], room: int, today: str
) -> list[Entry]:
    """Each session's best matches in turn, so that a long one does not crowd out the rest."""
    # A model that saw a draft would take the story as recorded, and the draft would stay.
    entries = [
        one for one in entries if one.kind in KINDS and not (one.is_draft or one.has_expired(today))
    ]
    rankings = [_ranked(entries, word_hashes(text)) for text in sessions]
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


def _ranked(entries: Sequence[Entry], said: frozenset[int]) -> list[Entry]:
    shared = [entry.fingerprint.words & said for entry in entries]
    holders = Counter(chain.from_iterable(shared))
    rarity = {word: math.log(1 + len(entries) / count) for word, count in holders.items()}
    # Among equals the newest leads: a small project is shown whole, in any language.
    scored = [
        (sum(map(rarity.__getitem__, words)) * _weight(entry), place)
        for place, (entry, words) in enumerate(zip(entries, shared, strict=True))
        if entry.project or len(words) >= _FEWEST_PERSONAL_WORDS
    ]
    return [entries[place] for _, place in heapq.nlargest(2 * MAX_ENTRIES, scored)]


def _weight(entry: Entry) -> float:
    # An open note is the likeliest to be outdated by what is said, and only the model can close it.
    return (2 if entry.meta.get("type") == "open" else 1) / math.sqrt(len(entry.fingerprint.words))
