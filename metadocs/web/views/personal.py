"""USER.md and the topics."""

from urllib.parse import urlencode

from starlette.responses import Response

from metadocs import config
from metadocs.base.errors import Failure, Problem
from metadocs.base.text import counted
from metadocs.config import values
from metadocs.entries import layout
from metadocs.recall import PERSONAL
from metadocs.web import diffs
from metadocs.web.visit import Visit, status_for
from metadocs.writing import personal

_ENTRIES_SHOWN = 20


def show(visit: Visit, problem: Problem | None = None) -> Response:
    repo = visit.site.memory.home
    return visit.page(
        "personal.html",
        status_for(problem) if problem else 200,
        documents=[repo.document(path) for path in _paths(visit)],
        shown=_ENTRIES_SHOWN,
        personal=PERSONAL,
        problem=problem,
    )


def show_editor(visit: Visit) -> Response:
    path, repo = _chosen(visit), visit.site.memory.home
    text = repo.document(path).text
    return visit.page(
        "document.html",
        path=path,
        text=text.removeprefix("\ufeff") or layout.heading_for(path),
        version=personal.version_of(text),
        problem=repo.fault_in(path),
        rows=None,
    )


def save(visit: Visit) -> Response:
    path, typed, repo = _chosen(visit), visit.typed("text"), visit.site.memory.home
    try:
        with visit.site.changing() as (writer, undo):
            before, after = personal.save(writer, path, visit.typed("version"), typed)
    except Failure as failure:
        now, is_stale = repo.document(path).text, failure.problem.code == "edit_stale"
        return visit.page(
            "document.html",
            status_for(failure.problem),
            path=path,
            text=typed,
            # Having been shown what is new, the person may save over it.
            version=personal.version_of(now) if is_stale else visit.typed("version"),
            problem=failure.problem,
            rows=diffs.between(now, typed, visit.site.scanner) if is_stale else None,
        )
    if before.text == after.text:
        return visit.done("Nothing was changed.", "/personal", writer)
    gone = (before.entries.keys() - after.entries.keys()) & repo.tombstones().keys()
    forgot = f", and forgot {counted(len(gone), 'entry', 'entries')}" if gone else ""
    return visit.done(f"Saved {path}{forgot}.", "/personal", writer, undo)


def add_topic(visit: Visit) -> Response:
    site, name = visit.site, "-".join(visit.typed("name").lower().split())
    try:
        if values.topics([name]) != (name,):
            raise ValueError
    except ValueError:
        remedy = "Use up to 64 of the letters a to z, digits, - and _."
        return show(visit, Problem("bad_request", "That cannot be a topic's name.", remedy))
    is_new = personal.topic_path(name) not in _paths(visit)
    with site.writer() as writer:
        personal.add_topic(writer, name)
    # Only a listed topic can take a note from the model.
    if name not in site.config.topics:
        config.save(site.paths.config_file, {"topics": (*site.config.topics, name)})
    editor = f"/personal/edit?{urlencode({'file': personal.topic_path(name)})}"
    said = f"Added the topic {name}." if is_new else f"The topic {name} was there already."
    return visit.done(said, editor, writer)


def _paths(visit: Visit) -> list[str]:
    listed = map(personal.topic_path, visit.site.config.topics)
    return sorted({*visit.site.memory.home.paths_of(None), *listed})


def _chosen(visit: Visit) -> str:
    path = visit.query.get("file", "")
    if path not in _paths(visit):
        raise Failure("unknown_id", "There is no such personal file.", "Pick one under Personal.")
    return path
