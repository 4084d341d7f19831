"""Entry ids: ULIDs, whose ends are random enough to stand for the whole."""

import secrets
import time
from bisect import bisect_left
from collections.abc import Collection, Iterable

from ulid import ULID

from metadocs.base.errors import Failure
from metadocs.base.text import digest


def new_id() -> str:
    return str(ULID.from_int(time.time_ns() // 1_000_000 << 80 | secrets.randbits(80)))


def derived_id(*parts: str) -> str:
    """The same on every clone."""
    return str(ULID.from_hex(digest(*parts)[:32]))


def written_at(entry_id: str) -> int | None:
    """The second in which an id was made. Of a derived one it means nothing."""
    try:
        return ULID.from_str(entry_id).milliseconds // 1000
    except ValueError:
        return None


def short_id(entry_id: str) -> str:
    return entry_id[-8:]


def by_ending(ids: Collection[str], endings: Iterable[str]) -> dict[str, list[str]]:
    """For each ending, the ids that have it in any case."""
    backwards = sorted((key.upper()[::-1], key) for key in ids)
    found = {}
    for typed in endings:
        start = typed.upper()[::-1]
        first, end = (bisect_left(backwards, (one,)) for one in (start, f"{start}\U0010ffff"))
        found[typed] = [key for _, key in backwards[first:end]]
    return found


def one_ending_in(ids: Iterable[str], typed: str, what: str, remedy: str) -> str:
    found = {key for key in ids if typed and key.upper().endswith(typed.upper())}
    if len(found) > 1:
        raise Failure("ambiguous_id", f"{len(found)} ids end in {typed}.", "Give more of the id.")
    if not found:
        raise Failure("unknown_id", f"No {what} has an id that ends in `{typed}`.", remedy)
    return found.pop()
