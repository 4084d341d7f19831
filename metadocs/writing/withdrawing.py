"""The home repo's part in sharing an entry: marking one that is to go, and removing it."""

from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.entries.injection import looks_planted
from metadocs.writing.routing import FOR_TEAM
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

# An entry of the home repo, and what stands for it in the team's, if anything does.
Withdrawn = tuple[Entry, Entry | None]


def says_the_same(one: Entry, other: Entry) -> bool:
    """Wherever each is, and whatever their receipts."""
    said = [(e.title, e.body.split(), e.tags, e.meta.get("expires")) for e in (one, other)]
    return said[0] == said[1]


def mark_for_team(writer: Writer, entries: list[Entry], team_id: str) -> None:
    """Note in entries at home which team they go to when their work lands. With "", none."""

    def change(transaction: Transaction) -> None:
        for entry in entries:
            current = transaction.document(entry.path).entries.get(entry.id)
            if current and current.meta.get(FOR_TEAM, "") != team_id:
                transaction.put(current.with_keys(for_team=team_id), None)
        transaction.note("share", None)

    if entries:
        writer.edit(writer.memory.home, change)


def withdraw(writer: Writer, gone: list[Withdrawn], vouch: bool) -> None:
    """Their quotes stay in the history, where the commit's `share` leads to them."""
    pins = writer.memory.home.pins()

    def change(transaction: Transaction) -> None:
        for entry, there in gone:
            current = transaction.document(entry.path).entries.get(entry.id)
            if current and current.claim == entry.claim:
                transaction.remove(entry.id, entry.path)
            if entry.id in pins:
                transaction.pin_as_it_is(there if vouch and there else entry)
            # It was in the person's own memory, so they need not approve it again.
            if vouch and there and there.id == entry.id and looks_planted(there):
                transaction.rule_on(there, True)
        for path, left in transaction.documents.items():
            if left.text.strip() == layout.heading_for(path).strip():
                transaction.write(path, None)
        transaction.note("share", None)

    writer.edit(writer.memory.home, change)
