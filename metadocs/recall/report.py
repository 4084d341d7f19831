"""What `search` prints."""

import json
import os
from collections.abc import Sequence
from typing import NamedTuple

from metadocs import config as settings
from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.base.text import one_line, shorten, visible
from metadocs.recall import PAUSED, Hit, open_recall
from metadocs.recall.checkouts import current_folder
from metadocs.recall.served import record_served
from metadocs.recall.wrapper import wrap

LIMIT = 10
_EXCERPT_CHARS = 180


class SearchOutput(NamedTuple):
    # For standard output, and for standard error.
    result: str
    remark: str
    warnings: Sequence[Problem]


def search(
    query: str, project: str | None, kind: str | None, limit: int, as_json: bool
) -> SearchOutput:
    paths = Paths.locate()
    with open_recall(paths, settings.load(paths.config_file)) as recall:
        hits = recall.search(query, recall.project_at(current_folder()), project, kind, limit)
        remark = "" if hits or as_json else "No entries match."
        if recall.paused:
            remark = PAUSED
        elif project and not hits and not recall.knows_project(project):
            remark = f"No project is called {project}. `metadocs list` shows those with entries."
    # What goes to no terminal may be going to an agent.
    if not os.isatty(1):
        record_served(paths, "\n".join(map(wrap, hits)))
    if as_json:
        return SearchOutput(
            json.dumps([hit.as_json() for hit in hits], indent=2), remark, recall.notices
        )
    return SearchOutput(
        visible("\n\n".join(map(_described, hits))), visible(remark), recall.notices
    )


def _described(hit: Hit) -> str:
    about = [hit.project or "personal", hit.kind, hit.date, hit.author and f"by {hit.author}"]
    lines = [", ".join(filter(None, (*about, *hit.marks)))]
    if hit.is_stale:
        lines.append(f"Stale: {hit.freshness.reason}")
    if (excerpt := one_line(hit.body.replace("**", ""))).rstrip(".") not in ("", hit.title):
        lines.append(shorten(excerpt, _EXCERPT_CHARS))
    indent = " " * (len(hit.short_id) + 2)
    lines = [indent + one_line(line) for line in lines]
    if os.isatty(1):
        import textwrap

        width = os.get_terminal_size(1).columns or 80
        lines = [textwrap.fill(line, width, subsequent_indent=indent) for line in lines]
    return "\n".join([f"{hit.short_id}  {hit.title}", *lines])
