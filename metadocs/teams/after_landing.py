"""Applying what waited, once its work has landed.

Each thing is written where it belongs before it stops waiting, so a crash loses none, and the
gate knows a repeat.
"""

from collections.abc import Iterator
from dataclasses import replace

from metadocs.base.errors import Problem, collect_failures
from metadocs.entries.entry import Entry
from metadocs.entries.proposal import Proposal
from metadocs.teams import publishing
from metadocs.writing.gate import Verdict
from metadocs.writing.review import LANDED, Held, ids_changed_by
from metadocs.writing.unmerged import Bound, Unmerged, waiting_entries
from metadocs.writing.writer import Paused, Writer

_ACTOR = "distiller"


def apply_landed(writer: Writer, unmerged: Unmerged, failures: list[Problem]) -> Iterator[Verdict]:
    """Changes go first, so that no entry merges into one that its own work retires.

    One project's failure stops no other. Raises Paused.
    """
    if writer.memory.is_paused():
        raise Paused
    landed: dict[str, list[Held]] = {}
    for held in writer.queue.unmerged():
        project, basis, day = held.proposal.project, held.proposal.basis, held.proposal.date
        if held.hold == LANDED or unmerged.landed(project, basis, day) == "landed":
            landed.setdefault(project.id, []).append(held)
    for changes in landed.values():
        with collect_failures(failures):
            yield from _apply(writer, changes, failures)
    for bound in waiting_entries(writer.memory, writer.queue):
        if not unmerged.entry_waits(bound.project, bound.entry):
            with collect_failures(failures):
                yield from _hand_over(writer, bound)
    if not failures:
        writer.queue.drop_traces_except(unmerged.traced)


def _apply(writer: Writer, changes: list[Held], failures: list[Problem]) -> Iterator[Verdict]:
    project = changes[0].proposal.project
    if problems := writer.unwritable(project):
        failures += problems
        return
    live = {entry.id: entry for _, entry in writer.memory.entries_of(project)}
    changes = [_redated(held, live) for held in changes]
    writer.queue.mark_landed(changes)
    # One at a time: only the last step may be repeated, or it could undo the one after it.
    for held in changes:
        yield writer.propose_landed(held.proposal, _ACTOR)
        writer.queue.remove(held)


def _redated(held: Held, live: dict[str, Entry]) -> Held:
    """Dialogue that only confirmed an entry meanwhile told of the code before the work landed."""
    proposal = held.proposal
    targets = [live[key] for key in ids_changed_by(proposal) if key in live]
    if any(one.day > proposal.date for one in targets):
        return held
    date = max([proposal.date, *(one.last_receipt_day for one in targets)])
    return replace(held, proposal=replace(proposal, date=date))


def _hand_over(writer: Writer, bound: Bound) -> Iterator[Verdict]:
    project, team, entry = bound
    if entry not in publishing.private_entries(writer, project):
        return
    twin_id = None
    if entry.is_the_persons:
        if publishing.move_out(writer, team, {project: [entry]}):
            yield Verdict("added", entry)
            return
    else:
        verdict = writer.propose_landed(_as_proposal(bound), _ACTOR, team)
        yield verdict
        twin_id = verdict.twin_id
        if entry.id in writer.queue.held_additions():
            return
    publishing.settle(writer, bound, twin_id)


def _as_proposal(bound: Bound) -> Proposal:
    entry = bound.entry
    return Proposal(
        operation="add",
        entry_id=entry.id,
        project=bound.project,
        kind=entry.kind,
        fields=dict(entry.fields),
        receipts=entry.receipts,
        date=entry.meta["date"],
        origin=entry.origin,
        draft=entry.is_draft,
        basis=entry.basis,
    )
