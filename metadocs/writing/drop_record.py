"""Keeping what is dropped, but never the words of a story that the person forgot."""

import time
from collections.abc import Iterable
from dataclasses import replace

from metadocs.base.text import digest
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import derived_id, short_id
from metadocs.entries.proposal import Proposal
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import word_hashes
from metadocs.store.memory import Memory
from metadocs.writing.review import Held, ReviewQueue, ids_changed_by

# Looser than the test for twins: it costs only the text of what is dropped anyway.
_TOLD = 0.6
_FEWEST_TOLD_WORDS = 4


def as_dropped(proposal: Proposal, drop: Drop, entry: Entry, stones: Iterable[Tombstone]) -> Held:
    """With the same id each time that it is proposed."""
    about = [] if proposal.operation == "add" else ids_changed_by(proposal)
    key = derived_id("dropped", proposal.project.id, proposal.operation, *about, proposal.text)
    hold = Hold(HoldCode.OTHER, drop.text)
    held = Held(key, hold, replace(proposal, drop=drop), entry, None, time.time())
    return unless_forgotten(held, stones)


def unless_forgotten(held: Held, stones: Iterable[Tombstone]) -> Held:
    """Without any of its words, if it tells or changes an entry that the person forgot."""
    proposal = held.proposal
    if not proposal.fields and not held.entry.raw:
        return held
    quotes = (one.quote or "" for one in (*proposal.receipts, *proposal.misquotes))
    texts = ["\n".join(proposal.fields.values()), *quotes]
    said = list(map(word_hashes, texts))
    told = (one for one in stones if one.state == "forgotten" and _tells(held, said, one))
    stone = next(told, None)
    if not stone and not (proposal.drop and proposal.drop.code is DropCode.FORGOTTEN):
        return held
    named = short_id(stone.id) if stone else "an entry"
    drop = Drop(DropCode.FORGOTTEN, f"it tells of {named}, which was forgotten")
    receipts = tuple(replace(one, quote=None) for one in proposal.receipts)
    bare = replace(proposal, fields={}, receipts=receipts, reason="", hold=None, drop=drop)
    bare = replace(bare, misquotes=())
    hold = Hold(HoldCode.OTHER, drop.text)
    return replace(held, hold=hold, proposal=bare, entry=Entry(held.entry.path, ""))


def clear_out(queue: ReviewQueue, memory: Memory) -> None:
    """Erase what has had its time, and the words of what has been forgotten since its drop."""
    queue.expire_dropped()
    if not (latest := queue.last_drop()):
        return
    stones = forgotten_in(memory)
    state = digest(str(latest), *sorted(f"{one.id} {one.generation}" for one in stones))
    with queue.once_for("forgotten", state) as due:
        if not (due and stones):
            return
        # A rejection keeps its story out by its words, unless a tombstone now does that.
        rejected = queue.ever("rejected")
        needless = [held for held in rejected if any(one.tells(held.entry) for one in stones)]
        for held in (*queue.ever("dropped"), *queue.ever("archived"), *needless):
            if (bare := unless_forgotten(held, stones)) is not held:
                queue.keep_dropped(bare)


def forgotten_in(memory: Memory) -> list[Tombstone]:
    stones = (one for repo in memory.repos for one in repo.tombstones().values())
    return [one for one in stones if one.state == "forgotten"]


def _tells(held: Held, said: list[frozenset[int]], stone: Tombstone) -> bool:
    if stone.id in ids_changed_by(held.proposal):
        return True
    if held.entry.raw and stone.recurs_in(held.entry, held.proposal.redone) == "surely":
        return True
    return any(
        len(words & story.words)
        >= max(_TOLD * min(len(words), len(story.words)), _FEWEST_TOLD_WORDS)
        for story in filter(None, (stone.fingerprint, stone.earlier))
        for words in said
    )
