"""Reading a thread from where the last read stopped.

The cursor is the start of its last turn, with what the thread had settled by then. A rollback, a
revert, or a file that was rewritten or compressed, is read from the start.
"""

from contextlib import suppress
from dataclasses import replace
from os.path import basename, getmtime
from typing import NamedTuple

import msgspec

from metadocs.sources.jsonl import NeedsWholeFile, is_damaged, signature
from metadocs.sources.logfile import feed
from metadocs.sources.model import Reading
from metadocs.sources.readers.codex.thread import IsSubagent, Thread, TurnStart


class _Cursor(NamedTuple):
    start: TurnStart
    signature: str


def read(paths: tuple[str, ...], name: str, cursor: str, now: float) -> list[Reading]:
    """`name` stands in for the thread's id, if the files do not give it."""
    modified = max(map(getmtime, paths))
    with suppress(NeedsWholeFile, msgspec.DecodeError):
        start, seen = msgspec.json.decode(cursor, type=_Cursor)
        if seen == _signature(paths, start):
            return _follow(Thread.resumed(start, modified), paths, now, start)
    try:
        readings = _follow(thread := Thread(name, modified), paths, now)
        if not thread.has_prompt_events:
            readings = _follow(Thread(name, modified, events=False), paths, now)
    except IsSubagent:
        return []
    return readings


def _follow(
    thread: Thread, paths: tuple[str, ...], now: float, start: TurnStart | None = None
) -> list[Reading]:
    reports = []
    for path in paths[-1:] if start else paths:
        thread.next_file(replace(start.place) if start else None)
        reports.append(feed(path, thread.conversation, thread.take, thread.place))
    reading = thread.conversation.reading(now)
    reading.partial = start is not None
    damaged = any(is_damaged(report.problems) for report in reports)
    last = thread.last_start
    if last and thread.has_prompt_events and not damaged and not paths[-1].endswith(".zst"):
        reading.cursor = msgspec.json.encode(_Cursor(last, _signature(paths, last))).decode()
    return [reading, *reports]


def _signature(paths: tuple[str, ...], start: TurnStart) -> str:
    with open(paths[-1], "rb") as file:
        return f"{len(paths)}:{basename(paths[-1])!a}:{signature(file, start.place.offset)}"
