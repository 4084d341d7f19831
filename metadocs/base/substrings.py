"""Looking for many fixed strings in one pass, so that slow patterns are tried in few places."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

from metadocs.base.text import valid_unicode

# The library lists all that it finds, so a long text is given to it in pieces.
_PIECE_CHARS = 2**16


class Substrings:
    def __init__(self, wanted: Iterable[str]) -> None:
        self._wanted = sorted(set(wanted))
        self._longest = max(map(len, self._wanted))

    def starts_in(self, text: str) -> Iterator[int]:
        """In order, and also where they overlap."""
        for offset, piece in self._pieces(text):
            found = self._automaton.find_matches_as_indexes(piece, overlapping=True)
            for start in sorted({start for _, start, _ in found if start < _PIECE_CHARS}):
                yield offset + start

    def found_in(self, text: str) -> set[str]:
        found: set[str] = set()
        for _, piece in self._pieces(text):
            found.update(self._automaton.find_matches_as_strings(piece, overlapping=True))
        return found

    def _pieces(self, text: str) -> Iterator[tuple[int, str]]:
        for offset in range(0, len(text), _PIECE_CHARS):
            yield offset, valid_unicode(text[offset : offset + _PIECE_CHARS + self._longest])

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._wanted, implementation=Implementation.DFA)
