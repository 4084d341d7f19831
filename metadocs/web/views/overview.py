"""The first page: what is new, what waits, and whether all is well."""

from contextlib import suppress
from pathlib import Path

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.index.schema import open_index
from metadocs.recall.deliveries import deliveries_since
from metadocs.status.stats import count_up
from metadocs.web import chart
from metadocs.web.site import Site
from metadocs.web.views.news import rows_for
from metadocs.web.views.review import counts_for_tabs
from metadocs.web.visit import Visit
from metadocs.writing import approval, operations

_NEW_SHOWN = 20
_HELD_SHOWN = 3
_COUNTED_SHOWN = 8


def show(visit: Visit) -> Response:
    site = visit.site
    steps, live = site.timeline.steps(site.memory), site.live()
    unseen = site.news(live)
    pager = visit.pager(len(unseen), _NEW_SHOWN)
    held, tokens, others = [], [], {}
    # A database that cannot be read is named under Health, and hides no other part.
    with suppress(Failure), site.writer() as writer:
        held = approval.waiting(writer)[:_HELD_SHOWN]
        others = counts_for_tabs(writer)
    with suppress(Failure), open_index(site.paths) as db:
        tokens = chart.tokens_per_day(db)
    stats, stats_problem = None, None
    try:
        stats = count_up(deliveries_since(site.paths.data_dir, chart.start()), [*live.values()])
    except Failure as failure:
        stats_problem = failure.problem
    return visit.page(
        "overview.html",
        new=rows_for(site, pager.of(unseen), live),
        pager=pager,
        listed=site.remember_list(unseen),
        others=others,
        entries=len(live),
        held=held,
        paused=site.memory.is_paused(),
        added=chart.entries_per_day(steps),
        tokens=tokens,
        stats=stats,
        stats_problem=stats_problem,
        most_listed=_COUNTED_SHOWN,
        health=site.checkup.soon(),
        places=_places(site),
    )


def show_health(visit: Visit) -> Response:
    site = visit.site
    return visit.page("health.html", health=site.checkup.latest(), paused=site.memory.is_paused())


def set_paused(visit: Visit) -> Response:
    paused = visit.typed("paused") == "yes"
    with visit.site.writer() as writer:
        operations.set_paused(writer, paused)
    said = "Paused. What is said until you resume is never distilled." if paused else "Resumed."
    return visit.done(said, "/", writer)


def undo(visit: Visit) -> Response:
    notice = visit.site.notices.get(visit.typed("said"))
    if not notice or not notice.undo:
        raise Failure(
            "nothing_to_undo",
            "That was undone already, or is too long ago.",
            "An entry's own page can restore it, or take it back to an earlier version.",
        )
    with visit.site.writer() as writer:
        notice.undo(writer)
    notice.undo = None
    return visit.done("Undone.", "/", writer)


def _places(site: Site) -> list[tuple[str, Path]]:
    return [
        ("Memory repo", site.memory.home.root),
        *((f"Team {team.name}", team.root) for team in site.memory.teams),
        ("Settings", site.paths.config_file),
        ("Session index and review queue", site.paths.data_dir),
        ("Log", site.paths.log_file),
    ]
