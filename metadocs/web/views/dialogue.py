"""Searching what was said, and reading a session around it."""

from starlette.responses import Response

from metadocs.distill.receipts import occurs_in
from metadocs.index.queries import labels
from metadocs.recall import Outlet
from metadocs.recall.dialogue.search import DialogueQuery, search_dialogue
from metadocs.status.sources import session_dialogue
from metadocs.web.visit import Visit

_FOUND_SHOWN = 30
_TURNS_SHOWN = 20


def show(visit: Visit) -> Response:
    return _session(visit) if visit.query.get("session") else _search(visit)


def _search(visit: Visit) -> Response:
    site, words, project = visit.site, visit.query.get("q", ""), visit.query.get("project", "")
    outlet = Outlet(site.paths, site.config, to_person=True)
    asked = DialogueQuery(words, "", project or None, not project, _FOUND_SHOWN)
    return visit.page(
        "dialogue.html",
        words=words,
        found=search_dialogue(outlet, asked) if words.strip() else [],
        most=_FOUND_SHOWN,
        project=project,
        projects=sorted(set(labels(site.paths.index_file).values())),
        paused=site.memory.is_paused(),
    )


def _session(visit: Visit) -> Response:
    site = visit.site
    quote = site.quotes.get(visit.query.get("at", ""), "").strip("…")
    session, turns, _ = session_dialogue(site.paths, site.config, visit.query["session"])
    places = (place for place, (_, text) in enumerate(turns) if occurs_in(quote, text))
    found = next(places, None) if quote else None
    pager = visit.pager(len(turns), _TURNS_SHOWN, opening_at=found or 0)
    shown = [(*turn, place == found) for place, turn in enumerate(pager.of(turns), pager.offset)]
    return visit.page("session.html", session=session, turns=shown, quote=quote, pager=pager)
