"""What in a clause is shaped like a name from code: a function, type, variable, test or flag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"(?<![\w/.<{*$@~-])(?:(?P<flag>--[a-z][a-z0-9-]*[a-z0-9])"
    r"|\$?(?P<dotted>[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(?P<call>\()?)"
    r"(?(call)|(?![\w/>}*…-]|\.\w))",
    re.ASCII,
)
_TEST_OF_FILE = re.compile(r"(?<=\w\.py)::")
_SEPARATOR = re.compile(r"\.|::|#")
_FILE_NAME = re.compile(r".*\.[a-z][a-z0-9]{0,4}")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_CODE_IN_PROSE = re.compile(r"[A-Za-z0-9]_[A-Za-z0-9]|^[a-z]{2,}[A-Z][a-z]")
# Outside backticks, a name has one of these.
_CODE_HINT = re.compile(r"--|_|\(\)|[A-Z](?<=[a-z].)")
_TEST = re.compile(r"test_[a-z]\w*_\w+|Test[A-Z][a-z]+[A-Z_]\w+")
_PLACEHOLDERS = frozenset(
    ("foo", "bar", "baz", "qux", "xxx", "xyz", "my", "your", "some", "example")
)
_SHORTEST, _LONGEST = 4, 120


class Name(NamedTuple):
    text: str
    start: int
    end: int
    # What it is written as a member of: `a` in `a.b`.
    qualifier: str
    is_called: bool
    # The span of code that it stands in, if any.
    quoted: str

    @property
    def is_test(self) -> bool:
        return bool(_TEST.fullmatch(self.text))


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def is_placeholder(name: str) -> bool:
    return not _PLACEHOLDERS.isdisjoint(words_of(name))


def in_clause(clause: str) -> Iterator[Name]:
    offset = 0
    for number, part in enumerate(_TEST_OF_FILE.sub("  ", clause).split("`")):
        quoted = part if number % 2 else ""
        for token in _TOKEN.finditer(part) if quoted or _CODE_HINT.search(part) else ():
            start, end = (
                offset + token.start(),
                offset + max(token.end("flag"), token.end("dotted")),
            )
            if token["flag"]:
                yield Name(token["flag"], start, end, "", False, quoted)
                continue
            is_called = bool(token["call"]) and (bool(quoted) or part.startswith(")", token.end()))
            if not is_called and _FILE_NAME.fullmatch(token["dotted"]):
                continue
            pieces = _SEPARATOR.split(token["dotted"])
            for place, piece in enumerate(pieces):
                qualifier = pieces[place - 1] if place else ""
                calls = is_called and place == len(pieces) - 1
                name = Name(piece, start, end, qualifier, calls, quoted)
                if _is_code(name):
                    yield name
        offset += len(part) + 1


def _is_code(name: Name) -> bool:
    """A plain word is in almost any checkout, so to find it there would show nothing."""
    text = name.text
    if not _SHORTEST <= len(text) <= _LONGEST or is_placeholder(text):
        return False
    if name.is_called or _CODE_IN_PROSE.search(text):
        return True
    if name.quoted == text:
        return not text.islower()
    return bool(name.quoted) and not text.islower() and len(words_of(text)) > 1
