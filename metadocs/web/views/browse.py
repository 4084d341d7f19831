"""Browsing and searching."""

from starlette.responses import Response

from metadocs.recall import PERSONAL, Filters, Recall, ask
from metadocs.web.cards import entries_with_marks
from metadocs.web.visit import Visit

_SHOWN = 30


def show(visit: Visit) -> Response:
    return ask(visit.site.paths, visit.site.config, lambda recall: _page(visit, recall))


def _page(visit: Visit, recall: Recall) -> Response:
    words = visit.query.get("q", "")
    chosen = {name: visit.query.get(name, "") for name in Filters._fields}
    # While the person types, the script asks for the results alone.
    whole = visit.query.get("part") != "results"
    hits, pager = visit.paged(lambda offset: recall.browse(words, chosen, offset, _SHOWN), _SHOWN)
    found = entries_with_marks(visit.site, hits)
    problems, project = recall.notices, chosen["project"]
    if project not in ("", PERSONAL) and not recall.knows_project(project):
        problems.append(recall.unknown_project(project).problem)
    return visit.page(
        "browse.html" if whole else "results.html",
        words=words,
        chosen=chosen,
        facets=recall.facets() if whole else {},
        found=found,
        pager=pager,
        problems=problems,
        is_narrowed=bool(words.strip()) or any(chosen.values()),
    )
