"""Undoing what a merge did to the entry that stayed."""

from metadocs.base import git
from metadocs.entries import document
from metadocs.entries.records import Tombstone
from metadocs.store.git_repo import OPERATION_TRAILER
from metadocs.store.history import to_documents
from metadocs.writing.transaction import Transaction


def unmerge(transaction: Transaction, stone: Tombstone) -> None:
    """Put that entry back as it was, unless it has changed since. `stone` is the other's."""
    current = next((one for one in transaction.repo.all_entries() if one.id == stone.heir), None)
    if current is None:
        return
    repository = git.Repository(transaction.repo.root)
    pattern = f"^{OPERATION_TRAILER}: retire {stone.id} "
    for commit in repository.log.touching([stone.path], "HEAD", pattern, 1):
        for change in to_documents(commit.changes):
            before, after = (
                document.parse(change.path, repository.content(blob)).entries.get(current.id)
                for blob in (change.before, change.after)
            )
            if before and after and after.text_sum == current.text_sum and before != after:
                transaction.put(before, None, old=current)
                transaction.note("update", before, f"its merge with {stone.id} was undone")
