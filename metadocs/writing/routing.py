"""Which of a person's repos an operation is for. Nothing personal is ever for a team's."""

from dataclasses import replace

from metadocs.entries.entry import compose
from metadocs.entries.hold import HoldCode
from metadocs.entries.ids import derived_id
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import are_twins
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.writing.review import Held

_TEAMMATES = "it would copy a teammate's entry into your personal ones"


def routed(memory: Memory, proposal: Proposal) -> tuple[Repo, Proposal]:
    is_personal = proposal.kind == "user" or proposal.fields.get("scope") == "user"
    if proposal.operation == "add":
        repo = memory.home if is_personal else memory.repo_of(proposal.project)
        is_private = repo is not memory.home and _is_told_at_home(memory, proposal)
        return memory.home if is_private else repo, proposal
    if not memory.teams:
        return memory.home, proposal
    near = memory.entries_of(proposal.project)
    target = next((one for one in near if one.entry.id == proposal.entry_id), None)
    if target is None or target.repo is memory.home:
        return memory.home, proposal
    if is_personal and proposal.operation == "update":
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
                return found.repo
    # An edit of the person's own goes back to where the entry was.
    buried = (one for one in memory.repos if key in one.tombstones())
    if held.proposal.origin == "person" and (repo := next(buried, None)):
        return repo
    return memory.repo_of(held.proposal.project if held.entry.project else None)


def _is_told_at_home(memory: Memory, proposal: Proposal) -> bool:
    """Whether it repeats what the person has kept private of a shared project."""
    kept = [entry for repo, entry in memory.entries_of(proposal.project) if repo is memory.home]
    if not kept or proposal.is_finished:
        return False
    told = compose(kept[0].path, {"kind": proposal.kind}, proposal.fields, proposal.receipts)
    return any(
        (proposal.redone and told.sessions & one.sessions)
        or are_twins(told.fingerprint, one.fingerprint)
        for one in kept
    )
