"""Which of many names a file has, and whether in its code or only in comments and documents."""

import re
from collections.abc import Collection
from typing import NamedTuple

from metadocs.recall.freshness.names import words_of

_STRING = rb""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_SLASHES = re.compile(rb"(%s|`[^`]*`)|(?<![:\\])//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)" % _STRING)
_HASHES = re.compile(rb"(%s)|(?<!\S)#[^\n]*" % _STRING)
_DASHES = re.compile(rb"(%s)|--[^\n]*" % _STRING)
_LONG_STRING = rb'"""[\s\S]*?"""' + rb"|'''[\s\S]*?'''"
_DOCSTRING = rb'(?:\A|(?<=:\n)|(?<=:\r\n))\s*r?"""[\s\S]*?"""'
_PYTHON = re.compile(rb"%s|(%s|%s)|#[^\n]*" % (_DOCSTRING, _LONG_STRING, _STRING))
# By the suffix of a source file. The one group of each is a string, which is code.
_COMMENTS = {
    suffix: pattern
    for pattern, suffixes in (
        (_SLASHES, "c h cc cpp hpp m mm cs go rs java kt kts scala swift dart php zig proto"),
        (_SLASHES, "js jsx mjs cjs ts tsx mts cts vue svelte"),
        (_PYTHON, "py pyi"),
        (_HASHES, "rb sh bash zsh pl ex exs jl r nix tf"),
        (_DASHES, "sql lua hs"),
    )
    for suffix in suffixes.split()
}
_DOCUMENT = re.compile(
    r"(?i:\.(?:md|mdx|markdown|rst|adoc|org|patch|diff|log)|\bdocs?/.*\.(?:txt|html))$"
    r"|(?:^|/)(?:CHANGE(?:S|LOG)|NEWS|HISTORY|README)(?:\.txt)?$"
)
_WORDS_ONLY = bytes(byte if re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))


def suffix_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def is_source(path: str) -> bool:
    return suffix_of(path) in _COMMENTS


class Sighting(NamedTuple):
    in_code: frozenset[str] = frozenset()
    # In comments and documents too.
    anywhere: frozenset[str] = frozenset()


class NameFinder:
    """It splits a file into words once, so its cost does not grow with the number of names."""

    def __init__(self, names: Collection[str]) -> None:
        # By a word of the file: each name that it shows, if this text is in the file too.
        self._signs: dict[bytes, list[tuple[str, bytes]]] = {}
        for name in names:
            for spelling in _spellings(name):
                word = max(spelling.split("-"), key=len)
                self._signs.setdefault(word.encode(), []).append((name, spelling.encode()))
        self._words = frozenset(self._signs)

    def in_file(self, path: str, content: bytes) -> Sighting:
        anywhere = self._in(content)
        if not anywhere or _DOCUMENT.search(path):
            return Sighting(anywhere=anywhere)
        if comments := _COMMENTS.get(suffix_of(path)):
            return Sighting(self._in(b" ".join(filter(None, comments.split(content)))), anywhere)
        return Sighting(anywhere, anywhere)

    def _in(self, text: bytes) -> frozenset[str]:
        words = self._words.intersection(text.translate(_WORDS_ONLY).split())
        return frozenset(
            name
            for word in words
            for name, spelling in self._signs[word]
            if spelling == word or spelling in text
        )


def _spellings(name: str) -> set[str]:
    """Parsers make `--dry-run` of `dry-run`, `dry_run`, `dryRun` or `DryRun`."""
    if not name.startswith("--"):
        return {name}
    words = words_of(name.removeprefix("--no-"))
    capitals = "".join(map(str.title, words))
    return {
        name[2:],
        "-".join(words),
        "_".join(words),
        capitals,
        capitals[0].lower() + capitals[1:],
    }
