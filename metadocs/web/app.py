"""The routes, and what every request goes through."""

import threading
from collections.abc import Awaitable, Callable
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

from metadocs.base.paths import Paths
from metadocs.diagnostics.failures import report
from metadocs.scanner import Scanner
from metadocs.web.guard import STATIC, Guard, Keys
from metadocs.web.rendering import render
from metadocs.web.site import Site
from metadocs.web.views import browse, editing, entry, history, overview, personal, review
from metadocs.web.visit import Visit, status_for

View = Callable[[Visit], Response]

MAX_FORM_BYTES = 16 * 2**20
READS: dict[str, View] = {
    "/": overview.show,
    "/health": overview.show_health,
    "/entries": browse.show,
    "/entries/{id}": entry.show,
    "/entries/{id}/edit": editing.show,
    "/review": review.show,
    "/personal": personal.show,
    "/personal/edit": personal.show_editor,
    "/history": history.show,
}
WRITES: dict[str, View] = {
    "/seen": overview.mark_seen,
    "/pause": overview.set_paused,
    "/undo": overview.undo,
    "/entries/{id}/keep": overview.keep,
    "/entries/{id}/edit": editing.save,
    "/entries/{id}/revert": editing.revert,
    "/entries/{id}/pin": entry.set_pinned,
    "/entries/{id}/forget": entry.forget,
    "/entries/{id}/restore": entry.restore,
    "/review/{id}/approve": review.approve,
    "/review/{id}/reject": review.reject,
    "/personal/edit": personal.save,
    "/personal/topics": personal.add_topic,
}


def build_app(paths: Paths, keys: Keys) -> ASGIApp:
    site, turn = Site(paths), threading.Lock()

    def endpoint(view: View) -> Callable[[Request], Awaitable[Response]]:
        def in_turn(visit: Visit) -> Response:
            # The memory serves one request at a time, so what is slow is awaited out of turn.
            if view is overview.show_health:
                site.checkup.fresh()
            elif view is browse.show:
                site.warm_up.join()
            with turn:
                return _answer(view, visit)

        async def respond(request: Request) -> Response:
            form = await _form_of(request)
            path = request.scope["path"].removeprefix(keys.base)
            visit = Visit(site, keys.base, path, request.path_params, request.query_params, form)
            return await run_in_threadpool(in_turn, visit)

        return respond

    def bare(status: int, title: str, message: str) -> Response:
        return render("bare.html", status, Scanner(), title=title, message=message)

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
    return Guard(app, keys, lambda why: bare(403, "This page is private", why))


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
    return visit.page(
        "failed.html", status_for(problem), problem=problem, typed=visit.typed("text")
    )
