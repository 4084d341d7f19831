"""`merge`: the person makes one entry of two, as a model's MERGE does."""

from typing import NamedTuple

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.entries.joining import joined
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.trust import is_withheld
from metadocs.writing.operations import set_pinned, vouch_for
from metadocs.writing.routing import FOR_TEAM
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer


class Merged(NamedTuple):
    repo: Repo
    kept: Entry
    absorbed: Entry


def merge_entries(writer: Writer, typed_absorbed: str, typed_kept: str) -> Merged:
    """The second keeps its words, and gains the first's receipts, files and pin."""
    memory = writer.memory
    repo = memory.find(typed_kept).repo

    def change(transaction: Transaction) -> tuple[Entry, Entry, bool]:
        gone, stays = memory.find(typed_absorbed), memory.find(typed_kept)
        _require_mergeable(gone, stays)
        is_pinned = not memory.pins().isdisjoint([gone.entry.id, stays.entry.id])
        entry = joined(stays.entry, gone.entry)
        return transaction.merge(entry, stays.entry, gone.entry, ""), gone.entry, is_pinned

    kept, absorbed, is_pinned = writer.edit(repo, change)
    # A team's repo has no pins, so its merge could not pass one on.
    if is_pinned:
        set_pinned(writer, kept.id, True)
    return Merged(
        repo, vouch_for(writer, repo, kept) if is_withheld(repo, kept) else kept, absorbed
    )


def _require_mergeable(gone: Located, stays: Located) -> None:
    first, second = short_id(gone.entry.id), short_id(stays.entry.id)
    if gone.entry.id == stays.entry.id:
        raise _refused(f"both ids lead to {second}", "Name two different entries.")
    for repo, entry in (gone, stays):
        if is_withheld(repo, entry):
            key = short_id(entry.id)
            raise _refused(f"{key} is kept from agents", "`metadocs review` shows why.")
    if (gone.repo, gone.entry.project) != (stays.repo, stays.entry.project):
        # The one that is personal, or private, is the one that can move.
        is_first = stays.entry.project and (gone.repo is gone.repo.home or gone.repo is stays.repo)
        mover, place = (first, stays) if is_first else (second, gone)
        raise _refused(
            f"{first} and {second} are not in one project and repo",
            f"Run `metadocs move {mover} --project {place.entry.project}` first.",
        )
    if stays.entry.meta.get(FOR_TEAM) and not gone.entry.meta.get(FOR_TEAM):
        raise _refused(
            f"{second} goes to a team when its branch lands, and {first} is private",
            f"`metadocs merge {second} {first}` keeps both private.",
        )


def _refused(cause: str, remedy: str) -> Failure:
    return Failure("merge_refused", f"Nothing was merged: {cause}.", remedy)
