"""What a link calls a heading, by GitHub's rule."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from metadocs.base.text import Fences
from metadocs.entries.document import Document
from metadocs.entries.markdown import as_shown

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_NOT_IN_ANCHOR = re.compile(r"[^\w -]")


class Anchors:
    """Those of one file, in order. A heading whose anchor is taken gets a number."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def next(self, heading: str) -> str:
        shown = as_shown(heading).strip().lower()
        anchor = plain = _NOT_IN_ANCHOR.sub(_if_accent, shown).replace(" ", "-")
        while anchor in self._taken:
            self._repeats[plain] += 1
            anchor = f"{plain}-{self._repeats[plain]}"
        self._taken.add(anchor)
        return anchor

    def pass_over(self, text: str) -> None:
        if "# " in text:
            fences = Fences()
            for line in text.split("\n"):
                if not fences.holds(line) and (found := _HEADING.match(line)):
                    self.next(found[1])


def links_into(document: Document) -> Iterator[tuple[str, str]]:
    """Each entry's id, and its address from a page in the same folder."""
    name, anchors = document.path.partition("/")[2], Anchors()
    anchors.pass_over(document.preamble)
    for entry in document.sections:
        yield entry.id, f"{name}#{anchors.next(entry.heading)}"
        anchors.pass_over(entry.raw.partition("\n")[2] + entry.after)


def _if_accent(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0]).startswith("M") else ""
