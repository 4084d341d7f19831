"""Receipts with the dialogue around them. A damaged index only costs that dialogue."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from metadocs.base.database import Database
from metadocs.base.errors import Failure
from metadocs.distill.provenance import Excerpt, closest_to, dialogue_around, opening_of, sources_of
from metadocs.entries.entry import Receipt
from metadocs.entries.similarity import word_hashes
from metadocs.index.schema import open_index
from metadocs.store.memory import Located
from metadocs.web.site import Site
from metadocs.writing.review import Held

_ROLES = ("user", "assistant")


class Misquote(NamedTuple):
    # As the model gave it. It has no quote where the model gave none that could be kept.
    claimed: Receipt
    closest: Excerpt


def with_dialogue(site: Site, receipts: Sequence[Receipt]) -> list[tuple[Receipt, Excerpt]]:
    with suppress(Failure), open_index(site.paths) as db:
        return [(receipt, dialogue_around(db, receipt)) for receipt in receipts]
    return [(receipt, []) for receipt in receipts]


def of_entry(site: Site, found: Located) -> list[tuple[Receipt, Excerpt]]:
    with suppress(Failure), open_index(site.paths) as db:
        return sources_of(db, *found, site.scanner)
    return with_dialogue(site, found.entry.receipts)


def misquotes_of(site: Site, held: Held) -> list[Misquote]:
    with suppress(Failure), open_index(site.paths) as db:
        return list(_misquotes(db, held))
    return [Misquote(one, []) for one in held.proposal.misquotes]


def _misquotes(db: Database, held: Held) -> Iterator[Misquote]:
    proposal = held.proposal
    told = word_hashes(proposal.text)
    for one in proposal.misquotes:
        closest = closest_to(db, one, word_hashes(one.quote or "")) or closest_to(db, one, told)
        yield Misquote(one, closest or opening_of(db, one))
    if proposal.misquotes or proposal.receipts or not proposal.hold:
        return
    # An earlier release kept no failed quote, but it did name the sessions of the prompt.
    for agent, session in proposal.sources:
        speakers = (Receipt(None, role, agent, session, proposal.date) for role in _ROLES)
        found = (Misquote(one, closest_to(db, one, told)) for one in speakers)
        yield from islice((one for one in found if one.closest), 1)
