"""Noticing that a file goes on past its last dialogue, in records that its reader passes over.

Files grow without dialogue all the time, with titles, summaries, subagents and timers. So growth
counts only if it is in kinds of record that the file never held while its dialogue grew, and
those look like talk. This knows no agent's format, and so holds for every reader.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from metadocs.base.loose_json import list_at, loaded, object_at
from metadocs.sources.conversation import drift
from metadocs.sources.model import Read, Reading, Store

# How much of a file's end is looked at: first the usual need, then at most.
_WINDOWS = (2**16, 2**22)
# Records of new kinds that name no speaker are talk if so many have texts of their own.
_MANY_TEXTS = 12
_KIND_KEYS = ("type", "subtype", "kind", "role", "say", "ask")
_SPEAKER = re.compile(
    r"(?i)(?:(?P<person>user|human|person)|(?P<model>assistant|agent|model|ai|bot|gemini))"
    r"(?:[_.-]?(?:message|msg|turn|text|input|prompt|reply|response|answer|utterance|said))?"
    r"(?:[_.-]?v?\d+)?"
)
# A turn that was taken back may have been the file's first to call a tool.
_WORK = re.compile(r"tool|call|exec|progress|reasoning")
_PROSE = re.compile(r"\S \S|[^\x00-\x7f]{4}")


def read_and_watch(read: Read, store: Store, cursor: str, now: float) -> Iterator[Reading]:
    last_said, explained = "", False
    for reading in read(store, cursor, now):
        explained |= bool(reading.problems) or reading.settles_at is not None
        for last in (exchange.messages[-1] for exchange in reading.exchanges[-1:]):
            # After a prompt that got no answer comes the work on it, in any kind of record.
            last_said = last.text if last.role == "assistant" else ""
        yield reading
    # With no dialogue at all, a reader itself reports what it did not know.
    watched = last_said and not explained and store.path.endswith((".jsonl", ".json"))
    if watched and _goes_on_unread(store.path, last_said.rpartition("\n")[2][-30:].strip()):
        where = "it grows but its dialogue does not, and its latest records are"
        yield Reading(problems=[drift(store.path, where)])


def _goes_on_unread(path: str, last_words: str) -> bool:
    """Words that cannot be found may be spread over several records, and prove nothing."""
    size = os.path.getsize(path)
    for window in _WINDOWS:
        records, later = _records_before(path, size, window), []
        for record in records:
            if any(last_words in text for text in _texts(record)):
                earlier: Iterable[object] = chain([record], records)
                break
            later.append(record)
        else:
            # Far behind, the start of the file shows what its records were like.
            if window < _WINDOWS[-1] or size <= 2 * window:
                continue
            earlier = _records_before(path, window, window)
        if not _looks_like_talk(later):
            return False
        if window == _WINDOWS[-1]:
            known = set(map(_kind, earlier))
            kinds = ((one, _kind(one)) for one in later)
            new = (one for one, kind in kinds if not (kind in known or _WORK.search(str(kind))))
            return _looks_like_talk(list(new))
    return False


def _records_before(path: str, end: int, window: int) -> Iterator[object]:
    """The last first. Those of a file that is one value are the items of its lists."""
    is_log = path.endswith(".jsonl")
    with open(path, "rb") as file:
        start = file.seek(max(end - window, 0) if is_log else 0)
        data = file.read(end - start)
    if is_log:
        lines = reversed(data.split(b"\n")[bool(start) :])
        return (record for record in map(loaded, lines) if record)
    whole = loaded(data)
    lists = object_at(whole) or {"": whole}
    return iter(
        [
            {**object_at(item), "list": {"kind": name}}
            for name, items in lists.items()
            for item in list_at(items)
        ][::-1]
    )


def _looks_like_talk(records: list[object]) -> bool:
    speakers, sentences = set[str | None](), set[str]()
    for record in records:
        if said := next(filter(_PROSE.search, _texts(record)), None):
            sentences.add(said)
            values = (value for fields in _top_levels(record) for value in fields.values())
            named = (_SPEAKER.fullmatch(one) for one in values if isinstance(one, str))
            speakers.update(one.lastgroup for one in named if one)
    return len(sentences) >= (2 if len(speakers) == 2 else _MANY_TEXTS)


def _kind(record: object) -> tuple[str, ...]:
    """By the fields that name one, or else by its first key."""
    named = (
        f"{key}={value}"
        for fields in _top_levels(record)
        for key in _KIND_KEYS
        if isinstance(value := fields.get(key), str | int)
    )
    return tuple(named) or tuple(object_at(record))[:1]


def _top_levels(record: object) -> list[dict[str, Any]]:
    """Deeper down, and in lists, bookkeeping repeats whole dialogues."""
    fields = object_at(record)
    return [fields, *(value for value in fields.values() if isinstance(value, dict))]


def _texts(record: object) -> Iterator[str]:
    waiting = [record]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
