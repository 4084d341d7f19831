"""The routes, and what every request goes through."""

import threading
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.diagnostics.failures import report
from metadocs.scanner import Scanner
from metadocs.web.cards import with_titles
from metadocs.web.guard import STATIC, Guard, Keys
from metadocs.web.rendering import render
from metadocs.web.site import Site
from metadocs.web.views import (
    arranging,
    browse,
    dialogue,
    dropped,
    editing,
    entry,
    files,
    history,
    news,
    overview,
    personal,
    review,
    stale,
    waiting,
)
from metadocs.web.visit import Visit, status_for, typed_in

View = Callable[[Visit], Response]

MAX_FORM_BYTES = 16 * 2**20
READS: dict[str, View] = {
    "/": overview.show,
    "/health": overview.show_health,
    "/entries": browse.show,
    "/entries/{id}": entry.show,
    "/entries/{id}/edit": editing.show,
    "/entries/{id}/merge": arranging.show_merge,
    "/dialogue": dialogue.show,
    "/files": files.show,
    "/review": review.show,
    "/review/stale": stale.show,
    "/review/stale/count": stale.show_count,
    "/review/waiting": waiting.show,
    "/review/dropped": dropped.show,
    "/personal": personal.show,
    "/personal/edit": personal.show_editor,
    "/history": history.show,
}
WRITES: dict[str, View] = {
    "/seen": news.keep_all,
    "/pause": overview.set_paused,
    "/undo": overview.undo,
    "/entries/{id}/keep": news.keep,
    "/entries/{id}/refuse": news.refuse,
    "/entries/{id}/confirm": stale.confirm,
    "/entries/{id}/retire": stale.retire,
    "/entries/{id}/edit": editing.save,
    "/entries/{id}/revert": editing.revert,
    "/entries/{id}/pin": entry.set_pinned,
    "/entries/{id}/forget": entry.forget,
    "/entries/{id}/restore": entry.restore,
    "/entries/{id}/merge": arranging.merge,
    "/entries/{id}/move": arranging.move,
    "/review/{id}/approve": review.approve,
    "/review/{id}/reject": review.reject,
    "/review/{id}/take": dropped.take,
    "/personal/edit": personal.save,
    "/personal/topics": personal.add_topic,
}
_SEARCHING = (browse.show, files.show, stale.show, stale.show_count)


def build_app(paths: Paths, keys: Keys) -> ASGIApp:
    site, turn = Site(paths), threading.Lock()

    def endpoint(view: View) -> Callable[[Request], Awaitable[Response]]:
        def in_turn(visit: Visit) -> Response:
            # The memory serves one request at a time, so what is slow is awaited out of turn.
            if view is overview.show_health:
                site.checkup.fresh()
            elif view in _SEARCHING:
                site.warm_up.join()
            if view is stale.show_count:
                # It reads only the search cache. If it fails, the page it counts says why.
                with suppress(Failure, OSError):
                    return view(visit)
            with turn:
                return _answer(view, visit)

        async def respond(request: Request) -> Response:
            form = await _form_of(request)
            path = request.scope["path"].removeprefix(keys.base)
            visit = Visit(site, keys.base, path, request.path_params, request.query_params, form)
            return await run_in_threadpool(in_turn, visit)

        return respond

    def bare(status: int, title: str, message: str, typed: Mapping[str, str] = {}) -> Response:
        return render("bare.html", status, Scanner(), title=title, message=message, typed=typed)

    async def refuse(why: str, own_form: Request | None) -> Response:
        typed = {}
        with suppress(HTTPException):
            typed = typed_in(await _form_of(own_form)) if own_form else {}
        return bare(403, "Nothing was saved" if typed else "This page is private", why, typed)

    def unanswerable(_: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        return bare(error.status_code, error.detail, "Go back, and carry on from there.")

    routes = [
        Route(keys.base + path, endpoint(view), methods=[method])
        for method, views in (("GET", READS), ("POST", WRITES))
        for path, view in views.items()
    ]
    static = Mount(STATIC, StaticFiles(directory=Path(__file__).with_name("static")))
    app = Starlette(routes=[*routes, static], exception_handlers={HTTPException: unanswerable})
    return Guard(app, keys, refuse)


async def _form_of(request: Request) -> dict[str, str]:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_FORM_BYTES:
            raise HTTPException(413, "That is too much text")
    try:
        return dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
    except ValueError:
        raise HTTPException(400, "The form is not UTF-8 text") from None


def _answer(view: View, visit: Visit) -> Response:
    try:
        visit.site.refresh()
        return view(visit)
    except Exception as error:
        problem = report(error, "The page", is_watched=True)
    with suppress(Failure, OSError):
        problem = replace(problem, message=with_titles(problem.message, visit.site.live()))
    return visit.page(
        "failed.html", status_for(problem), problem=problem, typed=typed_in(visit.form)
    )
