"""Older dialogue never overturns newer, nor adds what was since reversed."""

from collections.abc import Iterable

from metadocs.base import clock
from metadocs.entries.entry import Entry
from metadocs.entries.proposal import Proposal
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import are_rivals, word_hashes

# The fields in which an entry says what was given up.
_GIVEN_UP = ("rejected", "dead_ends")
# The share of a title's words that a newer entry must have, to be about the same choice.
_SAME_CHOICE = 0.75


def rests_on_newer_dialogue(entry: Entry, proposal: Proposal) -> bool:
    return entry.last_receipt_day > proposal.date


def was_retired_since(stone: Tombstone, proposal: Proposal) -> bool:
    return stone.state == "retired" and clock.believed_day(stone.as_of) > proposal.date


def reversals(proposal: Proposal, entry: Entry, live: Iterable[Entry]) -> list[Entry]:
    """Newer entries that may have reversed the one that dialogue proposes."""
    if proposal.is_finished:
        return []
    return [
        other
        for other in live
        if other.fingerprint.family == entry.fingerprint.family and other.project == entry.project
        if rests_on_newer_dialogue(other, proposal) and not other.is_draft
        if are_rivals(entry.fingerprint, other.fingerprint) or _is_given_up_by(entry, other)
    ]


def _is_given_up_by(entry: Entry, newer: Entry) -> bool:
    """Whether the entry's title has the newer one's subject, and what that one gave up."""
    given_up = word_hashes("\n".join(newer.fields.get(name, "") for name in _GIVEN_UP))
    title, subject = set(entry.fingerprint.title), set(newer.fingerprint.title)
    if not (title & subject and title & given_up):
        return False
    kept = (text for name, text in newer.fields.items() if name in ("title", "decided", "fix"))
    chosen = word_hashes("\n".join(kept))
    is_covered = len(title & (chosen | given_up)) >= _SAME_CHOICE * len(title)
    return is_covered and bool(title & (given_up - chosen))
