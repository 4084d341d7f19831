"""How far each entry still agrees with its project's checkout. Verdicts last until HEAD moves."""

import json
import os
import time
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from metadocs.base import clock
from metadocs.base.errors import Failure
from metadocs.base.git import Repository, WorkTree
from metadocs.config import Config
from metadocs.recall.cache import Cache
from metadocs.recall.checkouts import Checkouts
from metadocs.recall.freshness.requests import Requests
from metadocs.recall.freshness.stored_claims import StoredClaims
from metadocs.recall.freshness.verdict import CITES_NOTHING, CodeCheck, Doubt
from metadocs.recall.hit import UNCOMMITTED, UNKNOWN, Freshness

# How long git may take: for someone who waits for an answer, and for each checkout when checking
# is all that was asked for.
ASKED_SECONDS = 3.0
THOROUGH_SECONDS = 120.0

NO_CHECKOUT = Freshness(UNKNOWN, "the project has no checkout here")
_NOT_CHECKED = Freshness(UNKNOWN, "it is not checked yet: `metadocs verify` does that")
_WHY_NOT = {"git_timeout": "git took too long", "git_failed": "git failed in the checkout"}
# After git has failed or run out of time, the same is not tried again for this long.
_REST_SECONDS = 600

# A verdict, or why there is none.
Outcome = CodeCheck | Freshness


class Checker:
    def __init__(self, cache: Cache, checkouts: Checkouts, config: Config) -> None:
        self._cache = cache
        self._checkouts = checkouts
        self._config = config
        self._claims = StoredClaims(cache)
        self._requests = Requests(cache.path.parent)

    def of(
        self, keys: Collection[int], seconds: float, afresh: bool = False
    ) -> dict[int, Freshness]:
        """Git gets this long in all, and with 0 is not started. Earlier verdicts then stand."""
        found = dict.fromkeys(keys, CITES_NOTHING)
        for key, (entry_id, outcome) in self._outcomes(keys, seconds, afresh).items():
            if isinstance(outcome, CodeCheck):
                outcome = outcome.freshness(self._confirmed.get(entry_id, ()))
            found[key] = outcome
        return found

    def by_id(self, entry_ids: Collection[str]) -> dict[str, Freshness]:
        keys = self._keys_of(entry_ids)
        return {keys[key]: one for key, one in self.of(keys, ASKED_SECONDS).items()}

    def doubts_about(self, entry_id: str) -> list[Doubt]:
        """Those that mark it now. It raises if git cannot tell."""
        keys = self._keys_of([entry_id])
        for _, outcome in self._outcomes(keys, THOROUGH_SECONDS, afresh=True).values():
            if isinstance(outcome, CodeCheck):
                return outcome.open_doubts(self._confirmed.get(entry_id, ()))
            raise Failure(
                "not_checked",
                f"The entry cannot be checked, since {outcome.reason}.",
                "Run this in a checkout of the project in which `git log` works.",
            )
        return []

    def known_doubts(self, entry_ids: Collection[str]) -> dict[str, list[Doubt]]:
        """By id, as far as git has told by now. It starts no git."""
        outcomes = self._outcomes(self._keys_of(entry_ids), 0, afresh=False).values()
        return {
            entry_id: outcome.open_doubts(self._confirmed.get(entry_id, ()))
            for entry_id, outcome in outcomes
            if isinstance(outcome, CodeCheck)
        }

    def look_at(self, project: str | None) -> None:
        """For someone who can wait a little, before a question that reads stored verdicts."""
        scopes = self._checkouts.scopes(project)
        checked_out = filter(self._checkouts.tree_of, scopes)
        self.of([key for scope in checked_out for key in self._claims.of(scope)], ASKED_SECONDS)

    def catch_up(self) -> None:
        """Bring up to date what hooks will read: each project's checkout, and any that they met."""
        # What is not stored here is of no use to anyone.
        self._cache.is_patient = True
        places = self._requests.take()
        places += [(scope, self._checkouts.tree_of(scope)) for scope in self._claims.scopes()]
        for scope, tree in dict.fromkeys(places):
            if tree:
                keys = [*self._claims.of(scope)]
                self._in_tree(tree, scope, keys, THOROUGH_SECONDS, afresh=False)

    @cached_property
    def _confirmed(self) -> dict[str, list[str]]:
        return dict(json.loads(self._cache.fact("confirmed") or "{}"))

    def _keys_of(self, entry_ids: Collection[str]) -> dict[int, str]:
        among = "id IN (SELECT value FROM json_each(?))"
        sql = f"SELECT key, id FROM entries WHERE NOT shadowed AND {among}"
        return dict(self._cache.rows(sql, [json.dumps([*entry_ids])]))

    def _outcomes(
        self, keys: Collection[int], seconds: float, afresh: bool
    ) -> dict[int, tuple[str, Outcome]]:
        """With its id, for each entry that cites something."""
        citing: dict[str, dict[int, str]] = {}
        for key, entry_id, scope in self._claims.among(keys, may_wait=seconds > 0):
            citing.setdefault(scope, {})[key] = entry_id
        deadline = time.monotonic() + seconds
        found: dict[int, tuple[str, Outcome]] = {}
        for scope, ids in citing.items():
            outcomes: dict[int, Outcome] = dict.fromkeys(ids, NO_CHECKOUT)
            if tree := self._checkouts.tree_of(scope):
                allowed = seconds if afresh else deadline - time.monotonic()
                outcomes = self._in_tree(tree, scope, [*ids], allowed, afresh)
            found |= {key: (ids[key], outcome) for key, outcome in outcomes.items()}
        return found

    def _in_tree(
        self, tree: WorkTree, scope: str, keys: list[int], seconds: float, afresh: bool
    ) -> dict[int, Outcome]:
        head, missing = tree.refs_stamp(), _NOT_CHECKED
        verdicts, is_current = self._stored(tree, head, keys)
        if afresh or (not is_current and seconds > 0 and not self._rests(tree, head, seconds)):
            try:
                verdicts, is_current = self._judge(tree, scope, head, seconds, afresh), True
            except (Failure, OSError) as error:
                code = error.problem.code if isinstance(error, Failure) else ""
                missing = Freshness(UNKNOWN, _WHY_NOT.get(code, "git could not be started"))
                verdicts = {} if afresh else verdicts
                if code == "git_timeout" or seconds >= THOROUGH_SECONDS:
                    tried = json.dumps([head, seconds, code, time.time()])
                    self._cache.keep_fact(f"gave up at {tree.key}", tried)
        if not (is_current or self._rests(tree, head, THOROUGH_SECONDS, after_any_failure=True)):
            self._requests.add(scope, tree)
        branch = tree.branch()
        return {
            key: _on_disk(tree, branch, verdicts[key]) if key in verdicts else missing
            for key in keys
        }

    def _stored(
        self, tree: WorkTree, head: str, keys: list[int]
    ) -> tuple[dict[int, CodeCheck], bool]:
        """The last known verdicts, and whether all are of this checkout as it is."""
        rows = self._cache.rows(
            "SELECT entry, checkout = ?1, head, verdict FROM checks "
            "WHERE entry IN (SELECT value FROM json_each(?2)) ORDER BY checkout = ?1",
            [tree.key, json.dumps(keys)],
        )
        verdicts, current = {}, 0
        for key, is_here, checked_at, stored in rows:
            verdict = CodeCheck.from_json(stored)
            if is_here and checked_at == head:
                current += 1
            else:
                verdict = verdict._replace(has_its_work=False)
            # A new work tree starts with another's verdicts, but need not have its files.
            verdicts[key] = verdict if is_here else verdict._replace(files=())
        return verdicts, current == len(keys)

    def _rests(
        self, tree: WorkTree, head: str, seconds: float, after_any_failure: bool = False
    ) -> bool:
        """So that a huge or broken repository is not tried again for every question."""
        if not (tried := self._cache.fact(f"gave up at {tree.key}")):
            return False
        tried_at, allowed, code, moment = json.loads(tried)
        is_recent = tried_at == head and clock.is_recent(moment, _REST_SECONDS)
        return is_recent and seconds <= 2 * allowed and (after_any_failure or code == "git_timeout")

    def _judge(
        self, tree: WorkTree, scope: str, head: str, seconds: float, afresh: bool
    ) -> dict[int, CodeCheck]:
        """All of the project's entries, so that the next question needs no git."""
        from metadocs.recall.freshness.claim import Claim
        from metadocs.recall.freshness.history import CheckoutHistory
        from metadocs.recall.freshness.judge import LOOK_BACK, Judge
        from metadocs.scanner import Scanner

        claims = {key: Claim.from_json(stored) for key, stored in self._claims.of(scope).items()}
        if not claims:
            return {}
        since = min(claim.start for claim in claims.values()) - LOOK_BACK
        scanner = Scanner.configured(self._config)
        repository = Repository(Path(tree.top), time.monotonic() + seconds)
        fact = f"names of {scope} at {tree.key}"
        notes = "" if afresh else self._cache.fact(fact) or ""
        judge = Judge(claims.values(), CheckoutHistory(repository, since, scanner), notes)
        verdicts = {key: judge.verdict(claim) for key, claim in claims.items()}
        rows = [(key, tree.key, head, verdict.as_json()) for key, verdict in verdicts.items()]
        self._cache.keep("REPLACE INTO checks VALUES (?, ?, ?, ?)", rows)
        self._cache.keep_fact(fact, judge.notes)
        return verdicts


def _on_disk(tree: WorkTree, branch: str, verdict: CodeCheck) -> CodeCheck:
    """What moves no HEAD, or can be seen without git, is looked at each time."""
    if verdict.unmerged and verdict.unmerged == branch:
        verdict = verdict._replace(has_its_work=True)
    deleted = [path for path in verdict.files if not os.path.lexists(f"{tree.top}/{path}")]
    if not deleted or tree.is_sparse():
        return verdict
    doubts = (Doubt(UNCOMMITTED, path, "is gone from the work tree") for path in deleted)
    return verdict._replace(doubts=(*verdict.doubts, *doubts))
