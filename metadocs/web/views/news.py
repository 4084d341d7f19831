"""What others have changed, and the person's decision on each entry."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.base.text import counted
from metadocs.entries.entry import Entry
from metadocs.status import news
from metadocs.status.news import NewsItem
from metadocs.store.memory import Located
from metadocs.store.timeline import Step
from metadocs.web import diffs
from metadocs.web.cards import Told, is_kept_from_team, marks_by_id, tell, to_the_team
from metadocs.web.site import Site
from metadocs.web.visit import Visit
from metadocs.writing.going_back import refuse_change

_MERGED = re.compile(r"merged with ([\w-]+)")


@dataclass(frozen=True)
class NewsRow:
    told: Told
    marks: list[str]
    # The entry was there before, so only the change is in question.
    is_change: bool
    diff: list[diffs.Row]
    can_refuse: bool


def rows_for(site: Site, items: Sequence[NewsItem], live: Mapping[str, Located]) -> list[NewsRow]:
    marks = marks_by_id(site, [live[one.entry_id] for one in items if one.entry_id in live])
    rows = []
    for item, told in zip(items, tell((one.newest for one in items), live), strict=True):
        found = live.get(item.entry_id)
        earlier = found and _before_changes(item, found)
        diff = diffs.between_entries(earlier, told.entry, site.scanner, False, 0) if earlier else []
        can_refuse = bool(found and earlier and not is_kept_from_team(item.changes[-1], found.repo))
        own_marks = marks.get(item.entry_id, [])
        rows.append(NewsRow(told, own_marks, bool(item.changes), diff, can_refuse))
    return rows


def keep(visit: Visit) -> Response:
    """As far as the row showed. A change that has come since stays new."""
    item = _item(visit)
    commits = [step.commit.id for step in item.steps] if item else []
    if not item or visit.typed("commit") not in commits:
        return visit.done("That was decided already.", "/")
    return _keep(visit, item.steps[commits.index(visit.typed("commit")) :], "Kept.")


def keep_all(visit: Visit) -> Response:
    """All that was listed when the page was opened. What has come since stays new."""
    site = visit.site
    listed = site.lists.get(visit.typed("list"))
    if listed is None:
        return visit.done("Nothing was kept, since the list was out of date. Here it is now.", "/")
    shown = {(step.commit.id, step.entry_id) for item in listed for step in item.steps}
    undecided = (step for item in site.news(site.live()) for step in item.steps)
    steps = [step for step in undecided if (step.commit.id, step.entry_id) in shown]
    kept = counted(len({step.entry_id for step in steps}), "entry", "entries")
    return _keep(visit, steps, f"Kept {kept}.")


def refuse(visit: Visit) -> Response:
    found, item = visit.live_entry(), _item(visit)
    earlier = item and _before_changes(item, found)
    if not item or not earlier or is_kept_from_team(item.changes[-1], found.repo):
        raise Failure(
            "edit_stale",
            f"Nothing was changed: {visit.quoted(found.entry)} has no change left to refuse.",
            "Its history can take it back to an earlier version.",
        )
    absorbed = [merge[1] for step in item.changes if (merge := _MERGED.match(step.reason))]
    with visit.site.changing() as (writer, undo):
        refuse_change(writer, found, earlier, absorbed)
    said = f"Refused the change. {visit.quoted(earlier)} is as it was.{to_the_team(found.repo)}"
    return visit.done(said, "/", writer, undo)


def _keep(visit: Visit, steps: Sequence[Step], said: str) -> Response:
    paths = visit.site.paths
    news.keep(paths, steps)
    return visit.done(said, "/", undo=lambda _: news.keep(paths, steps, is_kept=False))


def _item(visit: Visit) -> NewsItem | None:
    items = visit.site.news(visit.site.live())
    return next((one for one in items if one.entry_id == visit.id), None)


def _before_changes(item: NewsItem, found: Located) -> Entry | None:
    before, after = item.changes[-1].versions() if item.changes else (None, None)
    if not (before and after):
        return None
    # It goes back to another file only if the change itself had moved it.
    return Entry(before.path if after.path == found.entry.path else found.entry.path, before.raw)
