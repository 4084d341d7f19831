"""Claude Code: one JSON Lines file per session, appended to as a tree of records."""

import os
from collections.abc import Iterator
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.claude.reader import read

_DESKTOP_DEPTH = 5
# Older versions put subagents beside the sessions.
_TRANSCRIPT = r"(?s)(?!agent-).*\.jsonl"


def _roots() -> list[Path]:
    usual = places.from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return [usual]
    desktop = str(places.desktop_data() / "Claude/local-agent-mode-sessions")
    nested = places.files_under(desktop, _DESKTOP_DEPTH, "projects", lambda _: None)
    return [usual, places.config_home() / "claude/projects", *map(Path, nested)]


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    for root in roots:
        [projects] = places.narrowed(root, "projects")
        yield from map(Store, places.files_under(projects, 1, _TRANSCRIPT, on_error))


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    return [read(store.path, cursor, now)]


SOURCE = Source("claude", 2, _roots, ("CLAUDE_CONFIG_DIR",), _find, _read, marks_copies=True)
