import click

from metadocs.base.errors import collect_failures
from metadocs.base.text import counted, shorten
from metadocs.cli.context import TakesProjectNames, project_names, yes_option
from metadocs.cli.output import remark, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.sync import finish
from metadocs.cli.writing import has_terminal, writing
from metadocs.entries.project import NO_CHECKOUT, Project
from metadocs.index.backlog import Backlog, track_of
from metadocs.index.schema import open_index
from metadocs.index.selection import Selection
from metadocs.job.run import index_only
from metadocs.projects.registry import Registry
from metadocs.store.known_projects import open_registry
from metadocs.store.team import TeamRepo
from metadocs.sync.remote import checked_address
from metadocs.sync.sync import about_unfit, sync_repo
from metadocs.teams import joining, moving
from metadocs.teams.matching import as_mine
from metadocs.teams.sync_all import SyncReport, one_at_a_time
from metadocs.writing import approval
from metadocs.writing.writer import Writer


@click.command(cls=TakesProjectNames)
@click.argument("remote")
@click.option("--projects", metavar="NAME...", multiple=True, help="Add to these only.")
@click.option("--quotes", is_flag=True, help="Send your quotes too, if the team keeps them.")
@yes_option
def join(remote: str, projects: tuple[str, ...], quotes: bool, yes: bool) -> None:
    """Read a team's entries, and from now on add to them.

    What you already have on its projects stays private until you `share` it.

    \b
    metadocs join git@example.com:shop/memory.git
    """
    address, report = checked_address(remote), SyncReport()
    with writing() as writer, one_at_a_time(writer):
        team, unfit = joining.enter(writer, address, None)
        report.warnings += about_unfit(unfit, team.name)
        sync_repo(writer, team, push=False)
        # So that the person's checkouts are known, and the names that they have.
        with showing_progress() as progress:
            index_only(writer.paths, writer.config, progress)
        matched = _matched(writer, team, project_names(projects), report)
        if team.team.quotes and not (quotes or yes or team.keeps_quotes) and has_terminal():
            quotes = click.confirm("This team keeps quotes from dialogue. Send yours too?")
        joining.agree(
            writer, team, list(matched.values()), quotes and team.team.quotes, team.team.review
        )
        moving.give_way(writer, team)
        report.add(sync_repo(writer, team))
        entries = counted(len(team.all_entries()), "entry", "entries")
        say(f"Joined `{team.name}`: {entries}, in {team.root}.")
        for label, mine in matched.items():
            say(f"  {label}: {_about_joined(writer, mine, address)}")
        if team.team.review:
            say("This team has each member approve their entries, with `metadocs review`.")
        if team.team.quotes and not team.keeps_quotes:
            remark("Your quotes stay here. To send them as others do, join again with --quotes.")
        if withheld := len(approval.untrusted(writer.memory)):
            remark(f"{withheld:,} look like planted instructions, and wait in `metadocs review`.")
    finish(report)


def _matched(
    writer: Writer, team: TeamRepo, names: list[str], report: SyncReport
) -> dict[str, Project]:
    """For each of the team's projects that the person is to add to, what they know it as."""
    theirs = team.projects()
    if unknown := [name for name in names if not any(one.is_named(name) for one in theirs)]:
        raise click.UsageError(
            f"You now read `{team.name}`, but it has no project `{unknown[0]}`. Its projects: "
            f"{shorten(', '.join(one.label for one in theirs), 300)}."
        )
    matched = {}
    with open_registry(writer.paths, writer.memory, writer.scanner) as (db, registry):
        for project in theirs:
            if names and not any(map(project.is_named, names)):
                continue
            if not (mine := as_mine(db, registry, project, is_named=bool(names))):
                continue
            with collect_failures(report.warnings):
                joining.refuse_if_shared_elsewhere(writer, mine, team)
                matched[project.label] = mine
    return matched


def _about_joined(writer: Writer, mine: Project, address: str) -> str:
    with open_index(writer.paths) as db:
        folders = Registry(db, writer.scanner).folders_of(mine.id)
        selection = Selection.configured(db, writer.config).narrowed(mine.id, None)
        pending = Backlog(db, track_of(writer.config.engine)).pending_sessions(selection)
    said = f"your sessions in {folders[0] if folders else 'its checkouts'} add to it"
    label = writer.memory.home.as_recorded(mine, writer.scanner).label
    selected = writer.config.projects
    if mine.aliases[:1] == (NO_CHECKOUT + mine.id,):
        said = f"it names no repository, so only `remember --project {mine.label}` adds to it"
    elif not ({"git", "all"} & set(selected) or any(map(mine.is_named, selected))):
        said = "the setting `projects` leaves it out, so your sessions add nothing"
    elif pending:
        said += (
            f", {counted(pending, 'earlier one')} included. To see their entries first, run "
            "`metadocs config review all`"
        )
    if private := len(writer.memory.home.entries_of(label)):
        said += (
            f". {counted(private, 'earlier entry stays', 'earlier entries stay')} private until "
            f"`metadocs share {address} --projects {label}`"
        )
    return f"{said}."
