"""Who added, changed or removed what, and why, in all of the repos."""

from dataclasses import replace
from itertools import groupby

from starlette.responses import Response

from metadocs.status.log_wording import without_repeats
from metadocs.web.cards import tell
from metadocs.web.visit import Visit
from metadocs.web.wording import day_of

_SHOWN = 50
_KINDS = {
    "added": ("add", "restore"),
    "changed": ("update", "edit", "confirm", "move", "pin", "unpin", "undo"),
    "removed": ("forget", "retire", "delete"),
}


def show(visit: Visit) -> Response:
    site = visit.site
    steps = without_repeats(site.timeline.steps(site.memory))
    if operations := _KINDS.get(visit.query.get("what", "")):
        steps = [step for step in steps if step.operation in operations]
    pager = visit.pager(len(steps), _SHOWN)
    told = tell(pager.of(steps), site.live())
    # A pin or a ruling touches no document, and its entry may have gone since.
    told = [
        replace(one, entry=site.last_known(one.step.entry_id))
        if one.step.entry_id and not one.entry
        else one
        for one in told
    ]
    days = [(day, list(same)) for day, same in groupby(told, lambda one: day_of(one.step.time))]
    return visit.page("history.html", days=days, pager=pager, kinds=list(_KINDS))
