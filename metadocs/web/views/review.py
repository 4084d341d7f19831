"""What is held, why, and the person's word on it."""

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.web import diffs
from metadocs.web.cards import team_of
from metadocs.web.receipts import misquotes_of, with_dialogue
from metadocs.web.visit import Visit
from metadocs.writing import approval
from metadocs.writing.review import Held
from metadocs.writing.routing import repo_for
from metadocs.writing.unmerged import waiting_branches
from metadocs.writing.writer import Writer

_SHOWN = 10
_CHANGING_ONE = ("update", "retire", "merge")


def show(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        waiting = approval.waiting(writer)
        pager = visit.pager(len(waiting), _SHOWN)
        items = [card_for(visit, writer, held) for held in pager.of(waiting)]
        return visit.page("review.html", items=items, pager=pager, others=counts_for_tabs(writer))


def counts_for_tabs(writer: Writer) -> dict[str, int]:
    branches = waiting_branches(writer.memory, writer.queue)
    unmerged = sum(one.changes + one.entries for one in branches)
    return {"waiting": unmerged, "dropped": writer.queue.count_dropped()}


def approve(visit: Visit) -> Response:
    with visit.site.changing() as (writer, undo):
        held = _held(writer, visit.id)
        if _is_outdated(writer, held):
            raise Failure(
                "target_changed",
                f"{visit.quoted(held.entry)} has changed since this was held.",
                "It can only be rejected now. Then edit the entry yourself.",
            )
        approval.approve(writer, held)
    return visit.done(f"Approved {visit.quoted(held.entry)}.", "/review", writer, undo)


def reject(visit: Visit) -> Response:
    with visit.site.changing() as (writer, undo):
        held = _held(writer, visit.id)
        approval.reject(writer, held)
    said = f"Rejected {visit.quoted(held.entry)}."
    if held.proposal.operation == "trust":
        said += " It stays in the team's repo, unseen by your agents."
    return visit.done(said, "/review", writer, undo)


def card_for(visit: Visit, writer: Writer, held: Held) -> dict[str, object]:
    operation = held.proposal.operation
    target = approval.target_of(writer.memory, held) if operation in _CHANGING_ONE else None
    before = (target or held.entry) if operation == "retire" else target
    after = None if operation == "retire" else held.entry
    absorbed = None
    if operation == "merge":
        absorbed = approval.absorbed_by(repo_for(writer.memory, held), held)
    misquotes = misquotes_of(visit.site, held)
    # The receipts that an entry had before would seem to bear out the change.
    receipts = held.proposal.receipts or (() if misquotes else held.entry.receipts)
    return {
        "held": held,
        "target": target,
        "team": team_of(repo_for(writer.memory, held)) if writer.memory.teams else "",
        "is_stale": _is_outdated(writer, held),
        "absorbed": absorbed and diffs.between_entries(absorbed, None, visit.site.scanner, False),
        # As source, so that nothing which would be written is hidden by its markdown.
        "rows": diffs.between_entries(before, after, visit.site.scanner, receipts=False),
        "receipts": with_dialogue(visit.site, receipts),
        "misquotes": misquotes,
    }


def _held(writer: Writer, key: str) -> Held:
    if found := next((held for held in approval.waiting(writer) if held.id == key), None):
        return found
    raise Failure("unknown_id", "That is no longer waiting.", "Open Review to see what is.")


def _is_outdated(writer: Writer, held: Held) -> bool:
    if held.proposal.operation not in _CHANGING_ONE:
        return False
    target = approval.target_of(writer.memory, held)
    if target is None or target.claim != held.target_claim:
        return True
    is_merge = held.proposal.operation == "merge"
    return is_merge and not approval.absorbed_by(repo_for(writer.memory, held), held)
