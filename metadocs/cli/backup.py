import os
import sys
from collections.abc import Mapping
from pathlib import Path

import click

from metadocs.base.paths import Paths
from metadocs.base.text import shorten, utc_day
from metadocs.cli.asking import agrees
from metadocs.cli.context import json_option, load
from metadocs.cli.output import complain, problems_json, remark, say, say_fields, say_json

from_option = click.option(
    "--from",
    "archive",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Restore what `backup` wrote. REPO is then a new folder.",
)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False))
@json_option
def backup(file: str, as_json: bool) -> None:
    """Write all that cannot be rebuilt to one private archive.

    It holds the settings, your repos with their history and uncommitted edits, the indexed
    dialogue and the review queue. It is safe during a run, and replaces an earlier backup.
    `init REPO --from FILE` restores it.

    \b
    metadocs backup ~/metadocs.tar.gz
    """
    from metadocs.backup.saving import save

    if file in ("", "-"):
        raise click.UsageError("FILE must name a file.")
    saved = save(*load(), Path(os.path.expanduser(file)))
    size, repos = saved.file.stat().st_size, list(map(str, saved.repos))
    complain("Warning", saved.warnings)
    if as_json:
        told = {"file": str(saved.file), "bytes": size, "repos": repos, "stores": saved.stores}
        say_json(told | {"problems": problems_json(saved.warnings)})
        return
    say(f"Wrote {saved.file} ({max(size / 1e6, 0.1):,.1f} MB).")
    say_fields([("Repos", ", ".join(repos)), ("Also", ", ".join(["settings", *saved.stores]))])
    remark("It holds your dialogue and is not encrypted. `metadocs init REPO --from` restores it.")


def restore_from(
    archive: Path, root: Path, address: str | None, chosen: Mapping[str, object]
) -> None:
    """For `init`, which then goes on as it does for a repo that is already set up."""
    from metadocs.backup.restoring import restore

    if address:
        raise click.UsageError("With --from, REPO is the folder to restore into, and not a URL.")
    can_ask = sys.stdin.isatty() and sys.stderr.isatty()
    restored = restore(Paths.locate(), archive, root, chosen, _are_theirs if can_ask else None)
    remark(f"Restored the backup of {utc_day(restored.made)}.")
    complain("Warning", restored.warnings)
    if restored.remotes:
        remark(f"Its repos sync with {shorten(', '.join(restored.remotes), 2000)}.")
    remark("It has no schedule and connects no agent: `metadocs enable` and `metadocs install` do.")


def _are_theirs(lines: list[str]) -> bool:
    remark("The backup's settings run these commands, or send your dialogue to these servers:")
    for line in lines:
        click.echo(f"  {line}", err=True)
    return agrees("Are they yours?", err=True)
