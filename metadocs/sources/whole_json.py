"""Reading a store that is one JSON value, which its agent rewrites whole."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from metadocs.base.errors import Problem
from metadocs.base.loose_json import loaded
from metadocs.sources.conversation import drift
from metadocs.sources.limits import require_small
from metadocs.sources.model import Reading


def feed_whole(path: Path, take: Callable[[Any], bool]) -> Reading:
    """`take` says whether it knew the value. Returns a reading with the file's problems."""
    size = path.stat().st_size
    if (whole := loaded(require_small(path).read_bytes())) is not None:
        return Reading(problems=[] if take(whole) else [drift(str(path), "the session is")])
    cause, remedy = f"{path} is not valid JSON.", "It is read again when it changes."
    return Reading(problems=[Problem("transcript_broken_line", cause, remedy)] if size else [])


def side_file(path: Path) -> Any:
    """The JSON in a file that says more about a store, if there is such a file."""
    return loaded(require_small(path).read_bytes()) if path.is_file() else None
