import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from metadocs.base.text import counted
from metadocs.cli.context import json_option, load, scanner
from metadocs.cli.output import remark, say, say_json
from metadocs.cli.writing import writing
from metadocs.entries.project import Project
from metadocs.packs.importing import Result, import_pack
from metadocs.packs.markdown.files import is_markdown
from metadocs.packs.markdown.importing import Outcome, import_markdown
from metadocs.packs.markdown.reader import read_markdown
from metadocs.packs.markdown.updating import Imported, NoteResult
from metadocs.packs.reader import read_file
from metadocs.store.project_names import not_among_projects

_RESULTS: dict[NoteResult, str] = {
    "added": "added",
    "updated": "updated",
    "moved": "followed to another file",
    "retired": "retired",
    "merged": "told already by an entry of yours",
    "held": "held for review",
    "known": "already there",
    "kept": "kept, though the source changed",
    "waiting": "already waiting for review",
    "dropped": "left out as forgotten or rejected",
    "not_in_force": "not in force",
    "expired": "expired",
}
_MOST_NAMED = 5


def _import_name(ctx: click.Context, parameter: click.Parameter, typed: str) -> str:
    if not re.fullmatch(r"[^\W_][\w.-]{0,39}", typed) or scanner().find(typed):
        raise click.BadParameter(
            "it must be one word of up to 40 letters, digits, `.`, `_` or `-`."
        )
    return typed


@click.command("import")
@click.argument("file", metavar="PATH", type=click.Path(readable=False, path_type=Path))
@click.option(
    "--name",
    metavar="NAME",
    required=True,
    callback=_import_name,
    help="Your word for the source. Its entries get the origin pack:NAME.",
)
@click.option("--project", "chosen", metavar="NAME", help="Default: the same repository's.")
@click.option("--review", is_flag=True, help="Hold every new entry until you approve it.")
@json_option
def import_(file: Path, name: str, chosen: str | None, review: bool, as_json: bool) -> None:
    """Bring in a pack, a markdown file or a folder of them.

    It needs no model, and is safe to repeat: with the same name, entries follow their markdown.
    What you forgot or rejected stays out, and what looks planted is held.

    \b
    metadocs import docs/adr --name adr
    metadocs import shop.jsonl --name upstream
    """
    if chosen is not None and not chosen.strip():
        raise click.UsageError("--project is empty.")
    if not is_markdown(file):
        _import_pack(file, name, chosen, review, as_json)
        return
    read = read_markdown(*load(), file)
    with writing() as writer:
        unknown = chosen and not_among_projects(writer.paths, writer.config, chosen)
        outcome = import_markdown(writer, read, name, chosen, review)
    if as_json:
        say_json(_as_json(outcome))
        return
    for one in outcome.imported:
        if unknown and one.project and one.is_new:
            remark(f"{unknown} This starts {one.project.label}.")
    say_imported(outcome.imported)
    if outcome.unplaced:
        remark(
            f"Left out {counted(outcome.unplaced, 'note')} for no known project, or for one that "
            "you exclude. `--project NAME` takes those with none."
        )


def say_imported(imported: Sequence[Imported]) -> None:
    for one in imported:
        label = one.project.label if one.project else "Personal"
        say(f"{label}: {_told(one.counts) or 'no notes'}.")
        _name_some("Not in force", [f"{source} ({why})" for source, why in one.not_in_force])
        _name_some("Shortened", one.shortened)
        if one.team:
            remark(f"{label} is shared, so its entries go to `{one.team}` with the next sync.")
    _point_to_review(_total(imported))


def _import_pack(file: Path, name: str, chosen: str | None, review: bool, as_json: bool) -> None:
    pack = read_file(file)
    with writing() as writer:
        unknown = chosen and not_among_projects(writer.paths, writer.config, chosen)
        project, is_new, results = import_pack(writer, pack, name, chosen, review)
    if as_json:
        say_json(_named(project) | {key: results[key] for key in get_args(Result)})
        return
    if is_new and (results["added"] or results["held"]):
        unmatched = unknown or "No project of yours is known to be the pack's repository."
        remark(f"{unmatched} This starts {project.label}.")
    say(f"{project.label}: {_told(results) or 'the pack has no entries'}.")
    _point_to_review(results)


def _as_json(outcome: Outcome) -> dict[str, Any]:
    def counts(of: Counter[NoteResult]) -> dict[str, int]:
        return {key: of[key] for key in _RESULTS}

    projects = [one.project for one in outcome.imported if one.project]
    return {
        **_named(projects[0] if len(projects) == 1 else None),
        **counts(_total(outcome.imported)),
        "unplaced": outcome.unplaced,
        "projects": [_named(one.project) | counts(one.counts) for one in outcome.imported],
    }


def _named(project: Project | None) -> dict[str, Any]:
    return {"project": project and project.label, "project_id": project and project.id}


def _total(imported: Sequence[Imported]) -> Counter[NoteResult]:
    return sum((one.counts for one in imported), Counter())


def _told(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{counts[key]:,} {words}" for key, words in _RESULTS.items() if counts[key])


def _name_some(heading: str, names: Sequence[str]) -> None:
    if names := list(dict.fromkeys(names)):
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        remark(f"{heading}: {', '.join(names[:_MOST_NAMED])}{more}.")


def _point_to_review(counts: Mapping[Any, int]) -> None:
    if counts["held"] or counts["waiting"]:
        remark("`metadocs review` shows what is held, and why.")
