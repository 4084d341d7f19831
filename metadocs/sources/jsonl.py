"""Reading JSON Lines that another program is still writing, and may have damaged."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from metadocs.base.errors import Problem
from metadocs.base.text import valid_unicode
from metadocs.sources import limits

MAX_LINE_BYTES = 128 * 2**20
LARGE_LINE_BYTES = 32 * 2**20
# Small enough to stay in the processor's cache.
BUFFER_BYTES = 2**18
_BOM = b"\xef\xbb\xbf"

_SPOKEN = re.compile(
    rb'"(?:user|human|assistant|end_turn)"|"(?:text|content|message|prompt)": ?["\[{]'
)
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')

Record = TypeVar("Record")
# For readers that take each line as it comes.
OBJECTS = msgspec.json.Decoder(dict[str, Any])

# By code: what the lines are, and what to do about it.
_FAULTS = {
    "transcript_broken_line": (
        "not valid JSON",
        "The rest of the file was read. Mend or delete the line to clear this.",
    ),
    "transcript_half_written": ("half-written", "It will be read once it is complete."),
    "transcript_line_too_long": (
        f"over the limit of {MAX_LINE_BYTES >> 20} MiB",
        "The rest of the file was read. Shorten the line to have it read too.",
    ),
    "transcript_unknown_format": (
        "dialogue in a format that metadocs does not know",
        "Those turns stay unread. Upgrade metadocs, or report the agent's version.",
    ),
    "transcript_bad_record": (
        "not a message with a `role` of user or assistant, a `text` and a valid `time`",
        "The rest of the file was read. Mend or delete the line to clear this.",
    ),
    "transcript_invalid_unicode": (
        "not valid Unicode",
        "It was read with U+FFFD in place of the bad characters.",
    ),
    "transcript_large_line": (
        f"large (over {LARGE_LINE_BYTES >> 20} MiB)",
        "It was read, and only its dialogue is kept.",
    ),
}
_HARMLESS = ("transcript_invalid_unicode", "transcript_large_line")


class NeedsWholeFile(Exception):
    """A record points before the place where this read began."""


class Lines(Generic[Record]):
    """Yields each line's record, or None where the line is JSON of some other shape."""

    def __init__(
        self,
        file: BinaryIO,
        decoder: "msgspec.json.Decoder[Record]",
        offset: int = 0,
        number: int = 1,
    ) -> None:
        self._file = file
        self._decoder = decoder
        self._faults: dict[str, list[int]] = defaultdict(list)
        # Of the line last yielded.
        self.offset = offset
        self.number = number - 1
        self.raw = b""

    def __iter__(self) -> Iterator[Record | None]:
        self._file.seek(position := self.offset)
        readline, decode = self._file.readline, self._decoder.decode
        while line := readline(MAX_LINE_BYTES):
            self.offset, self.raw = position, line
            self.number += 1
            position += (size := len(line))
            if size > LARGE_LINE_BYTES:
                if not self._accept_large(line):
                    position = self._file.tell()
                    continue
                line = self.raw = _without_huge_texts(line)
            try:
                record = decode(line)
            except (ValueError, RecursionError):
                yield from self._salvage(line)
            else:
                yield record

    def report(self, code: str, number: int | None = None) -> None:
        self._faults[code].append(number or self.number)

    def problems(self, path: str) -> list[Problem]:
        return [self._describe(path, code) for code in self._faults if code not in _HARMLESS]

    def notices(self, path: str) -> list[Problem]:
        return [self._describe(path, code) for code in self._faults if code in _HARMLESS]

    def _accept_large(self, line: bytes) -> bool:
        if len(line) < MAX_LINE_BYTES or line.endswith(b"\n"):
            self.report("transcript_large_line")
            return True
        self.report("transcript_line_too_long")
        while (rest := self._file.readline(BUFFER_BYTES)) and not rest.endswith(b"\n"):
            pass
        return False

    def _salvage(self, line: bytes) -> Iterator[Record | None]:
        """The slow path, for what msgspec rejects: lone surrogates, bad bytes, joined lines."""
        text = line.removeprefix(_BOM).decode(errors="surrogateescape").strip(" \t\r\n\0")
        values, whole = _values_in(text)
        if not whole:
            self.report("transcript_broken_line" if line[-1] == 10 else "transcript_half_written")
        for value in values:
            try:
                written = json.dumps(value, ensure_ascii=False)
                if (mended := valid_unicode(written)) != written:
                    self.report("transcript_invalid_unicode")
                record = self._decoder.decode(mended)
            except (ValueError, RecursionError):
                record = None
            yield record

    def _describe(self, path: str, code: str) -> Problem:
        numbers = sorted(set(self._faults[code]))
        where = f"line {numbers[0]} is"
        if len(numbers) > 1:
            where = f"line {numbers[0]} and {len(numbers) - 1:,} more are"
        fault, remedy = _FAULTS[code]
        return Problem(code, f"{path}: {where} {fault}.", remedy)


def _without_huge_texts(line: bytes) -> bytes:
    """Decoded, a text can take four times its bytes. Its stand-in is still no turn."""
    kept, position = [], 0
    for text in _STRING.finditer(line):
        # With room for escapes.
        if text.end() - text.start() > 1.25 * limits.MAX_TURN_BYTES:
            kept += [line[position : text.start()], b'"%b."' % (b"." * limits.MAX_TURN_BYTES)]
            position = text.end()
    return b"".join([*kept, line[position:]])


def _values_in(text: str) -> tuple[list[Any], bool]:
    """The JSON objects on a line, and whether they account for all of it."""
    decoder = json.JSONDecoder(strict=False)
    values: list[Any] = []
    position = 0
    try:
        while position < len(text):
            value, position = decoder.raw_decode(text, position)
            if not isinstance(value, dict):
                return values, False
            values.append(value)
    except (ValueError, RecursionError):
        return values + _record_after_tear(text, position, decoder), False
    return values, True


def _record_after_tear(text: str, position: int, decoder: json.JSONDecoder) -> list[Any]:
    """A writer that died mid-line appends its next record to the same line."""
    opening = text[position : text.find(":", position) + 1]
    for start in (text.rfind(opening, position + 1), text.rfind('{"parentUuid"', position + 1)):
        try:
            value, end = decoder.raw_decode(text, max(start, 0))
        except (ValueError, RecursionError):
            continue
        if start > 0 and end == len(text) and isinstance(value, dict):
            return [value]
    return []


def looks_spoken(data: bytes) -> bool:
    """For JSON of an unknown shape: whether passing over it might lose something that was said."""
    return bool(_SPOKEN.search(data))


def is_damaged(problems: list[Problem]) -> bool:
    """Such a file gets no cursor. It is read whole when it changes, so a mended line is found."""
    return any(problem.code != "transcript_half_written" for problem in problems)


def signature(file: BinaryIO, offset: int) -> str:
    """Tells whether the bytes before an offset are still the ones that were read."""
    seen = hashlib.sha256()
    for start in (0, max(offset - 2048, 0)):
        seen.update(os.pread(file.fileno(), min(2048, offset), start))
    return seen.hexdigest()[:24]
