"""Older dialogue never overturns newer, nor adds what was since reversed."""

import re
from collections.abc import Iterable

from metadocs.base import clock
from metadocs.entries.entry import Entry
from metadocs.entries.proposal import Proposal
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import are_rivals, word_hashes

# A line of `rejected` names a thing, and may go on to say what was wrong with it.
_NAMED = re.compile(r"^(.+?)(?:[,:;.(]\s|$)", re.MULTILINE)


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
        # First what the stored hashes tell, so that few entries are taken apart.
        if are_rivals(entry.fingerprint, other.fingerprint) or _is_given_up_by(entry, other)
        if rests_on_newer_dialogue(other, proposal) and not other.is_draft
    ]


def _is_given_up_by(entry: Entry, newer: Entry) -> bool:
    """Whether the entry's title has the newer one's subject, and all of a thing that it rejects."""
    title, chosen = set(entry.fingerprint.title), set(newer.fingerprint.title)
    if title.isdisjoint(chosen):
        return False
    rejected = map(word_hashes, _NAMED.findall(newer.fields.get("rejected", "")))
    return any(words - chosen and words <= title and (title - words) & chosen for words in rejected)
