"""Cursor: the IDE's database, and the agent's transcripts. A conversation can be in both."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.cursor import ide, transcripts

_DATABASE = "state.vscdb"


def _roots() -> list[Path]:
    return [places.desktop_data() / "Cursor/User/globalStorage", Path.home() / ".cursor/projects"]


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [storage] = places.narrowed(root, "User/globalStorage", "globalStorage")[:1]
        for path in places.files_under(storage, 0, re.escape(_DATABASE), on_error):
            yield places.database_store(path)
        [projects] = places.narrowed(root, "projects")
        for project in (root, *(entry.path for entry in places.listing(projects, on_error))):
            folder = os.path.join(project, transcripts.FOLDER)
            yield from map(Store, places.files_under(folder, 1, r"(?s).*\.(?:jsonl|txt)", on_error))


def _read(store: Store, cursor: str, now: float) -> Iterable[Reading]:
    if store.path.endswith(_DATABASE):
        return ide.read(store.path, cursor, now)
    return transcripts.read(store.path, now)


SOURCE = Source("cursor", 2, _roots, (), _find, _read)
