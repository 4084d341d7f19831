import click

from metadocs.cli.context import load
from metadocs.cli.output import say
from metadocs.cli.writing import named, writing
from metadocs.recall import Recall, ask
from metadocs.recall.checkouts import current_folder
from metadocs.recall.freshness.verdict import Doubt, reason_for
from metadocs.store.memory import Memory
from metadocs.writing import operations


@click.command()
@click.argument("entry_id", metavar="ID")
def confirm(entry_id: str) -> None:
    """Say that a stale entry still holds.

    Its mark is cleared on all of your machines, until git shows something new against it.

    \b
    metadocs confirm 6B1N0CW
    """
    paths, config = load()
    entry = Memory(paths, config).find(entry_id).entry

    def check(recall: Recall) -> list[Doubt]:
        recall.project_at(current_folder())
        return recall.checker.doubts_about(entry.id)

    if not (doubts := ask(paths, config, check)):
        say(f"Not stale, so nothing was changed: {named(entry)}")
        return
    reason = f"although {reason_for(doubts)}"
    with writing() as writer:
        operations.confirm(writer, entry.id, [doubt.evidence for doubt in doubts], reason)
    say(f"Confirmed {named(entry)}\nIt holds {reason}.")
