"""Which of a person's repos an operation is for. Nothing personal is ever for a team's."""

from dataclasses import replace

from metadocs.entries.entry import compose
from metadocs.entries.ids import derived_id
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import are_twins
from metadocs.store.memory import Shelf, Shelved
from metadocs.store.repo import Memory
from metadocs.writing.review import Held

_TEAMMATES = "it would copy a teammate's entry into your personal ones"


def routed(shelf: Shelf, proposal: Proposal) -> tuple[Memory, Proposal]:
    is_personal = proposal.kind == "user" or proposal.fields.get("scope") == "user"
    if proposal.operation == "add":
        memory = shelf.home if is_personal else shelf.memory_of(proposal.project)
        is_private = memory is not shelf.home and _is_told_at_home(shelf, proposal)
        return shelf.home if is_private else memory, proposal
    target = _target(shelf, proposal) if shelf.teams else None
    if target is None or target.memory is shelf.home:
        return shelf.home, proposal
    if is_personal and proposal.operation == "update":
        # The team keeps its entry, and the person gets one of their own.
        key = derived_id(proposal.entry_id, proposal.date, *proposal.fields.values())
        fields = {**target.entry.fields, **proposal.fields}
        hold = proposal.hold or (_TEAMMATES if shelf.teammate(*target) else "")
        return shelf.home, replace(
            proposal, operation="add", entry_id=key, fields=fields, hold=hold
        )
    if shelf.memory_of(proposal.project) is not target.memory:
        hold = "it would change a team's project that you only read"
        return target.memory, replace(proposal, hold=proposal.hold or hold)
    return target.memory, proposal


def memory_for(shelf: Shelf, held: Held) -> Memory:
    """Where an approval would write."""
    key = held.proposal.entry_id
    live = shelf.all_entries() if shelf.teams else ()
    if found := next((one for one in live if one.entry.id == key), None):
        return found.memory
    # An edit of the person's own goes back to where the entry was.
    buried = (one for one in shelf.memories if key in one.tombstones())
    if held.proposal.origin == "person" and (memory := next(buried, None)):
        return memory
    return shelf.memory_of(held.proposal.project if held.entry.project else None)


def _is_told_at_home(shelf: Shelf, proposal: Proposal) -> bool:
    """Whether it repeats what the person has kept private of a shared project."""
    kept = [entry for memory, entry in shelf.entries_of(proposal.project) if memory is shelf.home]
    if not kept or proposal.is_finished:
        return False
    told = compose(kept[0].path, {"kind": proposal.kind}, proposal.fields, proposal.receipts)
    return any(
        (proposal.redone and told.sessions & one.sessions)
        or are_twins(told.fingerprint, one.fingerprint)
        for one in kept
    )


def _target(shelf: Shelf, proposal: Proposal) -> Shelved | None:
    near = shelf.entries_of(proposal.project)
    return next((one for one in near if one.entry.id == proposal.entry_id), None)
