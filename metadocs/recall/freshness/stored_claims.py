"""The claims of the cache's entries. Each is worked out when it is first needed.

That is the dearest part of reading an entry, and most of a team's projects are not checked out.
"""

import json
from collections.abc import Collection

from metadocs.recall.cache import Cache

_AMONG = "key IN (SELECT value FROM json_each(?))"
_MAY_CITE = (
    "(EXISTS (SELECT 1 FROM citations WHERE entry = key AND json > '')"
    " OR EXISTS (SELECT 1 FROM unread WHERE entry = key))"
)


class StoredClaims:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        # What this process has worked out, since the cache may be busy or read-only.
        self._read: dict[int, str] = {}

    def scopes(self) -> list[str]:
        """Those that may have any."""
        rows = self._cache.rows(f"SELECT DISTINCT scope FROM entries WHERE {_MAY_CITE}")
        return [scope for (scope,) in rows]

    def of(self, scope: str) -> dict[int, str]:
        """As JSON, by the key of each entry that cites something."""
        self._work_out("scope = ?", scope)
        sql = "SELECT key, json FROM entries LEFT JOIN citations ON key = entry WHERE scope = ?"
        rows = self._cache.rows(sql, [scope])
        return {key: claim for key, stored in rows if (claim := self._read.get(key, stored))}

    def among(self, keys: Collection[int], may_wait: bool) -> list[tuple[int, str, str]]:
        """The key, id and scope of each that cites something, or is not yet known not to."""
        listed = json.dumps([*keys])
        if may_wait:
            self._work_out(_AMONG, listed)
        sql = f"SELECT key, id, scope FROM entries WHERE {_AMONG} AND {_MAY_CITE}"
        rows = self._cache.rows(sql, [listed])
        return [row for row in rows if self._read.get(row[0]) != ""]

    def _work_out(self, test: str, given: str) -> None:
        sql = "SELECT key, path, raw, occurrence FROM entries JOIN unread ON key = entry WHERE "
        rows = [row for row in self._cache.rows(sql + test, [given]) if row[0] not in self._read]
        if not rows:
            return
        from metadocs.entries.entry import Entry
        from metadocs.recall.freshness.claim import claim_of

        for key, *entry in rows:
            claim = claim_of(Entry(*entry))
            self._read[key] = claim.as_json() if claim else ""
        # Another process may have rebuilt the cache, and given the key to another entry.
        self._cache.keep(
            "INSERT INTO citations SELECT entry, ? FROM unread WHERE entry = ? AND raw = ?",
            [(self._read[key], key, raw) for key, _, raw, _ in rows],
        )
