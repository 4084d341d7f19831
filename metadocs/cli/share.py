import click

from metadocs.base.errors import Failure, Problem
from metadocs.base.text import counted, shorten
from metadocs.cli.context import TakesProjectNames, project_names, yes_option
from metadocs.cli.output import say
from metadocs.cli.progress import showing_progress
from metadocs.cli.sync import finish
from metadocs.cli.writing import has_terminal, writing
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.entries.project import Project, slug
from metadocs.job.run import index_only
from metadocs.projects.registry import all_projects
from metadocs.store.git_repo import GitRepo
from metadocs.store.known_projects import open_registry
from metadocs.store.team import TeamRepo
from metadocs.sync.ledger import last_sync
from metadocs.sync.remote import checked_address
from metadocs.sync.sync import about_unfit, sync_repo
from metadocs.teams import joining, moving
from metadocs.teams.sync_all import SyncReport, one_at_a_time
from metadocs.writing.writer import Writer


@click.command(cls=TakesProjectNames)
@click.argument("remote")
@click.option("--projects", metavar="NAME...", multiple=True, required=True, help="What to share.")
@click.option("--name", help="Of a new team. Default: the remote's.")
@click.option("--quotes", is_flag=True, help="Let receipts keep their quotes from your dialogue.")
@click.option("--review", is_flag=True, help="Each member approves their entries before they go.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@yes_option
def share(
    remote: str,
    projects: tuple[str, ...],
    name: str | None,
    quotes: bool,
    review: bool,
    dry_run: bool,
    yes: bool,
) -> None:
    """Start a team repo with some of your projects, or add them to one.

    It shows what will go, and asks. The team repo has a history of its own, and nothing personal.

    \b
    metadocs share git@example.com:shop/memory.git --projects shop billing
    """
    address, report = checked_address(remote), SyncReport()
    with writing() as writer:
        home = writer.memory.home
        if last_sync(GitRepo(home.root)).time:
            # Another of the person's machines may have forgotten some of these entries.
            with one_at_a_time(writer):
                report.warnings += filter(None, [sync_repo(writer, home, push=False).failure])
        team = joining.team_at(writer, address)
        with showing_progress() as progress:
            index_only(writer.paths, writer.config, progress)
        chosen = _own_projects(writer, project_names(projects))
        for project in chosen:
            joining.refuse_if_shared_elsewhere(writer, project, team)
        shown = {project: moving.private_entries(writer, project) for project in chosen}
        with_quotes = quotes or bool(team and team.keeps_quotes)
        _preview(writer, address, shown, with_quotes)
        if dry_run:
            return
        if not yes and not has_terminal():
            raise click.UsageError("Nothing was shared. With no terminal it needs --yes.")
        if not yes:
            click.confirm("Share them?", abort=True)
        with one_at_a_time(writer):
            terms = joining.Terms(slug(name) if name else joining.name_for(address), quotes, review)
            team, unfit = joining.enter(writer, address, terms)
            report.warnings += about_unfit(unfit, team.name) + _terms_kept(team, terms)
            if team.keeps_quotes and not with_quotes:
                raise Failure(
                    "team_terms",
                    f"Nothing was shared: that is the team `{team.name}`, which gets your quotes.",
                    "Run the command again, to see what would go.",
                )
            # Taken in first, so that twins are found, and the names that are in use.
            sync_repo(writer, team, push=False)
            joining.agree(writer, team, chosen, quotes, review or team.requires_review)
            count = moving.move_out(writer, team, shown)
            report.add(sync_repo(writer, team))
    entries = counted(count, "entry", "entries")
    if report.failures:
        say(f"\nMoved {entries} to {team.root}. They reach `{team.name}` once a sync goes through.")
    else:
        say(f"\nShared {entries} with `{team.name}`, in {team.root}.")
        say(f"Each run now syncs it. Teammates run `metadocs join {address}`.")
    if kept := sum(map(len, shown.values())) - count:
        say(f"{kept:,} stay private, since the team has removed or changed them.")
    finish(report)


def _own_projects(writer: Writer, names: list[str]) -> list[Project]:
    with open_registry(writer.paths, writer.memory, writer.scanner) as (db, registry):
        typed = {entry.project for entry in writer.memory.home.all_entries()}
        found = []
        for name in names:
            project = registry.named(name) or (slug(name) in typed and registry.add_by_name(name))
            if not project:
                labels = {*filter(None, typed), *(one.label for one in all_projects(db))}
                known = shorten(", ".join(sorted(labels)), 300) or "none yet"
                raise click.UsageError(f"There is no project `{name}`. The projects: {known}.")
            found.append(writer.memory.home.as_recorded(project, writer.scanner))
    return list(dict.fromkeys(found))


def _preview(writer: Writer, address: str, shown: dict[Project, list[Entry]], quotes: bool) -> None:
    say(f"To {address}, now and as new entries come:")
    for project, entries in shown.items():
        say(f"\n{project.label}: {counted(len(entries), 'entry', 'entries')}")
        for entry in entries:
            say(
                f"  {short_id(entry.id)}  {entry.kind:8}  {writer.local_paths.scrub(entry.title)}",
                hang=20,
            )
    every = [entry for entries in shown.values() for entry in entries]
    if changed := sum(bool(writer.local_paths.first_line_in(entry.body)) for entry in every):
        say(f"\nIn {counted(changed, 'entry', 'entries')}, local paths are made relative.")
    say(f"\nReceipts go {'WITH' if quotes else 'without'} their quotes from your dialogue.")
    say("USER.md, topics, pins, paths of this machine and other projects stay here.")


def _terms_kept(team: TeamRepo, asked: joining.Terms) -> list[Problem]:
    refused = [key for key in ("quotes", "review") if getattr(asked, key) > getattr(team.team, key)]
    return [
        Problem(
            "team_terms",
            f"The team already exists, so --{key} changed nothing for it.",
            f'Set "{key}" in {team.root}/.metadocs/team.json, commit that, and sync.',
        )
        for key in refused
    ]
