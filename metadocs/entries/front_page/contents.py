"""What a page says, as plain data. Every clone works out the same from the same files."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from metadocs.base.text import digest, one_line
from metadocs.entries import layout
from metadocs.entries.document import Document
from metadocs.entries.entry import Entry
from metadocs.entries.front_page.anchors import links_into
from metadocs.entries.front_page.parts import grouped
from metadocs.entries.injection import looks_planted
from metadocs.entries.kinds import CHOICES, KINDS

# A git host cuts a longer page short, and the cost of a commit would follow the project's size.
MOST_LISTED = 500
_MOST_RULES = 100
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_ORIGINS = {"person": "written by hand", "agent": "noted by an agent"}


class Row(NamedTuple):
    title: str
    link: str
    kind: str
    date: str
    author: str
    marks: tuple[str, ...]
    # Of a rule, whatever its title does not already say.
    statement: str


class Contents(NamedTuple):
    label: str
    # How many entries the project has of each kind.
    counts: dict[str, int]
    rules: list[Row]
    by_place: dict[str, list[Row]]
    by_subject: dict[str, list[Row]]
    others: list[Row]

    @property
    def source(self) -> str:
        """Clones may word a page differently, and must not keep rewriting each other's."""
        return digest(ascii(self))[:12]


def contents_of(
    label: str, documents: Sequence[Document], names: Mapping[str, str], pins: Container[str]
) -> Contents:
    """`names` are those of a team's members, by their `by`."""
    every = {key: one for each in documents for key, one in each.entries.items()}
    links = {key: link for each in documents for key, link in links_into(each)}
    # Newest first. Of one day, the later in its file is the newer.
    entries = sorted(every.values(), key=lambda one: (one.id in pins, _day(one, "date")))[::-1]
    stated = [one for one in entries if one.is_rule][:_MOST_RULES]
    # One that looks planted is listed with the rest, and its words are not repeated.
    rules = {one.id: one for one in stated if not looks_planted(one)}
    rest = [one for one in entries if one.id not in rules]
    by_place, by_subject, others = grouped(rest[:MOST_LISTED])

    def rows(some: Sequence[Entry]) -> list[Row]:
        return [
            Row(
                one.title,
                links[one.id],
                "" if one.id in rules else _kind(one),
                _day(one, "date"),
                names.get(one.meta.get("by", ""), ""),
                tuple(_marks(one, pins)),
                _statement(one) if one.id in rules else "",
            )
            for one in some
        ]

    return Contents(
        label,
        {layout.default_kind(each.path): len(each.entries) for each in documents if each.entries},
        rows(list(rules.values())),
        {place: rows(some) for place, some in by_place.items()},
        {tag: rows(some) for tag, some in by_subject.items()},
        rows(others),
    )


def _marks(entry: Entry, pins: Container[str]) -> Iterator[str]:
    if entry.id in pins:
        yield "pinned"
    if entry.is_draft:
        yield "draft"
    if entry.origin in _ORIGINS:
        yield _ORIGINS[entry.origin]
    elif entry.origin.startswith("pack:"):
        yield "imported"
    if entry.origin != "person" and entry.hand_edited:
        yield "edited by hand"
    if last := _day(entry, "expires"):
        yield f"until {last}"


def _statement(rule: Entry) -> str:
    text, title = one_line(rule.prose), rule.title.rstrip(".")
    return "" if text.rstrip(".") == title else text.removeprefix(f"{title}. ")


def _kind(entry: Entry) -> str:
    if (kind := entry.meta.get("type", "")) in CHOICES["type"]:
        return "open thread" if kind == "open" else kind
    return entry.kind if entry.kind in KINDS else "note"


def _day(entry: Entry, key: str) -> str:
    stated = entry.meta.get(key, "")
    return stated if _DAY.fullmatch(stated) else ""
