"""Cline: the sessions of its CLI, app and newer extension, and the older extension's tasks."""

from collections.abc import Iterator
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.cline import sessions, tasks

_EXTENSION = "globalStorage/saoudrizwan.claude-dev"
_VARIABLES = ("CLINE_DIR", "CLINE_DATA_DIR", "CLINE_SESSION_DATA_DIR", *places.EDITOR_VARIABLES)


def _roots() -> list[Path]:
    home = places.from_environment("CLINE_DIR", Path.home() / ".cline")
    data = places.from_environment("CLINE_DATA_DIR", home / "data")
    editors = places.editor_folders("Cursor", "Windsurf")
    return [
        places.from_environment("CLINE_SESSION_DATA_DIR", data / "sessions"),
        *(folder / "tasks" for folder in (data, *(editor / _EXTENSION for editor in editors))),
    ]


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    names = r"(?s)(?:ui|claude)_messages\.json|.*\.messages\.json"
    for root in roots:
        [data] = places.narrowed(root, "data", _EXTENSION)[:1]
        for folder in places.narrowed(data, "sessions", "tasks"):
            for path in places.files_under(folder, 1, names, on_error):
                is_session = path.endswith(sessions.SUFFIX)
                yield Store(path, (sessions.manifest_of(path),) if is_session else ())


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    read = sessions.read if store.path.endswith(sessions.SUFFIX) else tasks.read
    return read(Path(store.path), now)


SOURCE = Source("cline", 1, _roots, _VARIABLES, _find, _read)
