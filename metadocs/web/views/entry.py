"""One entry, live or gone: its text, its receipts in their dialogue, and its history."""

from contextlib import suppress

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.base.text import one_line, visible
from metadocs.recall import Freshness, ask
from metadocs.recall.hit import STALE
from metadocs.web import diffs
from metadocs.web.cards import is_kept_from_team, marks_by_id, team_of, tell, to_the_team
from metadocs.web.receipts import of_entry, with_dialogue
from metadocs.web.site import Site
from metadocs.web.views.arranging import places_for
from metadocs.web.views.stale import doubts_about
from metadocs.web.visit import Visit
from metadocs.writing import operations

_STEPS_SHOWN = 10


def show(visit: Visit) -> Response:
    site, live = visit.site, visit.site.live()
    steps = [step for step in site.timeline.steps(site.memory) if step.entry_id == visit.id]
    found = live.get(visit.id)
    entry = found.entry if found else site.last_known(visit.id)
    if entry is None:
        raise Failure("unknown_id", "No entry has that id.", "Search for it under Entries.")
    pager = visit.pager(len(steps), _STEPS_SHOWN)
    history = []
    for told in tell(pager.of(steps), live):
        before, after = told.step.versions()
        rows = diffs.between_entries(before, after, site.scanner)
        is_other = bool(found and after and after.claim != entry.claim)
        is_private = bool(found and is_kept_from_team(told.step, found.repo))
        history.append((told, rows, is_other and not is_private))
    freshness = _freshness(site, visit.id) if found else None
    is_stale = bool(freshness and freshness.state == STALE)
    return visit.page(
        "entry.html",
        entry=entry,
        is_live=bool(found),
        team=team_of(found.repo) if found else "",
        root=found.repo.root if found else steps[0].root,
        marks=marks_by_id(site, [found])[entry.id] if found else [],
        receipts=of_entry(site, found) if found else with_dialogue(site, entry.receipts),
        freshness=freshness,
        doubts=doubts_about(site, entry.id) if is_stale else [],
        heir=None if found else live.get(site.memory.heirs().get(entry.id, "")),
        places=places_for(site, found) if found else {},
        history=history,
        pager=pager,
    )


def _freshness(site: Site, entry_id: str) -> Freshness | None:
    if site.warm_up.is_alive():
        return None
    with suppress(Failure):
        hit = ask(site.paths, site.config, lambda recall: recall.get(entry_id, for_owner=True))
        return hit.freshness
    return None


def set_pinned(visit: Visit) -> Response:
    key, pinned = visit.live_entry().entry.id, visit.typed("pinned") == "yes"
    with visit.site.changing() as (writer, undo):
        operations.set_pinned(writer, key, pinned)
    said = "Pinned. A model can now only propose changes to it." if pinned else "Unpinned."
    return visit.done(said, f"/entries/{key}", writer, undo)


def forget(visit: Visit) -> Response:
    repo, entry = visit.live_entry()
    # A button in a list has no field for the person's own.
    if not (reason := one_line(visible(visit.typed("reason") or visit.typed("because")))):
        raise Failure("bad_request", "Nothing was forgotten.", "Go back, and give a reason.")
    with visit.site.changing() as (writer, undo):
        operations.forget(writer, [entry.id], reason)
    said = f"Forgot {visit.quoted(entry)}.{to_the_team(repo)}"
    return visit.done(said, f"/entries/{entry.id}", writer, undo)


def restore(visit: Visit) -> Response:
    if found := visit.site.live().get(visit.id):
        return visit.done(f"{visit.quoted(found.entry)} is back already.", f"/entries/{visit.id}")
    with visit.site.changing() as (writer, undo):
        if all(visit.id not in repo.tombstones() for repo in writer.memory.repos):
            raise Failure(
                "unknown_id",
                "That entry cannot be restored: it was taken back, and not forgotten or retired.",
                "If its approval was undone, it waits under Review.",
            )
        entry = operations.restore(writer, visit.id)
    return visit.done(f"Restored {visit.quoted(entry)}.", f"/entries/{entry.id}", writer, undo)
