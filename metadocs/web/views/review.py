"""What is held, why, and the person's word on it."""

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.web import diffs
from metadocs.web.cards import team_of
from metadocs.web.site import Undo
from metadocs.web.views.entry import with_dialogue
from metadocs.web.visit import Visit
from metadocs.writing import approval, operations
from metadocs.writing.review import Held
from metadocs.writing.routing import repo_for
from metadocs.writing.writer import Writer

_SHOWN = 10


def show(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        waiting = approval.waiting(writer)
        pager = visit.pager(len(waiting), _SHOWN)
        items = [_item(visit, writer, held) for held in pager.of(waiting)]
    return visit.page("review.html", items=items, pager=pager)


def approve(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        held = _held(writer, visit.id)
        before = approval.target_of(writer.memory, held)
        approval.approve(writer, held)
        undo = _way_back(held, before, approval.target_of(writer.memory, held))
    return visit.done(f"Approved {visit.quoted(held.entry)}.", "/review", writer, undo)


def reject(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        held = _held(writer, visit.id)
        approval.reject(writer, held)
    said = f"Rejected {visit.quoted(held.entry)}."
    if held.proposal.operation == "trust":
        # The only way back would be to approve it.
        return visit.done(
            f"{said} It stays in the team's repo, unseen by your agents.", "/review", writer
        )
    return visit.done(said, "/review", writer, lambda writer: writer.queue.settle(held, "waiting"))


def _item(visit: Visit, writer: Writer, held: Held) -> dict[str, object]:
    operation = held.proposal.operation
    changes_one = operation in ("update", "retire", "merge")
    target = approval.target_of(writer.memory, held) if changes_one else None
    before = (target or held.entry) if operation == "retire" else target
    after = None if operation == "retire" else held.entry
    absorbed = None
    if operation == "merge":
        absorbed = approval.absorbed_by(repo_for(writer.memory, held), held)
    is_stale = changes_one and (target is None or target.claim != held.target_claim)
    return {
        "held": held,
        "target": target,
        "team": team_of(repo_for(writer.memory, held)) if writer.memory.teams else "",
        "is_stale": is_stale or (operation == "merge" and not absorbed),
        "absorbed": absorbed and diffs.between_entries(absorbed, None, visit.site.scanner, False),
        # As source, so that nothing which would be written is hidden by its markdown.
        "rows": diffs.between_entries(before, after, visit.site.scanner, receipts=False),
        "receipts": with_dialogue(visit.site.paths, held.proposal.receipts or held.entry.receipts),
    }


def _held(writer: Writer, key: str) -> Held:
    if found := next((held for held in approval.waiting(writer) if held.id == key), None):
        return found
    raise Failure("unknown_id", "That is no longer waiting.", "Open Review to see what is.")


def _way_back(held: Held, before: Entry | None, after: Entry | None) -> Undo | None:
    if held.proposal.operation == "trust":
        return lambda writer: approval.reject(writer, held)
    if held.proposal.operation == "merge":
        return lambda writer: operations.restore(writer, held.proposal.absorbed_id)
    if before and after:
        # An edit cannot take an entry back to another file.
        if before == after or before.path != after.path:
            return None
        return lambda writer: operations.edit(writer, after, before.raw.encode())
    if after:
        return lambda writer: operations.forget(writer, [after.id], "approved by mistake")
    return (lambda writer: operations.restore(writer, before.id)) if before else None
