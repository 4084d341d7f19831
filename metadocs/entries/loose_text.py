"""What the person typed in a personal file outside any `##` heading. It makes entries too."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from metadocs.base.language import up_to_full_stop
from metadocs.base.text import Fences, one_line, shorten
from metadocs.entries import layout
from metadocs.entries.entry import Entry, Receipt
from metadocs.entries.ids import derived_id
from metadocs.entries.markdown import escape_line

TOP_HEADINGS = ("# ", "#\t", "#\u00a0")
LINE = re.compile(r"[^\n]*\n|[^\n]+")
_TITLE_CHARS = 80
# A brief cuts a longer entry short, so a long list makes several.
_PART_CHARS = 600
_FRONT_MATTER = re.compile(r"\ufeff?(?:---\r?\n\w[\w-]*:.*\n(?:.*\n){0,100}?---\r?\n)?")
_MARKER = re.compile(r"^[ \t]*+(?:[-*+>]|#+|[0-9]+[.)])[ \t]+", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class LooseEntry(Entry):
    """Its heading and its id are not in the file, until something changes it."""

    def with_receipts(self, receipts: Iterable[Receipt], most: int = 0) -> Entry:
        """To hear it said again is no reason to rearrange the person's file."""
        return self


class LooseText(NamedTuple):
    entry: LooseEntry
    # The words of the `# ` heading above it.
    heading: str
    # Its place in the file's text.
    start: int
    end: int
    # The lines there that a new file starts with, which are not the person's.
    boilerplate: str


def loose_texts(
    path: str, outside: Iterable[tuple[int, str]], taken: Container[str]
) -> dict[str, LooseText]:
    """`outside` has each stretch of the file that is in no section, after its place."""
    given = set(layout.heading_for(path).splitlines()) - {""}
    found: dict[str, LooseText] = {}
    numbers: dict[str, int] = {}
    for heading, start, lines in (part for stretch in outside for part in _parts(*stretch)):
        typed = "".join(line for line in lines if line.strip() not in given).strip("\r\n")
        if not (first := _first_words(typed)):
            continue
        # By its heading and not its words, so that it keeps its id as the person adds to it.
        number = numbers.get(heading, 0)
        while (key := derived_id(path, "#", heading, str(number))) in taken:
            number += 1
        numbers[heading] = number + 1
        is_named = heading and f"# {heading}" not in given
        title = heading if is_named else shorten(up_to_full_stop(first), _TITLE_CHARS)
        raw = f"## {escape_line(title)}\n<!-- metadocs id={key} -->\n\n{typed}\n"
        boilerplate = "".join(line for line in lines if line.strip() in given)
        end = start + sum(map(len, lines))
        found[key] = LooseText(LooseEntry(path, raw), heading, start, end, boilerplate)
    return found


def _first_words(typed: str) -> str:
    lines = _MARKER.sub("", _COMMENT.sub("", typed)).split("\n")
    return one_line(next((line for line in lines if any(map(str.isalnum, line))), ""))


def _parts(place: int, text: str) -> Iterator[tuple[str, int, list[str]]]:
    """Each with the words of the `# ` heading above it, its place, and its lines."""
    front = _FRONT_MATTER.match(text) if place == 0 else None
    start = front.end() if front else 0
    heading, lines, size = "", list[str](), 0
    for block in _blocks(LINE.findall(text, start)):
        is_heading, length = block[0].startswith(TOP_HEADINGS), sum(map(len, block))
        if is_heading or size + length > _PART_CHARS:
            yield heading, place + start, lines
            start, lines, size = start + size, [], 0
        if is_heading:
            heading, start = one_line(block[0][1:]), start + length
        else:
            lines += block
            size += length
    yield heading, place + start, lines


def _blocks(lines: Iterable[str]) -> list[list[str]]:
    """Each `# ` heading, paragraph and item of a list. None ends inside code or a comment."""
    fences, blocks = Fences(), list[list[str]]()
    before, in_comment = "", False
    for line in lines:
        is_free = not (fences.open or in_comment or line[0].isspace())
        starts = not before.strip() or line.startswith(TOP_HEADINGS) or _MARKER.match(line)
        if not blocks or (is_free and starts) or blocks[-1][0].startswith(TOP_HEADINGS):
            blocks.append([])
        blocks[-1].append(line)
        if not fences.holds(line) and ("<!--" in line or "-->" in line):
            in_comment = line.rfind("<!--") > line.rfind("-->")
        before = line
    return blocks
