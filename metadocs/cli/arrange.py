import click

from metadocs.base import clock
from metadocs.cli.asking import stop_unless_agreed
from metadocs.cli.context import yes_option
from metadocs.cli.output import remark, say
from metadocs.cli.team_notices import list_entries, tell_teams, tell_what_goes
from metadocs.cli.writing import named, writing
from metadocs.entries.ids import short_id
from metadocs.store.team import TeamRepo
from metadocs.writing.arranging import merging, moving
from metadocs.writing.arranging.places import teams_among
from metadocs.writing.limits import Limits


@click.command()
@click.argument("entry_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--project", metavar="NAME", required=True, help="Where to.")
@yes_option
def move(entry_ids: tuple[str, ...], project: str, yes: bool) -> None:
    """Take entries to another project.

    They keep their ids, receipts and pins. It asks before one enters or leaves a team.

    \b
    metadocs move 6B1N0CW 4M2X9T5 --project billing
    """
    with writing() as writer:
        plan = moving.plan_move(writer, entry_ids, project)
        if plan.crossing:
            for team in teams_among(one.repo for one in plan.crossing):
                leaving = [one.entry for one in plan.crossing if one.repo is team]
                list_entries(f"The whole team `{team.name}` loses", leaving)
            if isinstance(plan.into, TeamRepo):
                tell_what_goes(plan.into, [one.entry for one in plan.crossing])
            stop_unless_agreed("Move them?", yes, "Nothing was moved.")
        moved = moving.move(writer, plan)
        for entry in plan.already_there:
            say(f"Already there: {named(entry)}")
        for entry in moved:
            say(f"Moved {named(entry)}")
        if moved:
            tell_teams(plan.into, *(one.repo for one in plan.entries))
            others = [
                one for one in plan.into.entries_of(moved[0].project) if one.id != moved[0].id
            ]
            limits = Limits.configured(writer.config)
            if over := limits.exceeded_by(moved[0], others, clock.today()):
                remark(f"It is done, though {over}.")


@click.command()
@click.argument("entry_id", metavar="ID")
@click.argument("into_id")
def merge(entry_id: str, into_id: str) -> None:
    """Make one entry of two that tell the same story.

    The second keeps its words, and gains the first's receipts and pin. The first's id then leads
    to it.

    \b
    metadocs merge 4M2X9T5 6B1N0CW
    """
    with writing() as writer:
        repo, kept, absorbed = merging.merge_entries(writer, entry_id, into_id)
    say(f"Merged {named(absorbed)}")
    say(f"  into {named(kept)}")
    say(
        f"The words are the second's: `metadocs edit {short_id(kept.id)}` changes them, and "
        f"`metadocs restore {short_id(absorbed.id)}` undoes the merge."
    )
    if absorbed.meta.get("type") == "rule" and kept.meta.get("type") != "rule":
        remark("The first was a rule and the second is none, so briefs no longer give it as one.")
    tell_teams(repo)
