"""Gemini CLI: a JSON Lines log of edits to a list of messages, or earlier that list as JSON."""

from collections.abc import Iterator
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.model import OnError, Source, Store
from metadocs.sources.readers.gemini.reader import read


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [projects] = places.narrowed(root, "tmp")
        # Subagents are a folder further down, under their parent's name.
        folders = (f"{entry.path}/chats" for entry in places.listing(projects, on_error))
        for folder in (*folders, *places.narrowed(root, "chats")):
            yield from map(Store, places.files_under(folder, 0, r"session-.*\.jsonl?", on_error))


def _roots() -> list[Path]:
    home = places.from_environment("GEMINI_CLI_HOME", Path.home())
    # The second is used within the sandbox of macOS.
    return [home / ".gemini/tmp", home / ".cache/.gemini/tmp"]


SOURCE = Source("gemini", 2, _roots, ("GEMINI_CLI_HOME",), _find, read)
