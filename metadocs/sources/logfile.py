"""Feeding a JSON Lines file to a reader, with its damage and its unknown shapes reported."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, BinaryIO, cast

from metadocs.sources.conversation import Conversation
from metadocs.sources.jsonl import BUFFER_BYTES, OBJECTS, Lines, looks_spoken
from metadocs.sources.model import Reading

Record = dict[str, Any]


@dataclass
class LinePlace:
    offset: int = 0
    number: int = 1


def feed(
    path: str,
    conversation: Conversation,
    take: Callable[[Record], bool],
    place: LinePlace | None = None,
) -> Reading:
    """`take` says whether it knew the record. Returns a reading with the file's problems.

    The read starts at `place`, which is then kept at the line that is being taken.
    """
    place = place or LinePlace()
    strangers, is_whole = [], not place.offset
    with _open(path) as file:
        lines = Lines(file, OBJECTS, place.offset, place.number)
        for record in lines:
            place.offset, place.number = lines.offset, lines.number
            conversation.place, conversation.drifted = lines.offset, False
            if not (record and take(record)) and looks_spoken(lines.raw):
                strangers.append(lines.number)
            if conversation.drifted:
                lines.report("transcript_unknown_format")
    # New kinds of bookkeeping are common. They are suspect only where nothing else was said.
    if is_whole and conversation.is_empty:
        for number in strangers:
            lines.report("transcript_unknown_format", number)
    return Reading(problems=lines.problems(path), notices=lines.notices(path))


def drop_unknown_lines(report: Reading) -> None:
    """For a reader that takes all lines before it tells any, so that `feed` saw no dialogue."""
    report.problems = [one for one in report.problems if one.code != "transcript_unknown_format"]


def _open(path: str) -> BinaryIO:
    if not path.endswith(".zst"):
        return open(path, "rb", buffering=BUFFER_BYTES)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    class Compressed(zstd.ZstdFile):
        def readline(self, size: int | None = -1) -> bytes:
            try:
                return super().readline(-1 if size is None else size)
            except (zstd.ZstdError, EOFError) as error:
                raise OSError(None, f"its zstd data is damaged ({error})", path) from None

    return cast(BinaryIO, Compressed(path))
