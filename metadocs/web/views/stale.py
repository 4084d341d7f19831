"""Entries that the code has left behind, what git shows against each, and the person's word."""

import time

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.recall import Recall, ask
from metadocs.recall.freshness.verdict import Doubt, reason_for
from metadocs.web.cards import marks_of, team_of, to_the_team
from metadocs.web.rendering import render
from metadocs.web.site import Site
from metadocs.web.views.review import counts_for_tabs
from metadocs.web.visit import Visit
from metadocs.writing import operations

_SHOWN = 10
# A slow count is not repeated for each click of a review.
_SLOW_SECONDS = 0.2
_REUSED_SECONDS = 60


def show(visit: Visit) -> Response:
    return ask(visit.site.paths, visit.site.config, lambda recall: _page(visit, recall))


def show_count(visit: Visit) -> Response:
    """For the script to fill in, since it may have to wait for git."""
    site = visit.site
    total, reused_until = site.stale_count
    if (started := time.monotonic()) >= reused_until:
        _, total = ask(site.paths, site.config, lambda recall: recall.stale(0, 0))
        now = time.monotonic()
        site.stale_count = total, now + _REUSED_SECONDS if now - started > _SLOW_SECONDS else 0
    return render("stale_count.html", 200, site.scanner, total=total)


def _page(visit: Visit, recall: Recall) -> Response:
    hits, pager = visit.paged(lambda offset: recall.stale(offset, _SHOWN), _SHOWN)
    visit.site.stale_count = pager.total, 0
    live, doubts = visit.site.live(), recall.checker.known_doubts([hit.id for hit in hits])
    items = [
        (found.entry, marks_of(hit, found.repo), doubts.get(hit.id, []), team_of(found.repo))
        for hit in hits
        if (found := live.get(hit.id))
    ]
    with visit.site.writer() as writer:
        others = counts_for_tabs(writer)
    return visit.page(
        "stale.html", items=items, pager=pager, problems=recall.notices, others=others
    )


def doubts_about(site: Site, entry_id: str) -> list[Doubt]:
    def check(recall: Recall) -> list[Doubt]:
        recall.checker.by_id([entry_id])
        return recall.checker.known_doubts([entry_id]).get(entry_id, [])

    return ask(site.paths, site.config, check)


def confirm(visit: Visit) -> Response:
    entry, doubts = visit.live_entry().entry, _shown_doubts(visit)
    evidence = [doubt.evidence for doubt in doubts]
    with visit.site.changing() as (writer, undo):
        operations.confirm(writer, entry.id, evidence, f"although {reason_for(doubts)}")
    said = f"Confirmed that {visit.quoted(entry)} still holds."
    return visit.done(said, f"/entries/{entry.id}", writer, undo)


def retire(visit: Visit) -> Response:
    found, reason = visit.live_entry(), reason_for(_shown_doubts(visit))
    with visit.site.changing() as (writer, undo):
        operations.retire(writer, found, reason)
    said = f"Retired {visit.quoted(found.entry)}.{to_the_team(found.repo)}"
    return visit.done(said, f"/entries/{found.entry.id}", writer, undo)


def _shown_doubts(visit: Visit) -> list[Doubt]:
    """The person's word covers no evidence that they have not seen."""
    shown = visit.typed("evidence").split()
    if doubts := [one for one in doubts_about(visit.site, visit.id) if one.evidence in shown]:
        return doubts
    raise Failure(
        "edit_stale",
        "Nothing was changed: the entry is no longer stale for the reason that was shown.",
        "Go back, and look at it again.",
    )
