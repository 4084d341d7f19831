"""What was dropped or rejected, why, and taking it after all."""

from collections import Counter

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.entries.entry import Entry
from metadocs.web.cards import to_the_team
from metadocs.web.views.review import card_for, counts_for_tabs
from metadocs.web.visit import Visit
from metadocs.writing import dropped
from metadocs.writing.review import DROPPED_DAYS, ids_changed_by
from metadocs.writing.routing import repo_for

_SHOWN = 10


def show(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        every = dropped.listed(writer)[::-1]
        chosen = [one for one in every if visit.query.get("why", "") in ("", one.drop.code)]
        pager = visit.pager(len(chosen), _SHOWN)
        items = [
            (one, None if one.obstacle else card_for(visit, writer, one.held), _gone(visit, one))
            for one in pager.of(chosen)
        ]
        others = counts_for_tabs(writer)
    reasons = Counter(one.drop.code for one in every).most_common()
    return visit.page(
        "dropped.html", items=items, pager=pager, reasons=reasons, days=DROPPED_DAYS, others=others
    )


def take(visit: Visit) -> Response:
    with visit.site.changing() as (writer, undo):
        if all(one.id != visit.id for one in writer.queue.dropped()):
            raise Failure("unknown_id", "That is no longer listed.", "It may have been taken.")
        one = dropped.find(writer, visit.id)
        if one.obstacle or visit.typed("version") != one.version:
            raise Failure(
                "edit_stale",
                "Nothing was taken: its entry has changed since you opened the list.",
                "Go back, and look at it again.",
            )
        repo = repo_for(writer.memory, one.held)
        entry = dropped.take(writer, one)
    said = f"Took {visit.quoted(entry)} after all.{to_the_team(repo)}"
    return visit.done(said, "/review/dropped", writer, undo)


def _gone(visit: Visit, one: dropped.Dropped) -> Entry | None:
    """The entry whose absence keeps it from being taken."""
    if not (one.obstacle and one.has_text):
        return None
    live = visit.site.live()
    missing = (key for key in ids_changed_by(one.held.proposal) if key not in live)
    return next(map(visit.site.last_known, missing), None)
