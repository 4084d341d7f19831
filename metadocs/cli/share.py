import click

from metadocs.base.text import counted
from metadocs.cli.asking import stop_unless_agreed
from metadocs.cli.context import TakesProjectNames, project_names, yes_option
from metadocs.cli.output import finish, say
from metadocs.cli.sync import indexing
from metadocs.cli.team_notices import say_entry, tell_of_quotes
from metadocs.cli.writing import writing
from metadocs.entries.local_paths import LocalPaths
from metadocs.entries.project import slug
from metadocs.sync.addresses import checked_address
from metadocs.teams import sharing
from metadocs.teams.membership import Terms, name_for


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
    address = checked_address(remote)
    terms = Terms(slug(name) if name else name_for(address), quotes, review)
    with writing() as writer:
        plan = sharing.plan(writer, address, project_names(projects), terms, indexing(writer))
        _preview(plan, writer.local_paths)
        if dry_run:
            return
        stop_unless_agreed("Share them?", yes, "Nothing was shared.")
        team, count, report = sharing.share(writer, plan)
    entries = counted(count, "entry", "entries")
    if report.failures:
        say(f"\nMoved {entries} to {team.root}. They reach `{team.name}` once a sync goes through.")
    else:
        say(f"\nShared {entries} with `{team.name}`, in {team.root}.")
        say(f"Each run now syncs it. Teammates run `metadocs join {address}`.")
    if kept := sum(map(len, plan.entries.values())) - count:
        say(f"{kept:,} stay private, since the team has removed or changed them.")
    finish(report.failures, report.warnings)


def _preview(plan: sharing.SharePlan, local_paths: LocalPaths) -> None:
    say(f"To {plan.address}, now and as new entries come:")
    for project, entries in plan.entries.items():
        say(f"\n{project.label}: {counted(len(entries), 'entry', 'entries')}")
        for entry in entries:
            say_entry(entry, local_paths.scrub(entry.title))
    if plan.waiting:
        say("\nThese stay here until their branch lands, and then go:")
    for entry in plan.waiting:
        say_entry(entry, f"{local_paths.scrub(entry.title)} ({entry.basis.branch})")
    every = [entry for entries in plan.entries.values() for entry in entries]
    if changed := sum(bool(local_paths.first_line_in(entry.body)) for entry in every):
        say(f"\nIn {counted(changed, 'entry', 'entries')}, local paths are made relative.")
    say()
    tell_of_quotes(plan.with_quotes)
    say("USER.md, topics, pins, paths of this machine and other projects stay here.")
