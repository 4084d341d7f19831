"""Putting what could not stand, such as an edit by hand, into its author's review queue."""

from collections.abc import Iterable

from metadocs.base import clock
from metadocs.entries import document, layout
from metadocs.entries.entry import Entry
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.store.repo import Repo
from metadocs.sync.merge import Merge
from metadocs.sync.merge.documents import LostEdit
from metadocs.sync.merge.labels import projects_in
from metadocs.sync.merge.sides import Sides
from metadocs.sync.tree import Tree
from metadocs.writing.writer import Writer

_LEFT_BEHIND = "the repo's history was rewritten without it"


def hold_lost_edit(writer: Writer, lost: LostEdit, project: Project, reason: str = "") -> bool:
    """Whether it is new to the queue."""
    what = "changed in the same place" if lost.standing else "removed or moved"
    reason = reason or f"you edited it by hand while it was {what} on another clone"
    hold = Hold(HoldCode.LOST_EDIT, reason)
    mine = Entry(lost.mine.path, writer.scanner.redact(lost.mine.raw)).with_id(lost.mine.id)
    proposal = Proposal(
        operation="update" if lost.standing else "add",
        entry_id=mine.id,
        project=project,
        kind=mine.kind,
        fields=dict(mine.fields),
        receipts=mine.receipts if reason == _LEFT_BEHIND else (),
        date=clock.today(),
        origin="person",
        hold=hold,
    )
    return writer.queue.hold(proposal, mine, hold, lost.standing)


def hold_lost_edits(writer: Writer, merged: Merge, also: Iterable[LostEdit] = ()) -> int:
    """Returns how many are new to the queue."""
    return _hold_all(writer, [*merged.entries.lost, *also], merged.tree)


def hold_left_behind(
    writer: Writer, repo: Repo, trees: Sides[Tree], only_gone: bool = False
) -> int:
    """The person's own entries that are new or changed in `local`, and not so in `remote`."""
    base, old, new = trees.map(_entries_in).all
    owner = repo.record.owner
    lost = [
        LostEdit(entry, new.get(key))
        for key, entry in old.items()
        if all(entry.claim != side[key].claim for side in (base, new) if key in side)
        if key not in new or not only_gone
        if key in new or layout.tombstone_path(key) not in trees.remote
        if entry.meta.get("by") == owner or not writer.memory.teammate(repo, entry)
    ]
    _hold_all(writer, lost, trees.local, _LEFT_BEHIND)
    return len(lost)


def _hold_all(writer: Writer, edits: list[LostEdit], tree: Tree, reason: str = "") -> int:
    projects = {one.label: one for one in projects_in(tree).values()}
    labels = (one.mine.project or "" for one in edits)
    return sum(
        hold_lost_edit(writer, lost, projects.get(label) or Project(label, label), reason)
        for lost, label in zip(edits, labels, strict=True)
    )


def _entries_in(tree: Tree) -> dict[str, Entry]:
    documents = (
        document.parse(path, tree[path].content) for path in filter(layout.is_document, tree)
    )
    return {key: entry for one in documents for key, entry in one.entries.items()}
