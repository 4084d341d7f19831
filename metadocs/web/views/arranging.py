"""Making one entry of two, and taking an entry to another project."""

from contextlib import suppress
from heapq import nlargest

from starlette.responses import Response

from metadocs.base.errors import Failure
from metadocs.entries.project import Project
from metadocs.entries.similarity import likeness
from metadocs.store.memory import Located
from metadocs.store.team import TeamRepo
from metadocs.store.trust import is_withheld
from metadocs.web.cards import team_of, to_the_team
from metadocs.web.site import Site
from metadocs.web.visit import Visit
from metadocs.writing.arranging import merging, moving

_CANDIDATES_SHOWN = 10


def show_merge(visit: Visit) -> Response:
    repo, entry = visit.live_entry()
    others = {
        one.id: one
        for one in repo.entries_of(entry.project)
        if one.id != entry.id and not is_withheld(repo, one)
    }
    if kept := others.get(visit.query.get("into", "")):
        return visit.page("merging.html", entry=entry, kept=kept, team=team_of(repo))
    words = visit.query.get("q", "")
    wanted = words.casefold().split()
    matching = [
        one for one in others.values() if all(word in one.raw.casefold() for word in wanted)
    ]
    closest = nlargest(
        _CANDIDATES_SHOWN, matching, key=lambda one: likeness(entry.fingerprint, one.fingerprint)
    )
    return visit.page("merge.html", entry=entry, words=words, candidates=closest)


def merge(visit: Visit) -> Response:
    entry, kept = visit.live_entry().entry, visit.site.live().get(visit.typed("into"))
    if not kept or kept.entry.claim != visit.typed("into_claim"):
        raise Failure(
            "edit_stale",
            "Nothing was merged: the other entry has changed or gone since it was shown.",
            "Go back, and look at it again.",
        )
    with visit.site.changing() as (writer, undo):
        merged = merging.merge_entries(writer, entry.id, kept.entry.id)
    said = f"Merged {visit.quoted(entry)} into this entry.{to_the_team(merged.repo)}"
    return visit.done(said, f"/entries/{merged.kept.id}", writer, undo)


def places_for(site: Site, found: Located) -> dict[str, str]:
    """The names of the projects that it could move to, by id."""
    if found.entry.kind == "user":
        return {}
    now = site.memory.project_id(*found)
    own = sorted(site.memory.own_projects(), key=lambda one: one.label)
    # A private entry of a shared project can still move to the team.
    return {one.id: one.label for one in own if one.id != now or _goes_elsewhere(site, one, found)}


def _goes_elsewhere(site: Site, project: Project, found: Located) -> bool:
    with suppress(Failure):
        return site.memory.repo_of(project) is not found.repo
    return False


def move(visit: Visit) -> Response:
    """It asks first if the entry would enter or leave a team."""
    repo, entry = visit.live_entry()
    with visit.site.changing() as (writer, undo):
        plan = moving.plan_move(writer, [entry.id], visit.typed("project"))
        gains, loses = team_of(plan.into), team_of(repo)
        is_agreed = not plan.crossing or visit.typed("agreed") == f"{loses}>{gains}"
        if is_agreed:
            moving.move(writer, plan)
    if not is_agreed:
        with_quotes = isinstance(plan.into, TeamRepo) and plan.into.keeps_quotes
        return visit.page(
            "moving.html",
            entry=entry,
            project=plan.project,
            gains=gains,
            loses=loses,
            with_quotes=with_quotes,
        )
    said = f"Moved {visit.quoted(entry)} to {plan.project.label}."
    said += to_the_team(plan.into) or to_the_team(repo)
    return visit.done(said, f"/entries/{entry.id}", writer, undo)
