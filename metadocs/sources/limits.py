"""How much of a session is held in memory at once."""

from collections.abc import Iterator
from pathlib import Path

from metadocs.base.errors import Problem
from metadocs.sources.model import Read, Reading, Store

MAX_EXCHANGES = 100_000
MAX_DIALOGUE_CHARS = 100_000_000
MAX_TURN_BYTES = 32 * 2**20
# For a store that is not read by lines.
MAX_WHOLE_FILE_BYTES = 64 * 2**20


class TooLarge(Exception):
    """Says which limit a store is over. None of it is read."""


class SessionSize:
    """Counts as a reader goes, so that it stops before the memory does."""

    def __init__(self) -> None:
        self._exchanges = self._chars = 0

    def add_exchange(self) -> None:
        self._exchanges += 1
        if self._exchanges > MAX_EXCHANGES:
            raise TooLarge(f"a session in it has over {MAX_EXCHANGES:,} exchanges")

    def add_text(self, text: str) -> None:
        self._chars += len(text)
        if self._chars > MAX_DIALOGUE_CHARS:
            raise TooLarge(f"its dialogue is over {MAX_DIALOGUE_CHARS:,} characters")


def require_small(path: Path) -> Path:
    """For a file that is about to be read whole."""
    if path.stat().st_size > MAX_WHOLE_FILE_BYTES:
        raise TooLarge(f"{path.name} is over {MAX_WHOLE_FILE_BYTES >> 20} MiB")
    return path


def read_within_limits(read: Read, store: Store, cursor: str, now: float) -> Iterator[Reading]:
    """Less any turn that is too long to redact."""
    is_whole = True
    for reading in read(store, cursor, now):
        for exchange in reading.exchanges:
            kept = [one for one in exchange.messages if not _is_too_long(one.text)]
            if len(kept) < len(exchange.messages):
                reading.problems += [_turn_too_long(store.path)] if is_whole else []
                exchange.messages, is_whole = kept, False
        if not is_whole:
            reading.exchanges = [one for one in reading.exchanges if one.messages]
            # So that the turn is found once it has been shortened.
            reading.cursor = ""
        yield reading


def _is_too_long(text: str) -> bool:
    return 4 * len(text) > MAX_TURN_BYTES and len(text.encode(errors="replace")) > MAX_TURN_BYTES


def _turn_too_long(path: str) -> Problem:
    return Problem(
        "transcript_turn_too_long",
        f"{path}: a turn is over the limit of {MAX_TURN_BYTES >> 20} MiB.",
        "The rest of the file was read. Shorten the turn to have it read too.",
    )
