"""Which of a person's repos an operation is for. Nothing personal is ever for a team's."""

from dataclasses import replace

from metadocs.entries import layout
from metadocs.entries.drop import Drop, DropCode
from metadocs.entries.entry import Entry, compose
from metadocs.entries.hold import HoldCode
from metadocs.entries.ids import derived_id, short_id
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import are_twins
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.writing.review import Held

# The key in the comment of an entry at home that goes to a team once its work has landed.
FOR_TEAM = "for_team"
_TEAMMATES = "it would copy a teammate's entry into your personal ones"


def is_personal(proposal: Proposal) -> bool:
    return proposal.kind == "user" or proposal.fields.get("scope") == "user"


def routed(memory: Memory, proposal: Proposal) -> tuple[Repo, Proposal]:
    if proposal.operation == "add":
        if told := _told_in_another_project(memory, proposal):
            reason = f"its story is {short_id(told.id)}, which is now in another project"
            return memory.home, replace(proposal, drop=Drop(DropCode.CORRECTED, reason))
        repo = memory.home if is_personal(proposal) else memory.repo_of(proposal.project)
        is_private = repo is not memory.home and _is_told_at_home(memory, proposal)
        return memory.home if is_private else repo, proposal
    if not memory.teams:
        return memory.home, proposal
    near = memory.entries_of(proposal.project)
    target = next((one for one in near if one.entry.id == proposal.entry_id), None)
    if target is None or target.repo is memory.home:
        return memory.home, proposal
    if is_personal(proposal) and proposal.operation == "update":
        # The team keeps its entry, and the person gets one of their own.
        key = derived_id(proposal.entry_id, proposal.date, *proposal.fields.values())
        fields = {**target.entry.fields, **proposal.fields}
        own = replace(proposal, operation="add", entry_id=key, fields=fields)
        if memory.teammate(*target):
            own = own.held_for(HoldCode.COPIED, _TEAMMATES)
        return memory.home, own
    if memory.repo_of(proposal.project) is not target.repo:
        reason = "it would change a team's project that you only read"
        return target.repo, proposal.held_for(HoldCode.PROTECTED, reason)
    return target.repo, proposal


def repo_for(memory: Memory, held: Held) -> Repo:
    """Where an approval would write."""
    key = held.proposal.entry_id
    if memory.teams:
        for found in memory.all_entries():
            if found.entry.id == key:
                return _bound_for(memory, held, found.entry) or found.repo
    if held.proposal.for_team:
        return memory.home
    # An edit of the person's own goes back to where the entry was.
    buried = (one for one in memory.repos if key in one.tombstones())
    if held.proposal.origin == "person" and (repo := next(buried, None)):
        return repo
    return memory.repo_of(held.proposal.project if held.entry.project else None)


def _bound_for(memory: Memory, held: Held, entry: Entry) -> Repo | None:
    """The team, for an entry that was held on its way there after its work had landed."""
    proposal = held.proposal
    if proposal.operation != "add" or proposal.for_team or proposal.origin == "person":
        return None
    return memory.repo_of(proposal.project) if entry.meta.get(FOR_TEAM) else None


def twins_at_home(memory: Memory, proposal: Proposal) -> list[Entry]:
    kept = [entry for repo, entry in memory.entries_of(proposal.project) if repo is memory.home]
    if not kept or proposal.is_finished:
        return []
    told = compose(kept[0].path, {"kind": proposal.kind}, proposal.fields, proposal.receipts)
    return [
        one
        for one in kept
        if one.id == proposal.entry_id
        or (proposal.redone and told.sessions & one.sessions)
        or are_twins(told.fingerprint, one.fingerprint)
    ]


def _told_in_another_project(memory: Memory, proposal: Proposal) -> Entry | None:
    """For a redo: an entry from the same session, which the person has moved."""
    if not proposal.redone or proposal.drop or proposal.is_finished or is_personal(proposal):
        return None
    path = layout.path_for(proposal.kind, proposal.fields, proposal.project.label)
    told = compose(path, {"kind": proposal.kind}, proposal.fields, proposal.receipts)
    own = {entry.id for _, entry in memory.entries_of(proposal.project)}
    others = (entry for _, entry in memory.all_entries() if entry.project and entry.id not in own)
    retold = (one for one in others if told.sessions & one.sessions)
    return next((one for one in retold if are_twins(told.fingerprint, one.fingerprint)), None)


def _is_told_at_home(memory: Memory, proposal: Proposal) -> bool:
    """Whether it waits for its work, or repeats what the person has kept private."""
    if proposal.for_team:
        return True
    # What other work has landed does not wait for a twin whose own may never land.
    return any(
        not twin.meta.get(FOR_TEAM) or proposal.basis.branch in ("", twin.basis.branch)
        for twin in twins_at_home(memory, proposal)
    )
