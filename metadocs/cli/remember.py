import os

import click

from metadocs.base import clock
from metadocs.base.text import visible
from metadocs.cli.context import json_option, setting_option
from metadocs.cli.output import remark, say, say_json
from metadocs.cli.standard_input import read_input
from metadocs.cli.writing import named, writing
from metadocs.entries.kinds import KINDS
from metadocs.entries.project import Project
from metadocs.recall.describe import describe_all
from metadocs.store.memory import Located
from metadocs.store.project_names import not_among_projects
from metadocs.store.team import TeamRepo
from metadocs.writing import operations
from metadocs.writing.limits import Limits
from metadocs.writing.writer import Writer

MAX_INPUT_BYTES = 2**20


@click.command()
@click.argument("text")
@click.option("--project", metavar="NAME", help="Default: the current folder's.")
@click.option("--kind", type=click.Choice(list(KINDS)), default="note", help="Default: note.")
@click.option("--preference", is_flag=True, help="How you like to work, in all your projects.")
@click.option("--title", help="Default: the text's first sentence.")
@click.option("--tag", "tags", multiple=True, metavar="WORD", help="May be repeated.")
@setting_option("--expires", "since", "DATE", help="Its last day.")
@json_option
def remember(
    text: str,
    project: str | None,
    kind: str,
    preference: bool,
    title: str | None,
    tags: tuple[str, ...],
    expires: str | None,
    as_json: bool,
) -> None:
    """Write an entry yourself.

    It goes to the current project. With --preference, or outside any project, it is a personal
    preference. `--kind user` says where some information of yours lives. `-` reads standard input.

    \b
    metadocs remember "Deploys need the VPN" --tag network
    metadocs remember "Keep answers short" --preference
    metadocs remember "We chose SQLite: one file to back up" --kind decision
    """
    if text == "-":
        text = read_input(MAX_INPUT_BYTES, "Remember only the gist.").decode(errors="replace")
    text = visible(text)
    if not text.strip():
        raise click.UsageError("TEXT is empty.")
    if project is not None and not any(map(str.isalnum, project)):
        raise click.BadParameter(
            "a project's name needs a letter or digit.", param_hint="--project"
        )
    if kind == "user" and project:
        raise click.UsageError("A `user` entry is personal, so it takes no --project.")
    if preference and (project or kind != "note"):
        raise click.UsageError("A preference is a personal note: leave out --project and --kind.")
    note = operations.Note(text, kind, title and visible(title), [*map(visible, tags)], expires)
    with writing() as writer:
        place = None if preference or kind == "user" else _project(writer, project)
        if place is None and kind not in ("note", "user"):
            raise click.UsageError(f"This folder is in no project, so a {kind} needs --project.")
        entry, is_new = operations.remember(writer, note, place)
        repo = writer.memory.repo_of(place)
        before = [one for one in repo.entries_of(entry.project) if one.id != entry.id]
        if as_json:
            [hit] = describe_all(writer.memory, [Located(repo, entry)], writer.scanner)
            say_json(hit.as_json())
        else:
            say(f"{'Remembered' if is_new else 'Already there:'} {named(entry)}")
        if isinstance(repo, TeamRepo):
            remark(f"This project is shared, so it goes to `{repo.name}` with the next sync.")
    if kind == "user" and not as_json:
        remark("That says where information lives. For agents to follow it, use --preference.")
    if entry.has_expired(clock.today()):
        remark("Its last day has passed, so agents will not be given it.")
    if over := Limits.configured(writer.config).exceeded_by(entry, before, clock.today()):
        remark(f"It is saved, though {over}.")


def _project(writer: Writer, name: str | None) -> Project | None:
    writer.keep_renamed_folders()
    with writer.memory.registry(writer.scanner) as registry:
        here = registry.project_here(os.getcwd())
        if name is None:
            return here
        if not (project := registry.named(name)):
            unknown = not_among_projects(writer.paths, writer.config, name)
            project = registry.add_by_name(name)
            remark(f"{unknown} This starts {project.label}; `metadocs forget` undoes the entry.")
        return project
