import re
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import click

from metadocs.base.errors import Failure
from metadocs.base.text import counted
from metadocs.cli.context import json_option, load, scanner
from metadocs.cli.output import remark, say, say_json
from metadocs.cli.writing import writing
from metadocs.packs.exporting import export_pack
from metadocs.packs.importing import Result, import_pack
from metadocs.packs.reader import read_file
from metadocs.store.project_names import not_among_projects

_RESULTS: dict[Result, str] = {
    "added": "added",
    "merged": "told already by an entry of yours",
    "held": "held for review",
    "known": "already there",
    "waiting": "already waiting for review",
    "dropped": "left out as forgotten or rejected",
    "expired": "expired",
}

_file_argument = click.argument("file", type=click.Path(readable=False, path_type=Path))


@click.command()
@_file_argument
@click.option("--project", "name", metavar="NAME", required=True, help="The project to pack.")
@click.option("--quotes", is_flag=True, help="Include the words that receipts quote.")
@json_option
def export(file: Path, name: str, quotes: bool, as_json: bool) -> None:
    """Write a project's entries to a pack, one file to send.

    Personal entries, pins, local paths and expired entries stay out. A secret stops it.

    \b
    metadocs export shop.jsonl --project shop
    """
    made = export_pack(*load(), name, file, quotes)
    if as_json:
        say_json(
            {
                "file": None if made.secrets else str(file),
                "project": made.pack.project.label,
                "project_id": made.pack.project.id,
                "exported": 0 if made.secrets else len(made.pack.entries),
                "left_out": {
                    key: made.left_out[key] for key in ("expired", "personal", "withheld")
                },
                "secrets": [asdict(secret) for secret in made.secrets],
            }
        )
    label = made.pack.project.label
    for one in made.secrets:
        remark(f"{one.file}, line {one.line}: a secret ({one.kind}) in entry {one.entry}.")
    if made.secrets:
        raise Failure(
            "secret_refused",
            f"No pack was written: {label} holds {counted(len(made.secrets), 'secret')}.",
            "Say where each one lives instead, or allow it with `secrets.allow`.",
        )
    if not as_json:
        entries = counted(len(made.pack.entries), "entry", "entries")
        left_out = ", ".join(f"{count:,} {why}" for why, count in made.left_out.items())
        wrote = f"Wrote {entries} of {label} to {file}."
        say(f"{wrote} Left out: {left_out}." if left_out else wrote)


def _pack_name(ctx: click.Context, parameter: click.Parameter, typed: str) -> str:
    if not re.fullmatch(r"[^\W_][\w.-]{0,39}", typed) or scanner().find(typed):
        raise click.BadParameter(
            "it must be one word of up to 40 letters, digits, `.`, `_` or `-`."
        )
    return typed


@click.command("import")
@_file_argument
@click.option(
    "--name",
    metavar="NAME",
    required=True,
    callback=_pack_name,
    help="Whose pack it is. Its entries get the origin pack:NAME.",
)
@click.option("--project", "chosen", metavar="NAME", help="Default: the same repository's.")
@click.option("--review", is_flag=True, help="Hold every new entry until you approve it.")
@json_option
def import_(file: Path, name: str, chosen: str | None, review: bool, as_json: bool) -> None:
    """Add what is new in a pack.

    It is safe to repeat. What you forgot or rejected stays out, and what looks planted is held.

    \b
    metadocs import shop.jsonl --name upstream
    """
    if chosen is not None and not chosen.strip():
        raise click.UsageError("--project is empty.")
    pack = read_file(file)
    with writing() as writer:
        unknown = chosen and not_among_projects(writer.paths, writer.config, chosen)
        project, is_new, results = import_pack(writer, pack, name, chosen, review)
    if as_json:
        counts = {key: results[key] for key in get_args(Result)}
        say_json({"project": project.label, "project_id": project.id, **counts})
        return
    if is_new and (results["added"] or results["held"]):
        unmatched = unknown or "No project of yours is known to be the pack's repository."
        remark(f"{unmatched} This starts {project.label}.")
    told = ", ".join(f"{results[key]:,} {words}" for key, words in _RESULTS.items() if results[key])
    say(f"{project.label}: {told or 'the pack has no entries'}.")
    if results["held"] or results["waiting"]:
        remark("`metadocs review` shows what is held, and why.")
