"""The person's word on a held operation."""

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.entries.injection import looks_planted
from metadocs.entries.similarity import are_twins
from metadocs.store.repo import Repo
from metadocs.writing.repo_writer import RepoWriter
from metadocs.writing.review import Held, ReviewQueue
from metadocs.writing.transaction import Transaction

_REASON = "approved in review"


def approve(repo_writer: RepoWriter, queue: ReviewQueue, held: Held) -> Entry:
    """Write exactly what the review showed. Returns that entry, or the twin that it merged into."""

    def change(transaction: Transaction) -> Entry:
        if held.proposal.operation == "add":
            return _add(transaction, repo_writer, held)
        return _change(transaction, repo_writer.repo, held)

    entry = repo_writer.as_person(change)
    queue.settle(held, "approved")
    return entry


def target_of(repo: Repo, held: Held) -> Entry | None:
    return next((one for one in repo.all_entries() if one.id == held.proposal.entry_id), None)


def _add(transaction: Transaction, repo_writer: RepoWriter, held: Held) -> Entry:
    project, entry = repo_writer.as_recorded(held.proposal.project), held.entry
    if entry.project:
        entry = Entry(f"{project.label}/{entry.path.partition('/')[2]}", entry.raw)
    if written := target_of(repo_writer.repo, held):
        if held.proposal.origin != "person":
            return written
        # The person's edit of an entry that had only moved, as to a team.
        edited = Entry(written.path, entry.raw)
        return transaction.put(
            edited.with_keys(by=written.meta.get("by", "")), "edit", reason=_REASON
        )
    neighbours = repo_writer.repo.entries_of(entry.project)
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


def _change(transaction: Transaction, repo: Repo, held: Held) -> Entry:
    target = target_of(repo, held)
    if target is None or target.claim != held.target_claim:
        raise Failure(
            "target_changed",
            f"The entry that {short_id(held.id)} would {held.proposal.operation} has "
            f"{'changed' if target else 'been removed'} since it was held.",
            f"Drop it with `metadocs reject {short_id(held.id)}`, and edit the entry yourself.",
        )
    if held.proposal.operation == "retire":
        transaction.retire(target, held.proposal.fields["reason"])
        return target
    entry = held.entry.with_receipts(target.receipts)
    # What the person had made their own stays theirs.
    entry = (
        entry.with_origin("person") if target.is_the_persons and not entry.hand_edited else entry
    )
    return transaction.put(entry, "update", old=target, reason=_REASON)
