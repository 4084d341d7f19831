from dataclasses import asdict
from pathlib import Path

import click

from metadocs.base.errors import Failure
from metadocs.base.text import counted
from metadocs.cli.context import json_option, load
from metadocs.cli.output import remark, say, say_json
from metadocs.packs.exporting import export_pack


@click.command()
@click.argument("file", type=click.Path(readable=False, path_type=Path))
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
