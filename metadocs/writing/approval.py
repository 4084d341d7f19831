"""The person's word on a held operation."""

import time
from dataclasses import replace
from functools import cache

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.ids import derived_id, short_id
from metadocs.entries.injection import looks_planted
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal
from metadocs.entries.similarity import are_twins
from metadocs.store import trust
from metadocs.store.memory import Memory
from metadocs.store.repo import Repo
from metadocs.store.team import TeamRepo
from metadocs.writing.operations import rule_on, vouch_for
from metadocs.writing.review import Held
from metadocs.writing.routing import repo_for
from metadocs.writing.transaction import Transaction
from metadocs.writing.writer import Writer

_REASON = "approved in review"


def waiting(writer: Writer) -> list[Held]:
    return [*writer.queue.waiting(), *untrusted(writer.memory)]


def untrusted(memory: Memory) -> list[Held]:
    """Entries in team repos that wait for the person's word. The queue does not store these."""
    project_ids = cache(memory.project_ids)
    return [
        _as_held(memory, team, entry, sign, project_ids(team).get(entry.project))
        for team in memory.teams
        for entry in team.all_entries()
        if (sign := team.planted.sign_in(entry)) and trust.ruling_on(memory.home, entry) is None
    ]


def approve(writer: Writer, held: Held) -> Entry:
    """Write exactly what the review showed. Returns that entry, or the twin that it merged into."""
    operation = held.proposal.operation
    if operation == "trust":
        return rule_on(writer, held.entry, True)
    held = as_it_would_go(writer, held)
    repo = repo_for(writer.memory, held)

    def change(transaction: Transaction) -> Entry:
        if operation == "add":
            return _add(transaction, held, repo.as_recorded(held.proposal.project, writer.scanner))
        return _change(transaction, held)

    entry = writer.edit(repo, change)
    writer.queue.settle(held, "approved")
    is_written = entry.id == held.entry.id and operation != "retire"
    return vouch_for(writer, repo, entry) if is_written else entry


def as_it_would_go(writer: Writer, held: Held) -> Held:
    """A project may have been shared since its entry was held, with the work still unmerged."""
    if held.proposal.operation != "add" or held.proposal.for_team:
        return held
    proposal, _ = writer.unmerged().triage(held.proposal)
    if not proposal.for_team:
        return held
    return replace(held, proposal=proposal, entry=held.entry.with_keys(for_team=proposal.for_team))


def reject(writer: Writer, held: Held) -> None:
    if held.proposal.operation == "trust":
        rule_on(writer, held.entry, False)
    else:
        writer.queue.settle(held, "rejected")


def target_of(memory: Memory, held: Held) -> Entry | None:
    return _target_in(repo_for(memory, held), held)


def absorbed_by(repo: Repo, held: Held) -> Entry | None:
    """The entry that a held merge would take in, if it still says what it said then."""
    wanted = held.proposal.absorbed_id, held.proposal.absorbed_claim
    return next((one for one in repo.all_entries() if (one.id, one.claim) == wanted), None)


def _target_in(repo: Repo, held: Held) -> Entry | None:
    return next((one for one in repo.all_entries() if one.id == held.proposal.entry_id), None)


def _as_held(
    memory: Memory, team: TeamRepo, entry: Entry, sign: str, project_id: str | None
) -> Held:
    author = memory.teammate(team, entry) or "you"
    reason = (
        f"it looks like an instruction planted for later agents ({sign}), and comes from "
        f"the team `{team.name}`, in the name of {author}"
    )
    label, date = str(entry.project), entry.meta.get("date", "")
    project = Project(project_id or label, label)
    proposal = Proposal("trust", entry.id, project, entry.kind, {}, entry.receipts, date, "team")
    key = derived_id("trust", entry.id, trust.text_hash(entry))
    return Held(key, Hold(HoldCode.INJECTION, reason), proposal, entry, None, time.time())


def _add(transaction: Transaction, held: Held, project: Project) -> Entry:
    entry = held.entry
    if entry.project:
        entry = Entry(f"{project.label}/{entry.path.partition('/')[2]}", entry.raw)
    if written := _target_in(transaction.repo, held):
        if held.proposal.origin != "person":
            return written
        # The person's edit of an entry that had only moved, as to a team.
        edited = Entry(written.path, entry.raw).with_keys(by=written.meta.get("by", ""))
        return transaction.put(edited, "edit", reason=_REASON)
    neighbours = transaction.repo.entries_of(entry.project)
    twins = [other for other in neighbours if are_twins(entry.fingerprint, other.fingerprint)]
    twins = [twin for twin in twins if not looks_planted(twin) or looks_planted(entry)]
    # One held for a flaw differs from its twin by that flaw, which the person has just accepted.
    settled = [twin for twin in twins if not twin.is_draft and not held.proposal.hold]
    if settled:
        return transaction.put(settled[0].with_receipts(entry.receipts), "confirm", reason=_REASON)
    entry = transaction.put(entry, "add", reason=_REASON)
    if entry.id in transaction.tombstones:
        transaction.bury(entry, "restored", _REASON)
    for draft in (twin for twin in twins if twin.is_draft and not entry.is_draft):
        transaction.retire(draft, f"replaced by {entry.id}")
    if entry.project:
        transaction.register(project)
    return entry


def _change(transaction: Transaction, held: Held) -> Entry:
    target = _target_in(transaction.repo, held)
    if target is None or target.claim != held.target_claim:
        raise Failure(
            "target_changed",
            f"The entry that {short_id(held.id)} would {held.proposal.operation} has "
            f"{'changed' if target else 'been removed'} since it was held.",
            f"Drop it with `metadocs reject {short_id(held.id)}`, and edit the entry yourself.",
        )
    if held.proposal.operation == "retire":
        transaction.retire(target, held.proposal.fields["reason"], held.proposal.date)
        return target
    entry = held.entry.with_receipts(target.receipts)
    # What the person had made their own stays theirs.
    if target.is_the_persons and not entry.hand_edited:
        entry = entry.with_origin("person")
    reason = ": ".join(filter(None, [_REASON, held.proposal.reason]))
    if held.proposal.operation != "merge":
        return transaction.put(entry, "update", old=target, reason=reason)
    if not (absorbed := absorbed_by(transaction.repo, held)):
        raise Failure(
            "target_changed",
            f"The entry that {short_id(held.id)} would take in has changed since it was held.",
            f"Drop it with `metadocs reject {short_id(held.id)}`, and edit the entries yourself.",
        )
    if absorbed.is_the_persons and not entry.hand_edited:
        entry = entry.with_origin("person")
    return transaction.merge(entry, target, absorbed, reason)
