"""A markdown file as a list of entries. Text that no operation touches stays byte for byte."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from metadocs.base.text import Fences, one_line
from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.entries.loose_text import LINE, TOP_HEADINGS, LooseEntry, LooseText, loose_texts

_BOM = "\ufeff"
_HEADINGS = ("## ", "##\t", "##\u00a0")
_COMMENT = "<!-- metadocs id="
_PLAIN = ("\n", "**", "> ")
# It starts only at the first of them, or a long run of blank lines would take quadratic time.
_BLANK_LINES_AT_END = re.compile(r"(?<=\n)(?<!\n\n)(?<!\n\r\n)(?:\r?\n)++\Z")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?: |\r?$)")


class Fault(NamedTuple):
    """Something that makes a file ambiguous. Such a file is never committed or written to."""

    line: int
    cause: str


@dataclass(frozen=True)
class Document:
    path: str
    preamble: str = ""
    sections: tuple[Entry, ...] = ()
    fault: Fault | None = None

    @cached_property
    def text(self) -> str:
        return self.preamble + "".join(section.raw + section.after for section in self.sections)

    @cached_property
    def text_hash(self) -> bytes:
        return hashlib.sha256(self.text.encode(errors="surrogatepass")).digest()

    def take_text_hash(self, text_hash: bytes) -> None:
        """That of the file that it was read from, which spares joining its text."""
        vars(self)["text_hash"] = text_hash

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By id, with what a personal file says outside its sections."""
        if not self._loose:
            return self.headed
        return {key: one.entry for key, one in self._loose.items()} | self.headed

    @cached_property
    def headed(self) -> dict[str, Entry]:
        """The sections by id. One that was pasted twice counts once."""
        return {section.id: section for section in self.sections}

    @cached_property
    def _loose(self) -> dict[str, LooseText]:
        return {} if layout.project_of(self.path) else self.loose_texts()

    def loose_texts(self) -> dict[str, LooseText]:
        """What was typed outside the sections. Only a personal file counts it as entries."""
        outside, place = [(0, self.preamble)], len(self.preamble)
        for section in self.sections:
            if section.after:
                outside.append((place + len(section.raw), section.after))
            place += len(section.raw) + len(section.after)
        return loose_texts(self.path, outside, self.headed)

    @cached_property
    def expiring(self) -> list[Entry]:
        # A key may be percent-encoded.
        likely = (one for one in self.entries.values() if "expires" in one.raw or "%" in one.raw)
        return [entry for entry in likely if entry.meta.get("expires")]

    def with_entry(self, entry: Entry) -> "Document":
        """Replace the entry of this id where it stands, or else add it at the end."""
        if loose := self._loose.get(entry.id):
            return self if entry.raw == loose.entry.raw else self._in_place_of(loose, entry)
        return self.with_section(entry)

    def with_section(self, entry: Entry) -> "Document":
        """As `with_entry`, but it never takes the place of text outside the sections."""
        entry = Entry(entry.path, entry.raw) if isinstance(entry, LooseEntry) else entry
        if entry.id in self.headed:
            return self._with_sections(
                [self._fitted(entry, old) if old.id == entry.id else old for old in self.sections]
            )
        is_empty = not (self.sections or self.preamble)
        start = replace(self, preamble=layout.heading_for(self.path)) if is_empty else self
        padded = start._with_ending(self._padded(start._ending))
        if not entry.has_written_id:
            return padded._with_sections([*padded.sections, self._fitted(entry)])
        # No other id changes, so a batch need not go over them all for each entry that it adds.
        longer = replace(padded, sections=(*padded.sections, self._fitted(entry)))
        vars(longer)["headed"] = self.headed | {one.id: one for one in longer.sections[-2:]}
        return longer

    def without(self, *entry_ids: str) -> "Document":
        if not self._loose:
            return self._without_sections(*entry_ids)
        rest = self
        for entry_id in entry_ids:
            rest = rest._without_one(entry_id)
        return rest

    def _without_one(self, entry_id: str) -> "Document":
        if loose := self._loose.get(entry_id):
            return self._in_place_of(loose, None)
        rest = self._without_sections(entry_id)
        if heir := rest._loose.get(entry_id):
            # Loose text would inherit the id, so its own is put in writing first.
            first = next(one for one in self._loose.values() if one.entry.body == heir.entry.body)
            return self._in_place_of(first, first.entry)._without_sections(entry_id)
        return rest

    def _without_sections(self, *entry_ids: str) -> "Document":
        gone = set(entry_ids)
        preamble = self.preamble
        kept: list[Entry] = []
        for section in self.sections:
            if section.id not in gone:
                kept.append(section)
            elif not kept:
                preamble += section.after
            elif section.after:
                kept[-1] = replace(kept[-1], after=kept[-1].after + section.after)
        rest = replace(self, preamble=preamble)._with_sections(kept)
        if self.sections[-1].id not in gone or self.sections[-1].after:
            return rest
        # The blank line before the last entry goes with it, or a formatter would object.
        return rest._with_ending(_BLANK_LINES_AT_END.sub("", rest._ending))

    def keeping_ids_of(self, before: "Document") -> "Document":
        """After a hand edit: a typed entry that would take a namesake's id keeps its own."""
        typed = {one.text_sum: one.id for one in before.sections if one.meta.keys() <= {"id"}}
        written = {one.id for one in self.sections if one.has_written_id}
        wanted = {
            place: typed[one.text_sum]
            for place, one in enumerate(self.sections)
            if not one.has_written_id and one.text_sum in typed
            if typed[one.text_sum] not in written
        }
        sections = _with_ids(self.sections, wanted)
        return self if sections == self.sections else replace(self, sections=sections)

    def _in_place_of(self, loose: LooseText, entry: Entry | None) -> "Document":
        """Loose text that is changed becomes a section where it stood.

        So does any that follows under the same heading, which would otherwise become part of that
        section, or take over its id.
        """
        later = [one for one in self._loose.values() if one.start > loose.start]
        moving = [loose, *(one for one in later if one.heading == loose.heading)]
        pieces, end = [], 0
        for one in moving:
            now = entry if one is loose else one.entry
            section = self._fitted(now).raw if now else ""
            pieces += [self.text[end : one.start], one.boilerplate, section]
            end = one.end
        text = ""
        for piece in filter(None, [*pieces, self.text[end:]]):
            text = (self._padded(text) if text.strip(_BOM) else text) + piece
        return parse(self.path, text.encode())

    def _with_sections(self, sections: Sequence[Entry]) -> "Document":
        """Each keeps its id when the file is read again, whatever became of its namesakes."""
        wanted = {place: one.id for place, one in enumerate(sections) if not one.has_written_id}
        return replace(self, sections=_with_ids(sections, wanted))

    @property
    def _ending(self) -> str:
        return self.sections[-1].after or self.sections[-1].raw if self.sections else self.preamble

    def _with_ending(self, text: str) -> "Document":
        if not self.sections:
            return replace(self, preamble=text)
        *others, last = self.sections
        last = replace(last, after=text) if last.after else replace(last, raw=text)
        return replace(self, sections=(*others, last))

    @property
    def _newline(self) -> str:
        start = self.preamble + (self.sections[0].raw if self.sections else "")
        return "\r\n" if start.partition("\n")[0].endswith("\r") else "\n"

    def _fitted(self, entry: Entry, old: Entry | None = None) -> Entry:
        """With this file's line ends, and all that the old section had after it."""
        if entry is old:
            return entry
        gap = old.raw[len(old.raw.rstrip("\r\n")) :] if old else ""
        raw = entry.raw.replace("\r\n", "\n").rstrip("\n").replace("\n", self._newline)
        return replace(entry, raw=raw + (gap or self._newline), after=old.after if old else "")

    def _padded(self, text: str) -> str:
        while not text.endswith(("\n\n", "\n\r\n")):
            text += self._newline
        return text


class EntryChanges(NamedTuple):
    """What an edit by hand did, by id."""

    gone: dict[str, Entry]
    added: dict[str, Entry]
    edited: dict[str, Entry]


def compare(before: Mapping[str, Entry], after: Mapping[str, Entry]) -> EntryChanges:
    kept = {key: one for key, one in after.items() if key in before}
    return EntryChanges(
        {key: one for key, one in before.items() if key not in after},
        {key: one for key, one in after.items() if key not in before},
        {key: one for key, one in kept.items() if one.text_sum != before[key].text_sum},
    )


def renamings(entry: Entry, others: Iterable[Entry]) -> list[Entry]:
    """A typed entry's id follows its heading and its file, so it is known again by its body."""
    is_typed = isinstance(entry, LooseEntry) or not entry.has_written_id
    body = one_line(entry.body) if is_typed else ""
    return [other for other in others if one_line(other.body) == body] if body else []


def parse(path: str, content: bytes) -> Document:
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        fault = Fault(content.count(b"\n", 0, error.start) + 1, "it is not UTF-8 text")
        return replace(parse(path, content.decode(errors="replace").encode()), fault=fault)
    bom = _BOM if text.startswith(_BOM) else ""
    chunks, starts, faults = _split(text.removeprefix(bom))
    sections = _numbered([Entry(path, raw, after=after) for raw, after in chunks[1:]])
    first_with_id: dict[str, Entry] = {}
    for section, line in zip(sections, starts, strict=True):
        first = first_with_id.setdefault(section.id, section)
        if first is not section and first.text_sum != section.text_sum:
            faults.append(Fault(line, "two different entries have one id"))
    return Document(path, bom + "".join(chunks[0]), sections, min(faults, default=None))


def _numbered(sections: Sequence[Entry]) -> tuple[Entry, ...]:
    """Each typed entry gets the first free id of its heading. Identical ones share it."""
    taken = {one.id for one in sections if one.has_written_id}
    by_text: dict[str, int] = {}
    next_by_title: dict[str, int] = {}

    def numbered(one: Entry) -> Entry:
        if one.has_written_id:
            return one
        if one.text_sum not in by_text:
            number = next_by_title.get(one.title, 0)
            while (free := _at(one, number)).id in taken:
                number += 1
            taken.add(free.id)
            by_text[one.text_sum], next_by_title[one.title] = number, number + 1
        return _at(one, by_text[one.text_sum])

    return tuple(map(numbered, sections))


def _at(entry: Entry, occurrence: int) -> Entry:
    return entry if entry.occurrence == occurrence else replace(entry, occurrence=occurrence)


def _with_ids(sections: Sequence[Entry], wanted: dict[int, str]) -> tuple[Entry, ...]:
    """An id is put in writing only where the section at that place would otherwise lose it."""
    while True:
        numbered = _numbered(sections)
        lost = {place for place, key in wanted.items() if numbered[place].id != key}
        if not lost:
            return numbered
        sections = [
            one.with_id(wanted[place]) if place in lost else one
            for place, one in enumerate(numbered)
        ]


def _split(text: str) -> tuple[list[tuple[str, str]], list[int], list[Fault]]:
    """The preamble and each section with the text after it, their lines, and what is unclear."""
    fences = Fences()
    lines: list[str] = []
    chunks: list[tuple[list[str], list[str]]] = [([], lines)]
    starts = []
    faults = []
    fence_line = 0
    for number, line in enumerate(LINE.findall(text), start=1):
        # Most lines are blank, a field or a receipt.
        if line.startswith(_PLAIN) and not fences.open and "\0" not in line and "\r#" not in line:
            lines.append(line)
            continue
        fence_line = fence_line if fences.open else number
        if fences.holds(line):
            # An entry's comment inside a fence means that a later fence closed the wrong block.
            if line.startswith(_COMMENT) and lines[-1].startswith("## "):
                faults.append(Fault(fence_line, "a code fence is not closed"))
        elif line.startswith(_HEADINGS):
            lines = []
            chunks.append((lines, []))
            starts.append(number)
        else:
            section, after = chunks[-1]
            lines = after if line.startswith(TOP_HEADINGS) else lines
            if cause := _flaw_in(line, section if lines is section else None):
                faults.append(Fault(number, cause))
        lines.append(line)
    if fences.open:
        faults.append(Fault(fence_line, "a code fence is not closed"))
    return [("".join(section), "".join(after)) for section, after in chunks], starts, faults


def _flaw_in(line: str, section: list[str] | None) -> str | None:
    if _CONFLICT.match(line):
        return "it has a merge conflict marker"
    if "\0" in line:
        return "it is not UTF-8 text"
    if "\r##" in line:
        return "its lines end in a bare carriage return"
    if line.startswith(_COMMENT) and (section is None or "".join(section[1:]).strip()):
        return "an entry's comment is not directly under a `## ` heading"
    return None
