"""What the commands that change the memory have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from metadocs.cli.context import load
from metadocs.cli.output import complain
from metadocs.entries.entry import Entry
from metadocs.entries.ids import short_id
from metadocs.opening import open_writer
from metadocs.writing.writer import Writer

HISTORY_REMAINS = "Git history still holds the text: rewrite the history if it was sensitive."


@contextmanager
def writing() -> Iterator[Writer]:
    with open_writer(*load()) as writer:
        try:
            yield writer
        finally:
            complain("Warning", writer.notices)


def named(entry: Entry) -> str:
    return f"{short_id(entry.id)} in {entry.path}: {entry.title}"
