"""How far each entry still agrees with its project's checkout. Verdicts last until HEAD moves."""

import json
import os
import time
from collections.abc import Collection
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git import WorkTree
from metadocs.base.text import valid_unicode
from metadocs.recall.cache import Cache
from metadocs.recall.checkouts import Checkouts
from metadocs.recall.hit import FRESH, STALE, UNKNOWN, Freshness

CITES_NOTHING = Freshness(UNKNOWN, "it cites no file or commit of the project")
NO_CHECKOUT = Freshness(UNKNOWN, "the project has no checkout here")
_NOT_CHECKED = Freshness(UNKNOWN, "it is not checked yet: `metadocs verify` does that")
_WHY_NOT = {"git_timeout": "git took too long", "git_failed": "git failed in the checkout"}

# A state, its reason, and the cited files that HEAD has, one to a line.
StoredCheck = tuple[str, str, str]


class Checker:
    def __init__(self, cache: Cache, checkouts: Checkouts) -> None:
        self._cache = cache
        self._checkouts = checkouts

    def of(
        self, keys: Collection[int], seconds: float, afresh: bool = False
    ) -> dict[int, Freshness]:
        """Git gets this long in all. Where it does not finish, earlier verdicts stand."""
        deadline = time.monotonic() + seconds
        citing: dict[str, list[int]] = {}
        for key, scope in self._cache.rows(
            "SELECT key, scope FROM citations JOIN entries ON key = entry "
            "WHERE entry IN (SELECT value FROM json_each(?))",
            [json.dumps([*keys])],
        ):
            citing.setdefault(scope, []).append(key)
        found = dict.fromkeys(keys, CITES_NOTHING)
        for scope, own in citing.items():
            if tree := self._checkouts.tree_of(scope):
                allowed = seconds if afresh else deadline - time.monotonic()
                found |= self._in_tree(tree, scope, own, allowed, afresh)
            else:
                found |= dict.fromkeys(own, NO_CHECKOUT)
        return found

    def _in_tree(
        self, tree: WorkTree, scope: str, keys: list[int], seconds: float, afresh: bool
    ) -> dict[int, Freshness]:
        head = tree.refs_stamp()
        rows = self._cache.rows(
            "SELECT entry, head, state, reason, files FROM checks "
            "WHERE checkout = ? AND entry IN (SELECT value FROM json_each(?))",
            [tree.key, json.dumps(keys)],
        )
        verdicts: dict[int, StoredCheck] = {row[0]: row[2:] for row in rows}
        missing = _NOT_CHECKED
        is_current = len(rows) == len(keys) and all(row[1] == head for row in rows)
        if afresh or not (is_current or self._is_hopeless(tree, head, seconds)):
            try:
                verdicts = self._judge(tree, scope, head, seconds)
            except (Failure, OSError) as error:
                code = error.problem.code if isinstance(error, Failure) else ""
                missing = Freshness(UNKNOWN, _WHY_NOT.get(code, "git could not be started"))
                verdicts = {} if afresh else verdicts
                if code == "git_timeout":
                    self._cache.keep_fact(f"gave up at {tree.key}", json.dumps([head, seconds]))
        return {key: _on_disk(tree, verdicts[key]) if key in verdicts else missing for key in keys}

    def _is_hopeless(self, tree: WorkTree, head: str, seconds: float) -> bool:
        """So that a huge repository costs each hook its full allowance only once."""
        tried = json.loads(self._cache.fact(f"gave up at {tree.key}") or '["", 0]')
        return seconds <= 0 or (tried[0] == head and seconds <= 2 * tried[1])

    def _judge(
        self, tree: WorkTree, scope: str, head: str, seconds: float
    ) -> dict[int, StoredCheck]:
        """All of the project's entries, so that the next question needs no git."""
        from metadocs.recall.freshness.citations import Citation
        from metadocs.recall.freshness.history import CheckoutHistory
        from metadocs.recall.freshness.judge import Claim, judge

        sql = "SELECT key, json FROM citations JOIN entries ON key = entry WHERE scope = ?"
        claims = {}
        for key, stored in self._cache.rows(sql, [scope]):
            start, known_by, cited = json.loads(stored)
            claims[key] = Claim(start, known_by, [Citation(*one) for one in cited])
        history = CheckoutHistory(Path(tree.top), time.monotonic() + seconds)
        verdicts: dict[int, StoredCheck] = dict.fromkeys(claims, (*CITES_NOTHING[:2], ""))
        verdicts |= judge(claims, history) if claims else {}
        rows = []
        for key, (state, reason, files) in verdicts.items():
            storable = files if valid_unicode(files) == files else ""
            rows.append((key, tree.key, head, state, valid_unicode(reason), storable))
        self._cache.keep("REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?)", rows)
        return verdicts


def _on_disk(tree: WorkTree, verdict: StoredCheck) -> Freshness:
    """A deletion that is not committed yet moves no HEAD, so it is looked for each time."""
    state, reason, files = verdict
    if state == FRESH and files:
        for path in files.split("\n"):
            if not os.path.lexists(f"{tree.top}/{path}") and not tree.is_sparse():
                return Freshness(STALE, f"{valid_unicode(path)} is gone from the work tree")
    return Freshness(state, valid_unicode(reason))
