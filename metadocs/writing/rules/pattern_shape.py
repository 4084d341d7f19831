"""Telling a pattern that describes a kind of secret from one that may spell one out."""

import re
from collections.abc import Iterable
from re import _parser  # type: ignore[attr-defined]
from typing import Any

# Characters of every match that the pattern must leave open. Fewer after a prefix such as `ID-`.
_OPEN_CHARS = 4
_OPEN_CHOICES = 10
_LONGEST_LITERAL = 24
_SYNTAX = re.compile(r"\\[a-zA-Z]|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|\(\?[aiLmsux]*[:)]")
# As a prefix is written: a plain word, or a short code such as `v2`.
_LABEL = re.compile(r"[A-Za-z]{1,12}|[A-Za-z0-9]{1,4}")


def is_only_a_shape(pattern: str) -> bool:
    """When in doubt, it is not."""
    alternatives = _SYNTAX.sub(" ", pattern).split("|")
    words = [re.findall(r"[^\W_]+", one) for one in alternatives]
    return (
        all(_LABEL.fullmatch(word) for some in words for word in some)
        and all(sum(map(len, some)) <= _LONGEST_LITERAL for some in words)
        and "(?#" not in pattern
        and _open_chars(_parser.parse(pattern)) >= _OPEN_CHARS
    )


def _open_chars(nodes: Iterable[tuple[Any, Any]]) -> int:
    """The fewest in any match."""
    total, after_prefix = 0, False
    for operation, given in nodes:
        name = operation.name
        if name.endswith("_REPEAT"):
            least, most, inner = given
            each = 1 if [one.name for one, _ in inner] == ["ANY"] else _open_chars(inner)
            total += each * (min(most, _OPEN_CHARS) if least and after_prefix else least)
        elif name == "BRANCH":
            total += min(map(_open_chars, given[1]))
        elif name == "SUBPATTERN":
            total += _open_chars(given[-1])
        elif name == "IN":
            total += sum(map(_choices, given)) >= _OPEN_CHOICES
        else:
            total += name == "NOT_LITERAL"
        after_prefix = name == "LITERAL" and chr(given) in "-_=:/#"
    return total


def _choices(item: tuple[Any, Any]) -> int:
    operation, given = item
    if operation.name == "RANGE":
        return int(given[1] - given[0] + 1)
    is_space = operation.name == "CATEGORY" and given.name == "CATEGORY_SPACE"
    return 1 if operation.name == "LITERAL" or is_space else _OPEN_CHOICES
