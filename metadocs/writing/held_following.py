"""Keeping the review queue true when entries move, and when projects are renamed or merged."""

from collections.abc import Mapping
from dataclasses import replace

from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, counterpart
from metadocs.entries.proposal import Proposal
from metadocs.entries.relabelling import in_folder
from metadocs.store.memory import Located, Memory
from metadocs.writing.review import Held, ReviewQueue


def follow_places(queue: ReviewQueue, memory: Memory) -> None:
    """It goes by the memory as it is, so it also follows what a sync has brought."""
    if astray := [key for key, *target in queue.targets() if _has_moved(memory, *target)]:
        live = {one.entry.id: one for one in memory.all_entries()}
        queue.rewrite(astray, lambda held: _with_its_entry(held, live, memory))
    # A team's record may rename a project, but has no say in which of the person's it is.
    renamed = {
        (old.id, old.label): one
        for repo in reversed(memory.repos)
        for one in repo.projects()
        for old in one.former
        if repo is memory.home or old.id == one.id
    }
    queue.rewrite(queue.of_projects(renamed), lambda held: _in_project(held, renamed))


def where_its_entry_is(memory: Memory, proposal: Proposal) -> Proposal:
    """For a change that has waited, under the project where its work was done."""
    near = (one.entry.id for one in memory.entries_of(proposal.project))
    if proposal.operation == "add" or proposal.entry_id in near:
        return proposal
    found = next((one for one in memory.all_entries() if one.entry.id == proposal.entry_id), None)
    return replace(proposal, project=(found and _project_of(memory, found)) or proposal.project)


def _has_moved(memory: Memory, state: str, path: str, entry_id: str) -> bool:
    if any(entry_id in repo.document(path).entries for repo in memory.repos):
        return False
    # A rejection is kept for good, and must not have every commit look for an entry that is gone.
    stones = (repo.root / layout.tombstone_path(entry_id) for repo in memory.repos)
    return state != "rejected" or not any(stone.exists() for stone in stones)


def _with_its_entry(held: Held, live: Mapping[str, Located], memory: Memory) -> Held:
    proposal, was = held.proposal, held.entry.project
    found = live.get(proposal.entry_id)
    if not (found and was and (label := found.entry.project)) or label == was:
        return held

    def claim_now(entry_id: str, claim: str) -> str:
        """A claim covers the entry's file. It is renewed only if the words are the same."""
        entry = live[entry_id].entry if entry_id in live else None
        is_same = entry and Entry(in_folder(entry.path, was), entry.raw).claim == claim
        return entry.claim if entry and is_same else claim

    held = replace(held, entry=Entry(in_folder(held.entry.path, label), held.entry.raw))
    if held.target_claim is None:
        # It waits for work, which is looked for in the checkout where it was done.
        return held
    proposal = replace(
        proposal,
        project=_project_of(memory, found) or proposal.project,
        absorbed_claim=claim_now(proposal.absorbed_id, proposal.absorbed_claim),
    )
    claim = claim_now(proposal.entry_id, held.target_claim)
    return replace(held, proposal=proposal, target_claim=claim)


def _project_of(memory: Memory, found: Located) -> Project | None:
    recorded = (one for one in found.repo.projects() if one.label == found.entry.project)
    return next((counterpart(one, memory.own_projects()) or one for one in recorded), None)


def _in_project(held: Held, renamed: Mapping[tuple[str, str], Project]) -> Held:
    entry, was = held.entry, held.proposal.project
    now = renamed.get((was.id, was.label), was)
    if held.proposal.operation == "add" and entry.project == was.label:
        entry = Entry(in_folder(entry.path, now.label), entry.raw)
    project = replace(was, id=now.id, label=now.label)
    return replace(held, entry=entry, proposal=replace(held.proposal, project=project))
