"""Reading a pack that anyone may have written. It is taken whole, or refused with a line number."""

import codecs
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from metadocs.base.errors import Failure
from metadocs.base.text import counted, visible
from metadocs.entries.kinds import PROJECT_KINDS
from metadocs.packs.format import (
    FORMAT,
    MAX_ENTRIES,
    MAX_FILE_BYTES,
    MAX_LINE_BYTES,
    VERSION,
    Header,
    Pack,
    PackedEntry,
    Stamp,
)

Record = TypeVar("Record")

_REMEDIES = {
    "pack_damaged": "Ask for the pack again, or mend that line.",
    "pack_too_large": "Ask for a smaller pack.",
    "pack_newer": "Upgrade metadocs.",
    "not_a_pack": "Give a file that `metadocs export` wrote, or markdown whose name ends in `.md`.",
}
_TYPES = {
    "str": "a string",
    "int": "a whole number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
}
# What may surround a line without counting towards its length.
_SLACK = len(codecs.BOM_UTF8 + b"\r\n")


class _Unknown(msgspec.Struct):
    format: object = None


class Refusal(Exception):
    def __init__(self, line: int, cause: str, code: str = "pack_damaged") -> None:
        self.line, self.cause, self.code = line, cause, code


def read_file(file: Path) -> Pack:
    if not file.exists():
        raise Failure(
            "file_error", f"There is no file {file}.", "Name a pack, a markdown file or a folder."
        )
    with file.open("rb") as stream:
        return read_pack(stream, str(file))


def read_pack(stream: BinaryIO, name: str) -> Pack:
    try:
        return parse(stream)
    except Refusal as refusal:
        raise Failure(
            refusal.code,
            f"{name}, line {refusal.line}: {refusal.cause}. Nothing was imported.",
            _REMEDIES[refusal.code],
        ) from None


def parse(stream: BinaryIO) -> Pack:
    lines = _lines(stream)
    number, first = next(lines, (1, ""))
    header = _header(number, first)
    promised = counted(header.entries, "entry", "entries")
    entries: list[PackedEntry] = []
    line_of: dict[str, int] = {}
    for number, line in lines:
        entry = _entry(number, line)
        if len(entries) == header.entries:
            raise Refusal(number, f"the header promises {promised}, and this is one more")
        if line_of.setdefault(entry.id, number) != number:
            raise Refusal(number, f"its id is also that of line {line_of[entry.id]}")
        entries.append(entry)
    if len(entries) < header.entries:
        cause = f"the pack is cut short: it ends after {len(entries):,} of its {promised}"
        raise Refusal(number + 1, cause)
    return Pack(header.project, tuple(entries))


def _lines(stream: BinaryIO) -> Iterator[tuple[int, str]]:
    """Those that are not blank. Bytes are counted as they come, since a pipe has no size."""
    size = 0
    for number in count(1):
        if not (raw := stream.readline(MAX_LINE_BYTES + _SLACK + 1)):
            return
        if (size := size + len(raw)) > MAX_FILE_BYTES:
            raise Refusal(number, f"the pack is over {MAX_FILE_BYTES >> 20} MiB", "pack_too_large")
        bare = raw.removeprefix(codecs.BOM_UTF8).removesuffix(b"\n").removesuffix(b"\r")
        if len(bare) > MAX_LINE_BYTES:
            raise Refusal(number, f"it is over {MAX_LINE_BYTES >> 10} KiB", "pack_too_large")
        try:
            line = bare.decode().strip()
        except UnicodeDecodeError:
            raise Refusal(number, "it is not UTF-8 text") from None
        if line:
            yield number, line


def _header(number: int, line: str) -> Header:
    if not line:
        raise Refusal(number, "the file is empty", "not_a_pack")
    if not line.startswith("{") or _decoded(number, line, _Unknown).format != FORMAT:
        raise Refusal(number, f'it is not a header with "format": "{FORMAT}"', "not_a_pack")
    # Before anything else is looked at, since a newer header may have another shape.
    if (version := _decoded(number, line, Stamp).version) > VERSION:
        cause = f"the pack has version {version}, newer than the {VERSION} that this reads"
        raise Refusal(number, cause, "pack_newer")
    header = _decoded(number, line, Header)
    if header.entries > MAX_ENTRIES:
        raise Refusal(number, f"the pack has over {MAX_ENTRIES:,} entries", "pack_too_large")
    return header


def _entry(number: int, line: str) -> PackedEntry:
    entry = _decoded(number, line, PackedEntry)
    if entry.kind not in PROJECT_KINDS:
        raise Refusal(number, f"its `kind` is not one of {', '.join(PROJECT_KINDS)}")
    if not visible(entry.title).strip():
        raise Refusal(number, "its `title` is blank")
    return entry


def _decoded(number: int, line: str, shape: type[Record]) -> Record:
    try:
        return msgspec.json.decode(line, type=shape)
    except msgspec.ValidationError as error:
        raise Refusal(number, _in_plain_words(str(error))) from None
    except msgspec.DecodeError:
        raise Refusal(number, "it is not one whole JSON object") from None
    except RecursionError:
        raise Refusal(number, "it is nested too deeply") from None


def _in_plain_words(complaint: str) -> str:
    """Which key is wrong. Never its value, which could be a secret or a megabyte of noise."""
    place = re.search(r" - at `\$\.([\w.\[\]]+)`\Z", complaint)
    if missing := re.match(r"Object missing required field `(\w+)`", complaint):
        return f"it lacks `{f'{place[1]}.' if place else ''}{missing[1]}`"
    if not place:
        return "it is not one whole JSON object"
    if place[1].endswith(("date", "expires")):
        return f"its `{place[1]}` is not a day written as YYYY-MM-DD"
    if (wanted := re.match(r"Expected `(\w+)[^`]*`, got", complaint)) and wanted[1] in _TYPES:
        return f"its `{place[1]}` is not {_TYPES[wanted[1]]}"
    return f"its `{place[1]}` is not what the format allows"
