"""The person's word on a held operation."""

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.entries.injection import looks_planted
from metadocs.entries.similarity import are_twins
from metadocs.store.repo import Memory
from metadocs.writing.repo_writer import Writer
from metadocs.writing.review import Held, ReviewQueue
from metadocs.writing.transaction import Changes

_REASON = "approved in review"


def approve(writer: Writer, queue: ReviewQueue, held: Held) -> Entry:
    """Write exactly what the review showed. Returns that entry, or the twin that it merged into."""

    def change(changes: Changes) -> Entry:
        if held.proposal.operation == "add":
            return _add(changes, writer, held)
        return _change(changes, writer.memory, held)

    entry = writer.as_person(change)
    queue.settle(held, "approved")
    return entry


def target_of(memory: Memory, held: Held) -> Entry | None:
    return next((one for one in memory.all_entries() if one.id == held.proposal.entry_id), None)


def _add(changes: Changes, writer: Writer, held: Held) -> Entry:
    project, entry = writer.as_recorded(held.proposal.project), held.entry
    if entry.project:
        entry = Entry(f"{project.label}/{entry.path.partition('/')[2]}", entry.raw)
    if written := target_of(writer.memory, held):
        if held.proposal.origin != "person":
            return written
        # The person's edit of an entry that had only moved, as to a team.
        edited = Entry(written.path, entry.raw)
        return changes.put(edited.with_keys(by=written.meta.get("by", "")), "edit", reason=_REASON)
    neighbours = writer.memory.entries_of(entry.project)
    twins = [other for other in neighbours if are_twins(entry.fingerprint, other.fingerprint)]
    twins = [twin for twin in twins if not looks_planted(twin) or looks_planted(entry)]
    # One held for a flaw differs from its twin by that flaw, which the person has just accepted.
    settled = [twin for twin in twins if not twin.is_draft and not held.proposal.hold]
    if settled:
        return changes.put(settled[0].with_receipts(entry.receipts), "confirm", reason=_REASON)
    entry = changes.put(entry, "add", reason=_REASON)
    if entry.id in changes.tombstones:
        changes.bury(entry, "restored", _REASON)
    for draft in (twin for twin in twins if twin.is_draft and not entry.is_draft):
        changes.retire(draft, f"replaced by {entry.id}")
    if entry.project:
        changes.register(project)
    return entry


def _change(changes: Changes, memory: Memory, held: Held) -> Entry:
    target = target_of(memory, held)
    if target is None or target.claim != held.target_claim:
        raise Failure(
            "target_changed",
            f"The entry that {short_id(held.id)} would {held.proposal.operation} has "
            f"{'changed' if target else 'been removed'} since it was held.",
            f"Drop it with `metadocs reject {short_id(held.id)}`, and edit the entry yourself.",
        )
    if held.proposal.operation == "retire":
        changes.retire(target, held.proposal.fields["reason"])
        return target
    entry = held.entry.with_receipts(target.receipts)
    # What the person had made their own stays theirs.
    entry = (
        entry.with_origin("person") if target.is_the_persons and not entry.hand_edited else entry
    )
    return changes.put(entry, "update", old=target, reason=_REASON)
