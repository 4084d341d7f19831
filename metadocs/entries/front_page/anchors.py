"""What a link calls a heading, by GitHub's rule."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from metadocs.base.text import Fences
from metadocs.entries.document import Document
from metadocs.entries.markdown import as_shown

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_PUNCTUATION = re.compile(r"[^a-z0-9_ \x80-\U0010ffff-]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_KEPT_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")


class Anchors:
    """Those of one file, in order. A heading whose anchor is taken gets a number."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._repeats: Counter[str] = Counter()

    def next(self, heading: str) -> str:
        anchor = plain = _plain_anchor(heading)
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


@lru_cache(maxsize=65_536)
def _plain_anchor(heading: str) -> str:
    """Remembered, since each commit of a run asks it of every heading."""
    kept = _PUNCTUATION.sub("", as_shown(heading).strip().lower())
    return _NOT_ASCII.sub(_if_kept, kept).replace(" ", "-")


def _if_kept(found: re.Match[str]) -> str:
    return found[0] if unicodedata.category(found[0]).startswith(_KEPT_CATEGORIES) else ""
