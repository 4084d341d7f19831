"""Taking an entry back to what it said before a change that the person refuses."""

from collections.abc import Iterable

from metadocs.entries.entry import Entry
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.store.memory import Located
from metadocs.writing.operations import restore, still_as_shown
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

# Both are edits, and these are their reasons. The first is followed by the start of a commit's id.
WENT_BACK = "went back to the version of"
REFUSED = "refused a change"


def refuse_change(writer: Writer, found: Located, earlier: Entry, absorbed: Iterable[str]) -> None:
    """Put `earlier` back as it was. The change counts as rejected, so a model cannot repeat it."""
    repo, changed = found
    # An entry that the change took in comes back too, or its story would be gone.
    for key in absorbed:
        if (stone := repo.tombstones().get(key)) and stone.heir == changed.id:
            restore(writer, key)
            found = writer.memory.find(changed.id)

    def change(transaction: Transaction) -> Entry:
        current = still_as_shown(transaction, found.entry)
        entry = transaction.put(Entry(earlier.path, earlier.raw).with_id(current.id), None, current)
        transaction.note("edit", entry, REFUSED)
        return entry

    entry = writer.edit(repo, change)
    if fields := {key: one for key, one in changed.fields.items() if entry.fields.get(key) != one}:
        label = changed.project or ""
        project = Project(writer.memory.project_id(repo, changed) or label, label)
        receipts = tuple(one for one in changed.receipts if one not in entry.receipts)
        proposal = Proposal(
            "update", entry.id, project, entry.kind, fields, receipts, changed.day, changed.origin
        )
        writer.queue.reject_applied(proposal, changed, entry)
