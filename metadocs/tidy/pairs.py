"""Entries of one project that may be twins, contradict each other, or close an open note."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from metadocs.entries.entry import Entry
from metadocs.entries.similarity import are_twins, word_hashes
from metadocs.recall.freshness.claim import NAME, claim_of
from metadocs.tidy.likeness import Likeness, Weights, rarities
from metadocs.tidy.names import IDENTIFIER, is_compound

# Cosines.
_ALIKE = 0.3
_MAY_CLOSE = 0.17
# Fewer words than this can meet by chance.
_FEWEST_SHARED = 5
_MOST_FOR_AN_ENTRY = 2
_HEADING_WEIGHT = 2
# A word that more entries have says nothing of a pair, and would make the cost quadratic.
_MOST_HOLDERS = 50


class Pair(NamedTuple):
    earlier: Entry
    later: Entry
    # `open`, `twin`, `conflict` or `reworked`.
    code: str


def pairs_with(chosen: Container[str], entries: Sequence[Entry]) -> Iterator[Pair]:
    """Those that have an entry with one of the `chosen` ids. A pair may come twice."""
    for pair in _overturned(entries):
        if pair.earlier.id in chosen or pair.later.id in chosen:
            yield pair
    rarity = rarities([entry.fingerprint.words for entry in entries])
    weights = [_weights(entry, rarity) for entry in entries]
    among = Likeness(weights, _MOST_HOLDERS)
    for place, entry in enumerate(entries):
        if entry.id not in chosen:
            continue
        likeness = among.to(weights[place])
        likeness.pop(place, None)
        close = [other for other, cosine in likeness.items() if cosine >= _MAY_CLOSE]
        close.sort(key=lambda other: -likeness[other])
        found = (_pair(entry, entries[other], likeness[other]) for other in close)
        yield from list(filter(None, found))[:_MOST_FOR_AN_ENTRY]


def _overturned(entries: Sequence[Entry]) -> Iterator[Pair]:
    """A later decision rejects, by its name in the code, what an earlier entry relies on."""
    rejecting: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda one: one.last_held):
        named = set(filter(is_compound, IDENTIFIER.findall(entry.fields.get("rejected", ""))))
        # A name that it also relies on is only the setting of what it rejects.
        rejecting |= dict.fromkeys(named and named - _names_relied_on(entry), entry)
    for entry in entries if rejecting else ():
        for name in sorted(rejecting.keys() & _names_relied_on(entry)):
            if rejecting[name].last_held > entry.last_held:
                yield Pair(entry, rejecting[name], "conflict")
                break


def _names_relied_on(entry: Entry) -> set[str]:
    claim = claim_of(entry)
    return {mention.text for mention in claim.of_kind(NAME)} if claim else set()


def _pair(one: Entry, other: Entry, likeness: float) -> Pair | None:
    # Within a day, a problem comes before its fix.
    earlier, later = sorted((one, other), key=lambda it: (it.last_held, not it.is_open, it.id))
    first, second = earlier.fingerprint, later.fingerprint
    if are_twins(first, second):
        return Pair(earlier, later, "twin")
    if len(first.words & second.words) < _FEWEST_SHARED:
        return None
    if earlier.is_open and not later.is_open:
        return Pair(earlier, later, "open")
    if _differ_only_in_subject(earlier, later):
        return None
    if likeness < _ALIKE:
        same_files = set(earlier.basis.files) & set(later.basis.files)
        is_reworked = same_files and later.last_held > earlier.last_held
        return Pair(earlier, later, "reworked") if is_reworked else None
    is_choice = first.family == second.family == "choice"
    return Pair(earlier, later, "conflict" if is_choice and _may_oppose(earlier, later) else "twin")


def _differ_only_in_subject(one: Entry, other: Entry) -> bool:
    """As "Deploy to staging" beside "Deploy to production": each is about what the other lacks."""
    first, second = one.fingerprint, other.fingerprint
    only_first, only_second = first.words - second.words, second.words - first.words
    if only_first.issubset(first.title) and only_second.issubset(second.title):
        return bool(first.subject - second.words and second.subject - first.words)
    return False


def _may_oppose(earlier: Entry, later: Entry) -> bool:
    rejected = word_hashes(later.fields.get("rejected", ""))
    is_flipped = earlier.fingerprint.negated != later.fingerprint.negated
    return is_flipped or not rejected.isdisjoint(earlier.fingerprint.title)


def _weights(entry: Entry, rarity: Weights) -> Weights:
    words, title = entry.fingerprint.words, entry.fingerprint.title
    return {word: rarity[word] * (_HEADING_WEIGHT if word in title else 1) for word in words}
