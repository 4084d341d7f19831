"""The changes by hand that were found in a repo, and how they are recorded."""

from dataclasses import dataclass, field

from metadocs.base.errors import Problem
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.store.renamed_folders import RenamedFolder
from metadocs.writing.relocation import record_change
from metadocs.writing.transaction import Transaction

DELETED_BY_HAND = "deleted by hand"


@dataclass
class Survey:
    uncommitted: list[str] = field(default_factory=list)
    added: list[Entry] = field(default_factory=list)
    edited: list[Entry] = field(default_factory=list)
    deleted: dict[str, Entry] = field(default_factory=dict)
    # Entries that a `git revert` put back as they were.
    reverted: dict[str, Entry] = field(default_factory=dict)
    # The id that a typed entry had before its heading or file changed, and the entry now.
    renamed: dict[str, Entry] = field(default_factory=dict)
    # Entries that a file has gained, committed or not.
    returned: dict[str, Entry] = field(default_factory=dict)
    # Those of them that had been deleted by hand, and have been put back.
    put_back: dict[str, Entry] = field(default_factory=dict)
    # Files as found and as they are to be: with the changes that a stale save has missed, or with
    # the ids written in that typed namesakes would otherwise swap.
    to_mend: list[tuple[Document, Document]] = field(default_factory=list)
    folders: list[RenamedFolder] = field(default_factory=list)
    # Files that are neither committed nor written to until the person has mended them.
    blocked: dict[str, Problem] = field(default_factory=dict)
    notices: list[Problem] = field(default_factory=list)
    # False while one of the person's commits awaits a blocked file.
    complete: bool = True

    @property
    def has_changes(self) -> bool:
        of_entries = self.deleted or self.reverted or self.renamed or self.put_back
        return bool(self.uncommitted or self.folders or of_entries)

    def stage(self, transaction: Transaction) -> None:
        """The records and trailers that go with the files, which are committed as found."""
        for renamed in self.folders:
            record_change(transaction, renamed.project, renamed.project.renamed(renamed.folder))
        for entry in self.added:
            if entry.id not in self.put_back:
                transaction.note("add", entry)
        for entry in self.put_back.values():
            transaction.unbury(entry)
        for entry in self.edited:
            transaction.note("edit", entry)
        for entry in self.deleted.values():
            transaction.forget(entry, DELETED_BY_HAND)
        for entry in self.reverted.values():
            transaction.bury(entry, "restored", "put back by git revert")
        for key, heir in self.renamed.items():
            transaction.pin(key, False)
            transaction.pin(heir.id, True)
            transaction.note("pin", heir, "it was pinned before it was renamed")
