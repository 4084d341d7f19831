"""Noticing that a database's dialogue has moved to a table that its reader does not know.

Its size says nothing: these files grow with settings, caches and logs. So only the tables that
look like dialogue are watched, by their names and columns, and none of their text is read.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from metadocs.base.loose_json import count_at, number_at, object_at
from metadocs.sources.conversation import GIVE_UP_SECONDS
from metadocs.sources.model import Reading

TIME_COLUMN = re.compile(r"(?i)time_created|created(?:_?at|_timestamp)?|timestamp|ts")
_DIALOGUE = re.compile(
    r"(?:^|_)(?:message|turn|chat|conversation|dialog|dialogue|utterance|bubble|prompt)s?"
    r"(?:_?v?\d+)?$"
)
_VERSION = re.compile(r"_?v?\d+$")
_SESSION_COLUMNS = {"session_id", "conversation_id", "thread_id", "chat_id"}
_BODY_COLUMNS = {"text", "body", "content", "content_json", "data"}
# A prompt and its answer.
_TELLING_ROWS = 2


class TableSize(NamedTuple):
    rows: int
    newest: float | None


def may_hold_dialogue(name: str, columns: list[str], known: Collection[str]) -> bool:
    name, names = name.lower(), {column.lower() for column in columns}
    succeeds = _VERSION.sub("", name) in {_VERSION.sub("", one) for one in known}
    has_speech = names & _BODY_COLUMNS and names & {*_SESSION_COLUMNS, "role", "speaker"}
    # A subagent that works in the background adds to its list of things to do.
    return bool(succeeds or _DIALOGUE.search(name) or (has_speech and "todo" not in name))


class TableWatch:
    """Its state is the time of the newest message, and the tables' sizes when that was read."""

    def __init__(self, state: object) -> None:
        self._newest = number_at(state, "newest")
        self._sizes = object_at(state, "sizes")
        self._spoke = self._waits = False

    def see(self, reading: Reading) -> None:
        self._waits |= reading.settles_at is not None
        for exchange in reading.exchanges:
            if (time := exchange.messages[-1].time) > self._newest:
                self._newest, self._spoke = time, True

    def judge(self, tables: Mapping[str, TableSize]) -> tuple[list[str], object]:
        """The tables that have grown without the dialogue, and the state for next time."""
        sizes, growing = {}, []
        for name, table in tables.items():
            before = table.rows if self._spoke or self._waits else count_at(self._sizes, name)
            sizes[name] = min(before, table.rows)
            if not self._waits and (table.rows - before >= _TELLING_ROWS or self._is_later(table)):
                growing.append(name)
        return growing, {"newest": self._newest, "sizes": sizes}

    def _is_later(self, table: TableSize) -> bool:
        """This shows even at the first look."""
        return table.rows >= _TELLING_ROWS and (table.newest or 0) > self._newest + GIVE_UP_SECONDS
