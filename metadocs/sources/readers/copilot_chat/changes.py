"""Rebuilding a session from VS Code's log: a first value, and then changes at paths within it."""

from typing import Any

from metadocs.base.loose_json import at, list_at
from metadocs.sources.logfile import Record

_FIRST, _SET, _PUSH, _DELETE = range(4)


class ChangeLog:
    def __init__(self) -> None:
        self.session: Any = None
        # Requests that the person took back, by an edit or by restoring a checkpoint.
        self.removed: list[Any] = []
        self.drifted = False

    def take(self, change: Record) -> bool:
        if change.get("kind") == _FIRST:
            self.session = change.get("v")
            known = isinstance(at(self.session, "requests"), list)
        else:
            known = self._apply(change)
        self.drifted |= not known
        return known

    def _apply(self, change: Record) -> bool:
        kind, path = change.get("kind"), list_at(change, "k")
        if not path or kind not in (_SET, _PUSH, _DELETE) or not all(map(_is_step, path)):
            return False
        *above, last = path
        holder = at(self.session, *above)
        within_list = isinstance(holder, list) and isinstance(last, int) and last < len(holder)
        if not (within_list or isinstance(holder, dict)):
            # The draft in the input box, and the like, are no loss.
            return path[:1] != ["requests"]
        if kind != _PUSH:
            holder[last] = change.get("v")
            return True
        holder[last] = items = list_at(at(holder, last))
        if isinstance(length := change.get("i"), int) and length >= 0:
            self.removed += items[length:] if path == ["requests"] else []
            del items[length:]
        items += list_at(change, "v")
        return True


def _is_step(step: object) -> bool:
    return isinstance(step, str) or (isinstance(step, int) and step >= 0)
