"""Changing one value of a JSON file, comments allowed, while every other byte stays."""

import json
import re
from dataclasses import dataclass
from typing import Any

Steps = tuple[str | int, ...]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_DECODER = json.JSONDecoder()
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(frozen=True)
class _Item:
    key: str | int
    value: Any
    # Where its key starts, or its value if it is in a list.
    start: int
    value_start: int
    end: int
    comma: int | None


def load(text: str, trailing_commas: bool = True) -> Any:
    """Raises `json.JSONDecodeError`."""
    value, end = _value(text, _skip(text, 0), trailing_commas)
    if _skip(text, end) < len(text):
        raise json.JSONDecodeError("Extra data", text, _skip(text, end))
    return value


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"


def has_comments(text: str, steps: Steps) -> bool:
    """For an object or a list that is empty."""
    item = _find(text, steps)
    return "/" in text[item.value_start : item.end]


def replace(text: str, steps: Steps, value: object) -> str:
    """For a value that fits on one line."""
    item = _find(text, steps)
    return text[: item.value_start] + _dump(value) + text[item.end :]


def append(text: str, steps: Steps, key: str | None, value: object) -> str:
    """Add a last member to an object, or with no key a last item to a list, in the file's style."""
    opener = _start_of(text, steps)
    items, closer = _items(text, opener)
    new = "" if key is None else f"{_dump(key)}: "
    # After any comments, so that each stays with what it describes.
    at = len(text[:closer].rstrip(" \t\r\n"))
    if "\n" in text[opener:closer] or (not items and _has_lines(text)):
        outer, unit = _margin(text, opener), _indent_unit(text)
        beside = bool(items) and "\n" in text[opener : items[-1].start]
        margin = line_end(text) + (_margin(text, items[-1].start) if beside else outer + unit)
        new = f"\n{new}{_dump(value, unit)}".replace("\n", margin)
        after = "" if "\n" in text[opener:closer] else line_end(text) + outer
    else:
        new, after = f"{' ' if items else ''}{new}{_dump(value)}", ""
    if not items:
        return text[:at] + new + after + text[closer if after else at :]
    if items[-1].comma is not None:
        return f"{text[:at]}{new},{text[at:]}"
    return f"{text[: items[-1].end]},{text[items[-1].end : at]}{new}{text[at:]}"


def remove(text: str, steps: Steps) -> str:
    opener = _start_of(text, steps[:-1])
    items, closer = _items(text, opener)
    item = _named(items, steps[-1])
    place = items.index(item)
    before, after = text[: item.start], text[item.end :]
    if item.comma is not None:
        after = text[item.end : item.comma] + text[item.comma + 1 :]
    elif place and (comma := items[place - 1].comma) is not None:
        before = text[:comma] + text[comma + 1 : item.start]
    if len(items) == 1 and not (before[opener + 1 :] + text[item.end : closer]).strip(", \t\r\n"):
        return text[: opener + 1] + text[closer:]
    # The line break before it may be what ends a comment.
    takes_its_line = re.match(r"[ \t]*[\r\n]", after)
    return before.rstrip(" \t\r\n" if takes_its_line else " \t") + after


def _dump(value: object, indent: str | None = None) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _value(text: str, at: int, trailing_commas: bool = True) -> tuple[Any, int]:
    try:
        # Quick, and enough for any part that has no comments.
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError:
        if text[at : at + 1] not in _CLOSERS:
            raise
    items, closer = _items(text, at, trailing_commas)
    if text[at] == "[":
        return [item.value for item in items], closer + 1
    return {item.key: item.value for item in items}, closer + 1


def _items(text: str, opener: int, trailing_commas: bool = True) -> tuple[list[_Item], int]:
    """What an object or a list holds, and where its closing bracket is."""
    items: list[_Item] = []
    at = _skip(text, opener + 1)
    while not text.startswith(_CLOSERS[text[opener]], at):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError("Expecting a comma or a closing bracket", text, at)
        key, value_start = _key(text, at) if text[opener] == "{" else (len(items), at)
        value, end = _value(text, value_start, trailing_commas)
        following = _skip(text, end)
        comma = following if text.startswith(",", following) else None
        items.append(_Item(key, value, at, value_start, end, comma))
        at = following if comma is None else _skip(text, comma + 1)
    if not trailing_commas and items and items[-1].comma is not None:
        raise json.JSONDecodeError("Trailing comma", text, items[-1].comma)
    return items, at


def _key(text: str, at: int) -> tuple[str, int]:
    if not text.startswith('"', at):
        raise json.JSONDecodeError("Expecting a name in double quotes", text, at)
    key, end = _DECODER.raw_decode(text, at)
    colon = _skip(text, end)
    if not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting a colon", text, colon)
    return key, _skip(text, colon + 1)


def _named(items: list[_Item], key: str | int) -> _Item:
    # Of a repeated key, agents take the last.
    return next(item for item in reversed(items) if item.key == key)


def _find(text: str, steps: Steps) -> _Item:
    return _named(_items(text, _start_of(text, steps[:-1]))[0], steps[-1])


def _start_of(text: str, steps: Steps) -> int:
    return _find(text, steps).value_start if steps else _skip(text, 0)


def _has_lines(text: str) -> bool:
    return "\n" in text.strip() or not load(text)


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    found = re.search(r'\n([ \t]+)"', text)
    return found[1] if found else "  "
