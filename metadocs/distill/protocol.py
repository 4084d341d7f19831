"""Parsing a reply. One that breaks the protocol anywhere is discarded whole."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from metadocs.base.markers import MARKER, marker
from metadocs.base.text import Fences, visible
from metadocs.entries.kinds import CHOICES, KINDS
from metadocs.entries.proposal import Operation

MAX_OPERATIONS = 200
MAX_OPERATION_CHARS = 20_000

_FIELD = re.compile(r"([a-z_]+):(.*)")
_EVIDENCE = re.compile(r"""\s*(?:(?:turn )?([0-9]{1,6})[:,]?\s*)?["“](.*)["”][^"“”]*""", re.I)
_LOOKS_LIKE_MARKER = re.compile(r"={3} ?(?:ADD|UPDATE|RETIRE|MERGE|DONE)\b.*={3}")


class ProtocolError(Exception):
    """Says what was wrong, for the repair call. It never repeats the reply's own text."""


class Quote(NamedTuple):
    turn: int | None
    words: str


@dataclass
class Parsed:
    operation: Operation
    kind: str
    handle: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    evidence: list[Quote] = field(default_factory=list)
    # For a merge, the handle of the entry that goes into `handle`.
    absorbed: str = ""


def parse_reply(
    reply: str, tag: str, known_kinds: Mapping[str, str], may_add: bool = True
) -> list[Parsed]:
    """`known_kinds` gives the kind of each entry in the prompt, by handle."""
    lines = _unwrapped(visible(reply))
    done = marker("DONE", tag)
    sections: list[tuple[int, list[str], list[str]]] = []
    for number, line in lines:
        found = MARKER.fullmatch(line.strip())
        if found and found["tag"] == tag:
            sections.append((number, found["words"].split(), []))
        elif sections and sections[-1][1] != ["DONE"]:
            sections[-1][2].append(line)
        elif _LOOKS_LIKE_MARKER.fullmatch(line.strip()):
            raise ProtocolError(f"the marker on line {number} does not end in the tag {tag}")
        elif line.strip():
            raise ProtocolError(f"line {number} is text outside an operation")
    if len(sections) > MAX_OPERATIONS:
        raise ProtocolError(f"it has over {MAX_OPERATIONS} operations")
    finished = bool(sections) and sections[-1][1] == ["DONE"]
    if not finished:
        raise ProtocolError(f"it does not end with the line {done}")
    for number, words, _ in sections:
        if words[0] == "ADD" and not may_add:
            raise ProtocolError(f"line {number} is an ADD, and only KNOWN entries may be changed")
    return [_operation(*section, tag, known_kinds) for section in sections[:-1]]


def _unwrapped(reply: str) -> list[tuple[int, str]]:
    """Numbered lines, without blank space or one code fence around the whole."""
    lines = list(enumerate(reply.strip().split("\n"), start=1))
    fenced = Fences().holds(lines[0][1]) and re.fullmatch(r"\s*(?:`{3,}|~{3,})", lines[-1][1])
    return lines[1:-1] if fenced else lines


def _operation(
    number: int, words: list[str], lines: list[str], tag: str, known_kinds: Mapping[str, str]
) -> Parsed:
    place = f"the operation on line {number}"
    match words:
        case ["ADD", kind] if kind in KINDS:
            parsed = Parsed("add", kind)
            names, required = KINDS[kind].fields, ("title", *KINDS[kind].required)
        case ["ADD", *_]:
            raise ProtocolError(f"{place} has an unknown kind. The kinds are {', '.join(KINDS)}")
        case ["UPDATE", handle] if handle in known_kinds:
            parsed = Parsed("update", known_kinds[handle], handle)
            names, required = KINDS[parsed.kind].fields, ()
        case ["RETIRE", handle] if handle in known_kinds:
            parsed = Parsed("retire", known_kinds[handle], handle)
            names = required = ("reason",)
        case ["MERGE", absorbed, "INTO", handle] if {absorbed, handle} <= known_kinds.keys():
            if absorbed == handle:
                raise ProtocolError(f"{place} merges an entry into itself")
            parsed = Parsed("merge", known_kinds[handle], handle, absorbed=absorbed)
            names, required = KINDS[parsed.kind].fields, ()
        case ["MERGE", *_]:
            raise ProtocolError(f"{place} must name two KNOWN entries, as in MERGE e2 INTO e1")
        case ["UPDATE" | "RETIRE", *_]:
            raise ProtocolError(f"{place} has an unknown handle: it must be that of a KNOWN entry")
        case _:
            raise ProtocolError(f"the marker on line {number} is not ADD, UPDATE, RETIRE or MERGE")
    if sum(map(len, lines)) > MAX_OPERATION_CHARS:
        raise ProtocolError(f"{place} is over {MAX_OPERATION_CHARS} characters")
    _read_fields(parsed, names, lines, number, tag)
    _check_fields(parsed, required, place)
    return parsed


def _read_fields(
    parsed: Parsed, names: tuple[str, ...], lines: list[str], first: int, tag: str
) -> None:
    fences = Fences()
    values: dict[str, list[str]] = {}
    current: list[str] | None = None
    for number, line in enumerate(lines, start=first + 1):
        found = None if fences.open else _FIELD.fullmatch(line)
        if found and found[1] == "evidence":
            parsed.evidence.append(_quote(found[2], number))
            current = None
            continue
        if found and found[1] in names:
            if found[1] in values:
                raise ProtocolError(f"line {number} repeats the field `{found[1]}`")
            current = values[found[1]] = []
            line = found[2].strip()
        elif not fences.open and _LOOKS_LIKE_MARKER.fullmatch(line.rstrip()):
            raise ProtocolError(f"the marker on line {number} does not end in the tag {tag}")
        if current is not None:
            current.append(line)
            fences.holds(line)
        elif line.strip():
            raise ProtocolError(f"line {number} is not in a field. The fields: {', '.join(names)}")
    if fences.open:
        raise ProtocolError(f"the operation on line {first} leaves a code fence open")
    parsed.fields = {name: "\n".join(value).strip() for name, value in values.items()}


def _quote(written: str, number: int) -> Quote:
    found = _EVIDENCE.fullmatch(written)
    if not found:
        raise ProtocolError(f'line {number} must have the form: evidence: 4 "exact words"')
    return Quote(int(found[1]) if found[1] else None, found[2])


def _check_fields(parsed: Parsed, required: tuple[str, ...], place: str) -> None:
    # An update may clear an optional field, but not one that the entry needs.
    needed = ("title", *KINDS[parsed.kind].required)
    for name in (*required, *(name for name in needed if name in parsed.fields)):
        if not parsed.fields.get(name):
            raise ProtocolError(f"{place} is missing the field `{name}`")
    for name, choices in CHOICES.items():
        if name in parsed.fields:
            parsed.fields[name] = parsed.fields[name].lower()
            if parsed.fields[name] not in choices:
                raise ProtocolError(f"in {place}, `{name}` must be one of {', '.join(choices)}")
