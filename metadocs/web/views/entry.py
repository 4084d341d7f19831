"""One entry, live or gone: its text, its receipts in their dialogue, and its history."""

from collections.abc import Sequence
from contextlib import suppress

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.base.text import one_line, visible
from metadocs.distill.provenance import Excerpt, dialogue_around, sources_of
from metadocs.entries.entry import Receipt
from metadocs.index.schema import open_index
from metadocs.recall import Freshness, ask
from metadocs.recall.describe import describe_all
from metadocs.store.memory import Located
from metadocs.store.repo import Repo
from metadocs.store.timeline import Step
from metadocs.web import diffs
from metadocs.web.cards import marks_of, team_of, tell
from metadocs.web.site import Site
from metadocs.web.visit import Visit
from metadocs.writing import operations

_STEPS_SHOWN = 10


def show(visit: Visit) -> Response:
    site, live = visit.site, visit.site.live()
    steps = [step for step in site.timeline.steps(site.memory) if step.entry_id == visit.id]
    found = live.get(visit.id)
    entry = found.entry if found else next(filter(None, map(Step.entry, steps)), None)
    if entry is None:
        raise Failure("unknown_id", "No entry has that id.", "Search for it under Entries.")
    pager = visit.pager(len(steps), _STEPS_SHOWN)
    history = []
    for told in tell(pager.of(steps), live):
        before, after = told.step.versions()
        rows = diffs.between_entries(before, after, site.scanner)
        is_other = bool(found and after and after.claim != entry.claim)
        is_private = bool(found and is_kept_from_team(told.step, found.repo))
        history.append((told, rows, is_other and not is_private))
    marks = []
    if found:
        [hit] = describe_all(site.memory, [found], site.scanner)
        marks = marks_of(hit, found.repo)
    return visit.page(
        "entry.html",
        entry=entry,
        is_live=bool(found),
        team=team_of(found.repo) if found else "",
        root=found.repo.root if found else steps[0].root,
        marks=marks,
        receipts=_sources(site, found) if found else with_dialogue(site.paths, entry.receipts),
        freshness=_freshness(site, visit.id) if found else None,
        history=history,
        pager=pager,
    )


def is_kept_from_team(step: Step, repo: Repo) -> bool:
    """A team's history starts at the sharing. What an entry said before may be private."""
    return bool(team_of(repo)) and step.root != repo.root


def with_dialogue(paths: Paths, receipts: Sequence[Receipt]) -> list[tuple[Receipt, Excerpt]]:
    try:
        with open_index(paths) as db:
            return [(receipt, dialogue_around(db, receipt)) for receipt in receipts]
    except Failure:
        # The overview reports a damaged index. The entry can be read without it.
        return [(receipt, []) for receipt in receipts]


def _sources(site: Site, found: Located) -> list[tuple[Receipt, Excerpt]]:
    with suppress(Failure), open_index(site.paths) as db:
        return sources_of(db, *found, site.scanner)
    return with_dialogue(site.paths, found.entry.receipts)


def _freshness(site: Site, entry_id: str) -> Freshness | None:
    if site.warm_up.is_alive():
        return None
    with suppress(Failure):
        hit = ask(site.paths, site.config, lambda recall: recall.get(entry_id, for_owner=True))
        return hit.freshness
    return None


def set_pinned(visit: Visit) -> Response:
    pinned = visit.typed("pinned") == "yes"
    with visit.site.writer() as writer:
        key = operations.set_pinned(writer, visit.id, pinned).id
    said = "Pinned. A model can now only propose changes to it." if pinned else "Unpinned."
    return visit.done(
        said,
        f"/entries/{key}",
        writer,
        lambda writer: operations.set_pinned(writer, key, not pinned),
    )


def forget(visit: Visit) -> Response:
    if not (reason := one_line(visible(visit.typed("reason")))):
        raise Failure("bad_request", "Nothing was forgotten.", "Go back, and give a reason.")
    with visit.site.writer() as writer:
        team = team_of(writer.memory.find(visit.id).repo)
        [entry] = operations.forget(writer, [visit.id], reason)
    said = f"Forgot {visit.quoted(entry)}."
    said += f" The next sync removes it for the whole team `{team}`." if team else ""
    return visit.done(
        said, f"/entries/{entry.id}", writer, lambda writer: operations.restore(writer, entry.id)
    )


def restore(visit: Visit) -> Response:
    with visit.site.writer() as writer:
        entry = operations.restore(writer, visit.id)
    return visit.done(f"Restored {visit.quoted(entry)}.", f"/entries/{entry.id}", writer)
