"""Codex: rollout files of JSON Lines, which may be archived, compressed, or several to a thread."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from metadocs.sources import places
from metadocs.sources.fields import is_random
from metadocs.sources.model import OnError, Reading, Source, Store
from metadocs.sources.readers.codex.reader import read

_FILE = re.compile(r"rollout-(?:[0-9T-]{19}-)?(?P<thread>[^_]+?)(?:_[^.]+)?\.jsonl(?:\.zst)?")


def _find(roots: list[str], on_error: OnError) -> Iterator[Store]:
    threads: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for root in roots:
        for folder in places.narrowed(root, "sessions", "archived_sessions"):
            for path in sorted(places.files_under(folder, 3, _FILE.pattern, on_error)):
                name = os.path.basename(path).removesuffix(".zst")
                thread = _thread_of(name)
                threads[thread if is_random(thread) else name][name].append(path)
    for files in threads.values():
        # Files of one name in two folders may differ, so each is read.
        for paths in zip_longest(*(_plain_if_any(files[name]) for name in sorted(files))):
            first, *later = filter(None, paths)
            yield Store(first, tuple(later))


def _plain_if_any(paths: list[str]) -> list[str]:
    """Both forms exist while a file is being compressed."""
    return [path for path in dict.fromkeys(paths) if not path.endswith(".zst")] or paths


def _read(store: Store, cursor: str, now: float) -> list[Reading]:
    name = _thread_of(os.path.basename(store.path))
    return read((store.path, *store.others), name, cursor, now)


def _thread_of(name: str) -> str:
    found = _FILE.fullmatch(name)
    return found["thread"] if found else name


def _roots() -> list[Path]:
    home = places.from_environment("CODEX_HOME", Path.home() / ".codex")
    return [home / "sessions", home / "archived_sessions"]


SOURCE = Source("codex", 2, _roots, ("CODEX_HOME",), _find, _read)
