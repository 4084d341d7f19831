"""What one context, a session's or a subagent's, has been given since it was last compacted.

Hooks run in parallel, and none may wait for another. So each appends its claims to a file in one
write, and reads the file back: a claim holds if it is the first for its key, and fits its limit.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from metadocs.base.files import make_private_dir
from metadocs.base.paths import Paths
from metadocs.base.text import digest
from metadocs.hooks.hosts import HookCall

SUFFIX = ".given"
_LINE = re.compile(rb"(?m)^(\w{16}) (\d{1,12}) (\d{1,12}) (\w{16})$")


class Reservation(NamedTuple):
    # An entry's id, or anything else that is to happen once. Only its hash is stored.
    key: str
    size: int = 0
    # What all the claims that hold may come to, with this one.
    limit: int = 0


class Given:
    def __init__(self, paths: Paths, call: HookCall, shared_as: str = "") -> None:
        """`shared_as` names a record of the whole session, with its subagents, in place of that."""
        context = digest(call.agent, call.session or call.folder, shared_as or call.subagent)[:16]
        self._path = paths.hooks_dir / f"{context}{SUFFIX}"
        self._read()

    def __contains__(self, key: str) -> bool:
        return _hashed(key) in self._holders

    def claim(self, claims: Iterable[Reservation]) -> set[str]:
        """The keys that this call won. Raises OSError: to speak with no record would repeat."""
        wanted = [one for one in claims if one.key not in self and self._fits(one.size, one.limit)]
        if not wanted:
            return set()
        mine = os.urandom(8).hex()
        lines = (f"{_hashed(one.key)} {one.size} {one.limit} {mine}\n" for one in wanted)
        make_private_dir(self._path.parent)
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            # On a line of its own, whatever a crash left before it.
            os.write(descriptor, "".join(["\n", *lines]).encode())
        finally:
            os.close(descriptor)
        self._read()
        return {one.key for one in wanted if self._holders.get(_hashed(one.key)) == mine}

    def note(self, keys: Iterable[str]) -> None:
        """For what was given in any case, and outside the budget."""
        with suppress(OSError):
            self.claim(map(Reservation, keys))

    def clear(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._read()

    def _read(self) -> None:
        self._holders: dict[str, str] = {}
        self._spent = 0
        with suppress(OSError):
            for key, size, limit, holder in _LINE.findall(self._path.read_bytes()):
                if key.decode() not in self._holders and self._fits(int(size), int(limit)):
                    self._holders[key.decode()] = holder.decode()
                    self._spent += int(size)

    def _fits(self, size: int, limit: int) -> bool:
        return not size or self._spent + size <= limit


def _hashed(key: str) -> str:
    return digest(key)[:16]
