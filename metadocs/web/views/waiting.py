"""What waits for a branch to land. There is nothing to decide."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from starlette.responses import Response

from metadocs.entries.entry import Entry
from metadocs.scanner import Scanner
from metadocs.store.memory import Located
from metadocs.web import diffs
from metadocs.web.views.review import counts_for_tabs
from metadocs.web.visit import Visit
from metadocs.writing.review import Held
from metadocs.writing.unmerged import waiting_entries

_SHOWN = 20


@dataclass(frozen=True)
class Waiting:
    project: str
    branch: str
    entry: Entry
    # What happens to the entry when the work lands.
    fate: str
    held: Held | None = None


def show(visit: Visit) -> Response:
    live = visit.site.live()
    with visit.site.writer() as writer:
        found = [_change(held, live) for held in writer.queue.unmerged()]
        found += (
            Waiting(project.label, entry.basis.branch, entry, f"goes to the team `{team.name}`")
            for project, team, entry in waiting_entries(writer.memory, writer.queue)
        )
        others = counts_for_tabs(writer)
    found.sort(key=_branch_of)
    pager = visit.pager(len(found), _SHOWN)
    branches = [
        (*key, [(one, _diff(one.held, visit.site.scanner)) for one in same])
        for key, same in groupby(pager.of(found), _branch_of)
    ]
    return visit.page("waiting.html", branches=branches, pager=pager, others=others)


def _branch_of(one: Waiting) -> tuple[str, str]:
    return one.project, one.branch


def _change(held: Held, live: Mapping[str, Located]) -> Waiting:
    proposal, absorbed = held.proposal, live.get(held.proposal.absorbed_id)
    fate = {
        "add": "gains a receipt, since the work told it again",
        "update": "is updated",
        "retire": f"is retired, because: {proposal.fields.get('reason')}",
        "merge": f"takes in “{absorbed.entry.title}”" if absorbed else "takes in another entry",
    }[proposal.operation]
    return Waiting(proposal.project.label, proposal.basis.branch, held.entry, fate, held)


def _diff(held: Held | None, scanner: Scanner) -> list[diffs.Row]:
    if not held or held.proposal.operation not in ("update", "merge"):
        return []
    fields = held.proposal.fields
    before, after = (
        "\n".join(f"{name}: {values[name]}" for name in fields if name in values)
        for values in (held.entry.fields, fields)
    )
    return diffs.between(before, after, scanner)
