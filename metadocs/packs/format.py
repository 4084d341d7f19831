"""A pack: a header line, then one entry to a line. docs/reference/packs.md is the contract."""

import datetime
import re
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from metadocs.scanner import Scanner

FORMAT = "metadocs-pack"
VERSION = 1

MAX_FILE_BYTES = 32 * 2**20
MAX_LINE_BYTES = 256 * 2**10
MAX_ENTRIES = 5_000
MAX_ALIASES = 32

AGENT = r"\A[a-z][a-z0-9_-]{0,31}\Z"
ALIAS = r"\A(?:remote:[^\s/#]{1,255}/[^\s]{1,512}|root:[0-9a-f]{40,64})\Z"

_Id = Annotated[str, Meta(min_length=1, max_length=128)]


class Stamp(Struct):
    """What the header of every version starts with."""

    format: str
    version: Annotated[int, Meta(ge=1, le=10**6)]


class PackedProject(Struct, omit_defaults=True):
    label: Annotated[str, Meta(min_length=1, max_length=255)]
    id: _Id | None = None
    aliases: Annotated[
        tuple[Annotated[str, Meta(pattern=ALIAS)], ...], Meta(max_length=MAX_ALIASES)
    ] = ()


class Header(Stamp):
    project: PackedProject
    # How many follow, so that a pack cut between two lines is noticed.
    entries: Annotated[int, Meta(ge=0)]


class PackedReceipt(Struct, omit_defaults=True):
    role: Annotated[str, Meta(pattern=r"\A(?:user|assistant)\Z")]
    agent: Annotated[str, Meta(pattern=AGENT)]
    date: datetime.date
    quote: str | None = None


class PackedEntry(Struct, omit_defaults=True):
    id: _Id
    kind: str
    title: str
    body: str
    type: Annotated[str, Meta(pattern=r"\A(?:rule|gotcha|fact|snippet|open)\Z")] | None = None
    tags: tuple[str, ...] = ()
    date: datetime.date | None = None
    expires: datetime.date | None = None
    draft: bool = False
    receipts: Annotated[tuple[PackedReceipt, ...], Meta(max_length=32)] = ()


@dataclass(frozen=True)
class Pack:
    project: PackedProject
    entries: tuple[PackedEntry, ...]

    def lines(self) -> list[bytes]:
        header = Header(FORMAT, VERSION, self.project, len(self.entries))
        return [msgspec.json.encode(record) + b"\n" for record in (header, *self.entries)]


def agent_name(name: str, scanner: Scanner) -> str:
    """The writer's secret gate reads an entry's text, but not this."""
    return name if re.search(AGENT, name) and not scanner.find(name) else "unknown"
