"""Picking entries out of the cache."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from metadocs.base import clock
from metadocs.base.text import valid_unicode
from metadocs.recall.cache import Cache
from metadocs.recall.freshness.checker import Checker
from metadocs.recall.hit import Freshness, Hit

PERSONAL = "(personal)"
OWN = "(me)"


class Filters(NamedTuple):
    # A label or an id, or `PERSONAL`.
    project: str | None = None
    kind: str | None = None
    topic: str | None = None
    # A teammate, or `OWN`.
    author: str | None = None
    freshness: str | None = None


class EntryFilter:
    """Each method that narrows it gives a new one."""

    def __init__(
        self, cache: Cache, checker: Checker, where: str = "NOT shadowed", given: Sequence[Any] = ()
    ) -> None:
        self._cache = cache
        self._checker = checker
        self._where = where
        self._given = given

    def where(self, test: str, *given: object) -> "EntryFilter":
        narrower = f"{self._where} AND ({test})"
        return EntryFilter(self._cache, self._checker, narrower, (*self._given, *given))

    def among(self, column: str, values: Iterable[object]) -> "EntryFilter":
        return self.where(f"{column} IN (SELECT value FROM json_each(?))", json.dumps([*values]))

    def live(self) -> "EntryFilter":
        """What an agent may be given unasked."""
        return self.where("NOT withheld AND (expires IS NULL OR expires >= ?)", clock.today())

    def findable(self) -> "EntryFilter":
        """What an agent may be given if it asks: also open problems that have grown old."""
        is_open = (
            "SELECT json_extract(json, '$.open') FROM contents WHERE contents.entry = entries.key"
        )
        test = f"NOT withheld AND (expires IS NULL OR expires >= ? OR ({is_open}))"
        return self.where(test, clock.today())

    def filtered(self, filters: Filters) -> "EntryFilter":
        """By all but freshness, which the cache alone cannot tell."""
        chosen = self
        if name := filters.project:
            chosen = self.among("scope", [""] if name == PERSONAL else self.scopes_named(name))
        columns = {
            "kind": filters.kind,
            "topic": filters.topic,
            f"coalesce(author, '{OWN}')": filters.author,
        }
        for column, value in columns.items():
            if value:
                chosen = chosen.where(f"{column} = ?", valid_unicode(value))
        return chosen

    def scopes_named(self, name: str) -> list[str]:
        from metadocs.entries.project import slug

        name = valid_unicode(name)
        # `slug` has a word of its own for a name with no letters.
        label = slug(name) if any(map(str.isalnum, name)) else None
        rows = self._cache.rows(
            "SELECT id FROM projects WHERE id = :name OR label = :label "
            "UNION SELECT scope FROM entries WHERE scope = :name OR project IN (:name, :label)",
            {"name": name or None, "label": label},
        )
        return [scope for (scope,) in rows]

    def rows(self, columns: str, source: str = "entries", order: str = "") -> list[Any]:
        sql = f"SELECT {columns} FROM {source} WHERE {self._where} {order}"
        return self._cache.rows(sql, self._given)

    def count(self) -> int:
        return int(self.rows("count(*)")[0][0])

    def keys(self, limit: int = -1) -> list[int]:
        """Pins first, drafts last, and otherwise the newest first."""
        order = f"ORDER BY pinned DESC, draft, date DESC, key DESC LIMIT {limit:d}"
        return [key for (key,) in self.rows("key", order=order)]

    def freshness(self, seconds: float) -> dict[int, Freshness]:
        return self._checker.of(self.keys(), seconds)

    def hits(self, keys: Sequence[int], seconds: float, afresh: bool = False) -> dict[int, Hit]:
        """In the order given, less any that another process has just removed."""
        source = "entries JOIN contents ON key = entry"
        rows = self.among("key", keys).rows("key, pinned, json", source)
        states = self._checker.of([key for key, *_ in rows], seconds, afresh)
        hits = {
            key: Hit.from_json(json.loads(stored), pinned=bool(pinned), freshness=states[key])
            for key, pinned, stored in rows
        }
        return {key: hits[key] for key in keys if key in hits}
