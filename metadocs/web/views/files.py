"""A file's history: the entries whose work edited it, and those that cite it."""

from starlette.responses import Response

from metadocs.recall import Recall, ask
from metadocs.web.cards import entries_with_marks
from metadocs.web.visit import Visit

_FILES_SHOWN = 30
_ENTRIES_SHOWN = 30


def show(visit: Visit) -> Response:
    return ask(visit.site.paths, visit.site.config, lambda recall: _page(visit, recall))


def _page(visit: Visit, recall: Recall) -> Response:
    path = visit.query.get("q", "").strip()
    hits, pager = visit.paged(
        lambda offset: recall.browse_file(path, offset, _ENTRIES_SHOWN), _ENTRIES_SHOWN
    )
    found = entries_with_marks(visit.site, hits)
    files = [one for one in recall.files_like(path, _FILES_SHOWN) if one[0] != path]
    return visit.page("files.html", words=path, found=found, pager=pager, files=files)
