import os
import sys
import tempfile
from pathlib import Path

import click

from metadocs.base.errors import Failure
from metadocs.cli.output import redact, remark, say
from metadocs.cli.team_notices import tell_teams
from metadocs.cli.writing import HISTORY_REMAINS, named, writing
from metadocs.entries.ids import short_id
from metadocs.writing import operations

_id_argument = click.argument("entry_id", metavar="ID")


@click.command()
@_id_argument
def edit(entry_id: str) -> None:
    """Change an entry in $VISUAL or $EDITOR.

    \b
    metadocs edit 6B1N0CW
    """
    if not (os.environ.get("VISUAL") or os.environ.get("EDITOR") or sys.stdin.isatty()):
        raise click.UsageError("There is no terminal, and $EDITOR is not set.")
    with writing() as writer:
        before = writer.memory.find(entry_id).entry
        # This loses nothing: a file that holds a secret is not written to.
        text = redact(before.raw)
        descriptor, name = tempfile.mkstemp(prefix="metadocs-", suffix=".md")
        with open(descriptor, "wb") as draft:
            draft.write(opened := text.rstrip().encode() + b"\n")
        try:
            click.edit(filename=name)
            typed = Path(name).read_bytes()
            entry = None if typed == opened else operations.edit(writer, before, typed)
        except click.ClickException as error:
            if Path(name).exists() and Path(name).read_bytes() == opened:
                os.unlink(name)
            else:
                remark(f"Your text is kept in {name}.")
            raise Failure(
                "editor_failed",
                f"Nothing was changed: {error.message}.",
                "Set $VISUAL or $EDITOR to an editor that waits, such as `nano` or `code --wait`.",
            ) from None
        except Failure:
            remark(f"Your text is kept in {name}.")
            raise
        os.unlink(name)
    say(f"Saved {named(entry)}" if entry else "Nothing was changed.")


@click.command()
@_id_argument
def pin(entry_id: str) -> None:
    """Protect an entry: a model can then only propose changes to it.

    \b
    metadocs pin 6B1N0CW
    """
    with writing() as writer:
        say(f"Pinned {named(operations.set_pinned(writer, entry_id, True))}")


@click.command()
@_id_argument
def unpin(entry_id: str) -> None:
    """Let a model change a pinned entry again.

    \b
    metadocs unpin 6B1N0CW
    """
    with writing() as writer:
        say(f"Unpinned {named(operations.set_pinned(writer, entry_id, False))}")


@click.command()
@click.argument("entry_ids", metavar="ID...", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why. `metadocs log` shows it.")
def forget(entry_ids: tuple[str, ...], reason: str) -> None:
    """Remove entries, and keep them from being learned again.

    \b
    metadocs forget 6B1N0CW --reason "we no longer use Redis"
    """
    if not reason.strip():
        raise click.BadParameter("it is empty.", param_hint="--reason")
    with writing() as writer:
        holders = [one.repo for one in writer.memory.find_all(entry_ids)]
        forgotten = operations.forget(writer, entry_ids, reason)
    for entry in forgotten:
        say(f"Forgot {named(entry)}")
    tell_teams(*holders)
    say(f"`metadocs restore {short_id(forgotten[0].id)}` undoes it. {HISTORY_REMAINS}")


@click.command()
@_id_argument
def restore(entry_id: str) -> None:
    """Bring back an entry that was forgotten or retired.

    `metadocs log` shows the ids of those that are gone.

    \b
    metadocs restore 6B1N0CW
    """
    with writing() as writer:
        say(f"Restored {named(operations.restore(writer, entry_id))}")


@click.command()
def pause() -> None:
    """Stop distilling, recall and agents' writes. Nothing is erased.

    What is said until `resume` is never distilled.
    """
    with writing() as writer:
        changed = operations.set_paused(writer, True)
    say(f"{'Paused' if changed else 'Already paused'}. What is said until you `resume` is skipped.")


@click.command()
def resume() -> None:
    """End a pause."""
    with writing() as writer:
        say("Resumed." if operations.set_paused(writer, False) else "It was not paused.")
