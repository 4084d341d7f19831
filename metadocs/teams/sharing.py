"""`share`: first a plan that the person sees, then exactly that."""

from collections.abc import Callable
from dataclasses import dataclass

from metadocs.base.errors import Failure, Problem, WrongUse
from metadocs.entries.entry import Entry
from metadocs.entries.project import Project, slug
from metadocs.store.git_repo import GitRepo
from metadocs.store.project_names import not_among_projects
from metadocs.store.team import TeamRepo
from metadocs.sync.ledger import last_sync
from metadocs.sync.sync import about_unfit, sync_repo
from metadocs.teams import membership, publishing
from metadocs.teams.membership import Terms
from metadocs.teams.sync_all import SyncReport, one_at_a_time
from metadocs.writing.withdrawing import mark_for_team
from metadocs.writing.writer import Writer


@dataclass(frozen=True)
class SharePlan:
    address: str
    terms: Terms
    entries: dict[Project, list[Entry]]
    # They go when their work lands.
    waiting: list[Entry]
    with_quotes: bool
    warnings: list[Problem]


def plan(
    writer: Writer, address: str, names: list[str], terms: Terms, update_index: Callable[[], object]
) -> SharePlan:
    home, stale = writer.memory.home, None
    if last_sync(GitRepo(home.root)).time:
        # Another of the person's machines may have forgotten some of these entries.
        with one_at_a_time(writer):
            stale = sync_repo(writer, home, push=False).failure
    team = membership.team_at(writer, address)
    update_index()
    chosen = _own_projects(writer, names)
    for project in chosen:
        membership.refuse_if_shared_elsewhere(writer, project, team)
    entries: dict[Project, list[Entry]] = {project: [] for project in chosen}
    unmerged, waiting = writer.unmerged(), list[Entry]()
    for project, going in entries.items():
        for entry in publishing.private_entries(writer, project):
            (waiting if unmerged.entry_waits(project, entry) else going).append(entry)
    with_quotes = terms.quotes or bool(team and team.keeps_quotes)
    warnings = [*filter(None, [stale]), *dict.fromkeys(unmerged.failures)]
    return SharePlan(address, terms, entries, waiting, with_quotes, warnings)


def share(writer: Writer, shown: SharePlan) -> tuple[TeamRepo, int, SyncReport]:
    """The team, and how many entries went to it."""
    terms = shown.terms
    with one_at_a_time(writer):
        team, unfit = membership.enter(writer, shown.address, terms)
        warnings = shown.warnings + about_unfit(unfit, team.name) + _terms_kept(team, terms)
        if team.keeps_quotes and not shown.with_quotes:
            raise Failure(
                "team_terms",
                f"Nothing was shared: that is the team `{team.name}`, which gets your quotes.",
                "Run the command again, to see what would go.",
            )
        # Taken in first, so that twins are found, and the names that are in use.
        sync_repo(writer, team, push=False)
        review = terms.review or team.requires_review
        membership.agree(writer, team, list(shown.entries), terms.quotes, review)
        mark_for_team(writer, shown.waiting, team.id)
        count = publishing.move_out(writer, team, shown.entries)
        report = SyncReport(warnings=warnings)
        report.add(sync_repo(writer, team))
    return team, count, report


def _own_projects(writer: Writer, names: list[str]) -> list[Project]:
    with writer.memory.registry(writer.scanner) as registry:
        typed = {entry.project for entry in writer.memory.home.all_entries()}
        found = []
        for name in names:
            project = registry.named(name) or (slug(name) in typed and registry.add_by_name(name))
            if not project:
                raise WrongUse(str(not_among_projects(writer.paths, writer.config, name)))
            found.append(writer.memory.home.as_recorded(project, writer.scanner))
    return list(dict.fromkeys(found))


def _terms_kept(team: TeamRepo, asked: Terms) -> list[Problem]:
    refused = [key for key in ("quotes", "review") if getattr(asked, key) > getattr(team.team, key)]
    return [
        Problem(
            "team_terms",
            f"The team already exists, so --{key} changed nothing for it.",
            f'Set "{key}" in {team.root}/.metadocs/team.json, commit that, and sync.',
        )
        for key in refused
    ]
