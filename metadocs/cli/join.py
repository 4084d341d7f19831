from typing import NoReturn

import click

from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.cli.asking import agrees, has_terminal
from metadocs.cli.context import TakesProjectNames, load, project_names, yes_option
from metadocs.cli.init import PUSHING_IS_ON
from metadocs.cli.output import complain, finish, remark, say
from metadocs.cli.progress import showing_progress
from metadocs.cli.sync import indexing
from metadocs.cli.writing import writing
from metadocs.entries.project import NO_CHECKOUT
from metadocs.job.init import SetUp, is_unused, set_up, set_up_unasked
from metadocs.store.team import TeamRepo
from metadocs.sync.addresses import checked_address
from metadocs.teams import joining
from metadocs.writing import approval


@click.command(cls=TakesProjectNames)
@click.argument("remote")
@click.option("--projects", metavar="NAME...", multiple=True, help="Add to these only.")
@click.option("--quotes", is_flag=True, help="Send your quotes too, if the team keeps them.")
@yes_option
def join(remote: str, projects: tuple[str, ...], quotes: bool, yes: bool) -> None:
    """Read a team's entries, and from now on add to them.

    What you already have on its projects stays private until you `share` it. With no
    `init` before it, it first makes a memory repo of your own, in ~/memory.

    \b
    metadocs join git@example.com:shop/memory.git
    """
    address = checked_address(remote)
    paths, config = load()
    first_time = None if config.repo else _set_up(paths)

    def sends_quotes(team: TeamRepo) -> bool:
        if quotes or yes or team.keeps_quotes or not has_terminal():
            return quotes
        return agrees("This team keeps quotes from dialogue. Send yours too?")

    with writing() as writer:
        team, joined, report = joining.join(
            writer, address, project_names(projects), indexing(writer), sends_quotes
        )
    entries = counted(len(team.all_entries()), "entry", "entries")
    say(f"Joined `{team.name}`: {entries}, in {team.root}.")
    for label, project in joined.items():
        say(f"  {label}: {_describe(project, writer.config.projects, address)}")
    if team.team.review:
        say("This team has each member approve their entries, with `metadocs review`.")
    if team.team.quotes and not team.keeps_quotes:
        remark("Your quotes stay here. To send them as others do, join again with --quotes.")
    if withheld := len(approval.untrusted(writer.memory)):
        remark(f"{withheld:,} look like planted instructions, and wait in `metadocs review`.")
    is_guided = has_terminal() and not yes
    # A first try often fails, for want of access, after it has made the person's own repo.
    if not (first_time or report.failures) and is_guided and is_unused(paths):
        with showing_progress() as progress:
            first_time = set_up(paths, {"repo": config.repo}, None, False, progress)
    if first_time and not report.failures:
        complain("Warning", report.warnings)
        _go_on(paths, first_time, is_guided)
    finish(report.failures, report.warnings)


def _set_up(paths: Paths) -> SetUp:
    with showing_progress() as progress:
        done = set_up_unasked(paths, progress)
    how = "Created" if done.created else "Found"
    say(f"{how} your own memory repo, for what is not the team's, in {done.config.repo}.")
    if done.config.push:
        remark(PUSHING_IS_ON)
    complain("Warning", [one for one in done.warnings if one.code != "engine_missing"])
    return done


def _go_on(paths: Paths, done: SetUp, is_guided: bool) -> NoReturn:
    if is_guided:
        from metadocs.cli.guided_start import guide

        guide(paths, done)
    say("Next: `metadocs install` connects your agents, and `metadocs enable` keeps it up to date.")
    finish([], done.engine_problems)


def _describe(joined: joining.JoinedProject, selected: tuple[str, ...], address: str) -> str:
    mine = joined.mine
    said = f"your sessions in {next(iter(joined.folders), 'its checkouts')} add to it"
    if mine.aliases[:1] == (NO_CHECKOUT + mine.id,):
        said = f"it names no repository, so only `remember --project {mine.label}` adds to it"
    elif not ({"git", "all"} & set(selected) or any(map(mine.is_or_was_named, selected))):
        said = "the setting `projects` leaves it out, so your sessions add nothing"
    elif pending := joined.pending_sessions:
        said += (
            f", {counted(pending, 'earlier one')} included. To see their entries first, run "
            "`metadocs config review all`"
        )
    if private := joined.private_entries:
        said += (
            f". {counted(private, 'earlier entry stays', 'earlier entries stay')} private until "
            f"`metadocs share {address} --projects {joined.home_label}`"
        )
    return f"{said}."
