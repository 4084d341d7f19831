from dataclasses import asdict

import click

from metadocs.base.text import counted
from metadocs.cli.asking import stop_unless_agreed
from metadocs.cli.context import json_option, load, yes_option
from metadocs.cli.output import complain, remark, say, say_json, say_table
from metadocs.cli.team_notices import tell_teams, tell_what_goes
from metadocs.cli.writing import writing
from metadocs.status.projects import ProjectRow, list_projects
from metadocs.store.memory import Memory
from metadocs.store.team import TeamRepo
from metadocs.writing.arranging import renaming


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def projects(ctx: click.Context, as_json: bool) -> None:
    """List your projects, rename one, or merge two.

    \b
    metadocs projects
    metadocs projects rename shop storefront
    metadocs projects merge shop-old shop
    """
    if ctx.invoked_subcommand:
        if as_json:
            raise click.UsageError("Only the list has --json.")
        return
    paths, config = load()
    memory = Memory(paths, config)
    rows = list_projects(paths, config, memory)
    if as_json:
        say_json(list(map(asdict, rows)))
    elif rows:
        headers = ["PROJECT", "ENTRIES", "SESSIONS", "LAST", "TEAM", "NOTE", "FOLDER"]
        say_table(headers, map(_cells, rows))
    else:
        remark("There are no projects yet. `metadocs index` finds them in your sessions.")
    complain("Warning", memory.problems)


@projects.command()
@click.argument("project", metavar="OLD")
@click.argument("name", metavar="NEW")
def rename(project: str, name: str) -> None:
    """Give a project another name.

    Its checkout stays as it is, and later sessions there go to the new name.

    \b
    metadocs projects rename shop storefront
    """
    with writing() as writer:
        done = renaming.rename(writer, project, name)
    if done.old.label == done.new.label:
        say(f"It is called {done.new.label}.")
    else:
        say(f"Renamed {done.old.label} to {done.new.label}. Its later sessions go there too.")
    tell_teams(done.repo)


@projects.command()
@click.argument("project")
@click.argument("into_project")
@yes_option
def merge(project: str, into_project: str, yes: bool) -> None:
    """Make the first project part of the second.

    Its entries and sessions go there, now and later. No command parts them again.

    \b
    metadocs projects merge shop-old shop
    """
    with writing() as writer:
        plan = renaming.plan_merge(writer, project, into_project)
        old, new = plan.absorbed.label, plan.kept.label
        entries = counted(plan.entries, "entry", "entries")
        if isinstance(plan.repo, TeamRepo) and plan.becomes_shared:
            say(f"{new} is shared, so the address of {old} and all that it learns will be too.")
            tell_what_goes(plan.repo, plan.going)
            if plan.waiting:
                say(f"It gets {len(plan.waiting):,} more when their branch lands.")
        refusal = "Nothing was merged." if plan.becomes_shared else ""
        stop_unless_agreed(f"Merge {old}, with {entries}, into {new}?", yes, refusal)
        renaming.merge_projects(writer, plan)
    say(f"Merged {old} into {new}, with {entries}. Its later sessions go there too.")
    tell_teams(plan.repo)


def _cells(row: ProjectRow) -> list[object]:
    notes = [] if row.state == "distilled" else [row.state]
    notes += [f"was {', '.join(row.former_names)}"] if row.former_names else []
    # The shortest is the top of a checkout, and not a folder in it.
    folder = min(row.folders, key=len, default="")
    counts = [f"{row.entries:,}", f"{row.sessions:,}"]
    return [row.name, *counts, row.last_session or "", row.team or "", "; ".join(notes), folder]
