"""From a markdown file to the notes that it holds. Each is to be one entry."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

from metadocs.base.language import up_to_full_stop
from metadocs.base.text import digest, shorten
from metadocs.entries.entry import Entry, with_body
from metadocs.entries.kinds import CHOICES, KINDS
from metadocs.packs.markdown.adr import Adr, day_in, ended, read_adr
from metadocs.packs.markdown.outline import Block, Outline, Section, joined, plain

# About what an agent can be given at once. A longer section is split.
_NOTE_CHARS = 3_000
_ADR_CHARS = 6_000
_TITLE_CHARS = 120
_MOST_TAGS = 12
# What an agent calls a note of its own memory: our type for it, and whether it is personal.
_AGENT_TYPES = {
    "user": ("fact", True),
    "feedback": ("rule", False),
    "project": ("fact", False),
    "reference": ("fact", False),
}
_INDEX_FILES = ("memory", "readme", "index", "summary", "toc")
_INDEX_LINE = re.compile(r"\**(?:\[[^\[\]]*\]\((?!\w+://)[^()]*\.md(?:#[^()]*)?\)|\[\[)")
_ANCHOR_LINE = re.compile(r"\[[^\[\]]*\]\(#[^()]*\)$", re.MULTILINE)


@dataclass(frozen=True)
class SourceNote:
    # The file's path, as an entry keeps it.
    source: str
    title: str
    body: str
    kind: str = "note"
    type: str = "fact"
    tags: str = ""
    is_personal: bool = False
    # The day that it states, if it does.
    day: str = ""
    # The word for why it does not hold, such as `superseded`.
    not_in_force: str = ""
    is_shortened: bool = False
    # The kind of a secret that was redacted from it.
    secret: str = ""
    # Of a decision record: its number, and those of the records in its folder that it replaces.
    number: int | None = None
    supersedes: frozenset[int] = frozenset()
    # Tells apart the notes of a file that share a title.
    occurrence: int = 0

    @property
    def fields(self) -> dict[str, str]:
        scope = {"scope": "user"} if self.is_personal else {}
        return {
            "title": self.title,
            "body": self.body,
            "tags": self.tags,
            "type": self.type,
        } | scope

    @cached_property
    def text_sum(self) -> str:
        """Rewrapping the text does not change it."""
        return digest(*" ".join(self.fields.values()).split())[:12]

    @cached_property
    def as_entry(self) -> Entry:
        """For comparing only."""
        return with_body(f"any/{KINDS[self.kind].file}", {"kind": self.kind}, self.fields, ())


def notes_in(source: str, document: Outline) -> list[SourceNote]:
    front, root, path = document.front, document.root, PurePath(source)
    title = root.title or front.get("title") or _in_words(path.stem)
    like = SourceNote(source, "", "", day=day_in(front.get("date", "")))
    tags = ",".join(front.get("tags", "").split(",")[:_MOST_TAGS])
    like = replace(like, tags=tags, not_in_force=ended(front.get("status", "")))
    stated = front.get("type", "").lower()
    if stated in CHOICES["type"] and stated != "open":
        like = replace(like, type=stated)
    if stated in _AGENT_TYPES and "description" in front:
        note_type, is_personal = _AGENT_TYPES[stated]
        like = replace(like, type=note_type, is_personal=is_personal)
        blocks = list(root.flattened()) or [Block(front["description"])]
        return numbered(in_parts(like, front["description"], blocks))
    is_index = path.stem.lower() in _INDEX_FILES
    # A record may be a folder with a README, but the README among records is none.
    if record := read_adr(root, front, "" if is_index else source):
        return [_decision(like, record, _in_words(path.stem))] if record.fields else []
    _drop_index_lines(root, is_index)
    if is_index and not root.title and "title" not in front and root.children:
        title = ""
    return numbered(_split(like, [title], root))


def one_for_each_item(like: SourceNote, blocks: Sequence[Block]) -> list[SourceNote]:
    texts = (block.unlisted for block in blocks if block.is_item)
    return [
        replace(like, title=_title(up_to_full_stop(plain(text))), body=text)
        for text in texts
        if any(map(str.isalnum, text))
    ]


def in_parts(like: SourceNote, title: str, blocks: Sequence[Block]) -> Iterator[SourceNote]:
    """Cut between blocks only, so that no code or sentence is broken."""
    parts: list[list[Block]] = []
    size = 0
    for block in blocks:
        size += len(block.text)
        # A heading or a lead-in stays with what follows it.
        leads = parts and (parts[-1][-1].text.startswith("#") or parts[-1][-1].text.endswith(":"))
        if not parts or (size > _NOTE_CHARS and not (leads and size < 2 * _NOTE_CHARS)):
            parts.append([])
            size = len(block.text)
        parts[-1].append(block)
    for count, part in enumerate(parts, start=1):
        more = f" (part {count})" if count > 1 else ""
        yield replace(like, title=_title(title) + more, body=joined(part))


def numbered(notes: Iterator[SourceNote] | Sequence[SourceNote]) -> list[SourceNote]:
    seen: Counter[str] = Counter()
    found = []
    for note in notes:
        found.append(replace(note, occurrence=seen[note.title]))
        seen[note.title] += 1
    return found


def with_supersessions(notes: Sequence[SourceNote]) -> list[SourceNote]:
    """People often say in the new record what it replaces, and leave the old one as it was."""
    replaced = {
        (PurePath(note.source).parent, number)
        for note in notes
        if note.not_in_force in ("", "superseded")
        for number in note.supersedes - {note.number}
    }
    return [
        replace(note, not_in_force=note.not_in_force or "superseded")
        if (PurePath(note.source).parent, note.number) in replaced
        else note
        for note in notes
    ]


def _split(like: SourceNote, headings: Sequence[str], section: Section) -> Iterator[SourceNote]:
    """A file is split at its first level of headings, and deeper only where that is too long."""
    whole, title = list(section.flattened()), _under(headings)
    records = [read_adr(child, {}, "") for child in section.children]
    if len(headings) > 1 and not any(records) and len(joined(whole)) <= _NOTE_CHARS:
        yield from in_parts(like, title, whole)
        return
    yield from in_parts(like, title, section.blocks)
    for child, record in zip(section.children, records, strict=True):
        if record:
            yield _decision(like, record, child.title)
        else:
            yield from _split(like, [*headings, child.title], child)


def _under(headings: Sequence[str]) -> str:
    """As many of the outer ones as fit, since "Setup" alone says too little in a list."""
    title = ": ".join(filter(None, headings))
    return _under(headings[1:]) if len(title) > _TITLE_CHARS and len(headings) > 1 else title


def _decision(like: SourceNote, record: Adr, other_title: str) -> SourceNote:
    body, is_shortened = record.body(_ADR_CHARS)
    return replace(
        like,
        title=_title(record.title or other_title),
        body=body,
        kind="decision",
        type="",
        day=record.day or like.day,
        not_in_force=record.not_in_force or like.not_in_force,
        is_shortened=is_shortened,
        number=record.number,
        supersedes=record.supersedes,
    )


def _drop_index_lines(section: Section, is_index: bool) -> None:
    def points_on(block: Block) -> bool:
        text = block.unlisted if block.is_item else ""
        return bool(_ANCHOR_LINE.match(text) or (is_index and _INDEX_LINE.match(text)))

    section.blocks = [block for block in section.blocks if not points_on(block)]
    for child in section.children:
        _drop_index_lines(child, is_index)


def _title(text: str) -> str:
    return shorten(text, _TITLE_CHARS) or "Note"


def _in_words(stem: str) -> str:
    words = re.sub(r"(?<![0-9])[-_]|[-_](?![0-9])", " ", stem).strip()
    return words[:1].upper() + words[1:]
