"""The questions that can be asked of the memory."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.base.stamps import Stamps
from metadocs.base.text import valid_unicode
from metadocs.config import Config
from metadocs.recall.cache import Cache, is_damage
from metadocs.recall.checkouts import Checkouts
from metadocs.recall.freshness.checker import ASKED_SECONDS, THOROUGH_SECONDS, Checker
from metadocs.recall.hit import Hit
from metadocs.recall.selection import OWN, PERSONAL, EntryFilter, Filters

# A hook never waits for git: it has the stored verdicts.
_HOOK_SECONDS = 0
_EMBEDDING_SECONDS = 15.0
# Of an error that was another project's.
_FOREIGN_WORDS = 6

Answer = TypeVar("Answer")


@contextmanager
def open_recall(paths: Paths, config: Config) -> Iterator["Recall"]:
    """The memory as it is now. Open it afresh for each request, in the thread that uses it."""

    def refill(cache: Cache, now: Stamps) -> None:
        from metadocs.recall.refresh import refresh

        refresh(cache, paths, config, now)

    with closing(Cache(paths, config, refill)) as cache:
        cache.bring_up_to_date()
        yield Recall(cache, paths, config)


def ask(paths: Paths, config: Config, question: Callable[["Recall"], Answer]) -> Answer:
    """Damage deep in the cache shows only when it is read. Rebuild it then, and ask again."""
    with open_recall(paths, config) as recall:
        try:
            return question(recall)
        except (sqlite3.Error, json.JSONDecodeError) as error:
            recall.renew(afresh=is_damage(error))
            return question(recall)


class Recall:
    """`here` is always a project's id, as `project_at` gives it, or None."""

    def __init__(self, cache: Cache, paths: Paths, config: Config) -> None:
        self.paused = cache.is_paused
        self._cache = cache
        self.renew = cache.renew
        self._paths = paths
        self.config = config
        self._checkouts = Checkouts(cache, paths)
        self.checker = Checker(cache, self._checkouts, config)
        self._all = EntryFilter(cache, self.checker)
        self._findable = self._all.where("0") if self.paused else self._all.findable()
        self._recalled = self._all.where("0") if self.paused else self._all.live()

    @property
    def notices(self) -> list[Problem]:
        """What made an answer slower or poorer than it should be. Show these."""
        return list(dict.fromkeys([*self._cache.repo_problems, *self._cache.notices]))

    def project_at(self, folder: str | Path) -> str | None:
        """Freshness is from then on judged against this checkout of the project."""
        try:
            real = os.path.realpath(folder)
        except (OSError, ValueError):
            return None
        return self._checkouts.project_at(real)

    def project_named(self, name: str) -> str | None:
        """The id of the project with this label or id."""
        found = self._all.scopes_named(name)
        if len(found) > 1:
            raise Failure(
                "ambiguous_project",
                f"{len(found)} projects are called {name}.",
                f"Give one of their ids: {', '.join(found)}.",
            )
        return found[0] if found else None

    def knows_project(self, name: str) -> bool:
        return bool(self._all.scopes_named(name))

    def search(
        self,
        query: str,
        here: str | None = None,
        project: str | None = None,
        kind: str | None = None,
        limit: int = 10,
    ) -> list[Hit]:
        """`project` is a label or an id, and leaves out all other entries."""
        if limit < 1:
            return []
        from metadocs.recall.search.ranking import Candidate, in_order

        chosen = self._findable.filtered(Filters(project, kind))
        scores, scopes = self._scores(query, chosen), self._checkouts.scopes(here)
        rows = chosen.among("key", scores).rows("key, scope, pinned, draft, coalesce(date, '')")
        candidates = [Candidate(scores[row[0]], *row) for row in rows]
        # More than will be given, since a stale one makes way.
        leading = in_order(candidates, scopes, stale=())[: limit * 2 + 10]
        hits = chosen.hits([one.key for one in leading], ASKED_SECONDS)
        ranked = in_order(leading, scopes, {key for key, hit in hits.items() if hit.is_stale})
        return [hits[one.key] for one in ranked if one.key in hits][:limit]

    def known_error(self, prompt: str, here: str | None) -> Hit | None:
        """The bug whose error text is in the prompt. Another project's must match at length."""
        from metadocs.recall.search.error_texts import PromptWords

        said, scopes = PromptWords(prompt), self._checkouts.scopes(here)
        possible = self._recalled.where("NOT draft").among("anchor", said.words)
        source = "errors JOIN entries ON key = entry"
        found = [
            (scope in scopes, length, date or "", key)
            for key, scope, form, date in possible.rows("key, scope, words, date", source)
            if (length := said.repeats(form)) >= (1 if scope in scopes else _FOREIGN_WORDS)
        ]
        if not found:
            return None
        best = max(found)[-1]
        return self._recalled.hits([best], _HOOK_SECONDS).get(best)

    def for_task(self, prompt: str, here: str | None) -> list[Hit]:
        """What clearly bears on a prompt, the surest first. Usually nothing."""
        return self.for_output(prompt, here)

    def for_output(self, output: str, here: str | None) -> list[Hit]:
        """The bugs and gotchas whose error a command has printed, the surest first."""
        bug = self.known_error(output, here)
        return [bug] if bug else []

    def for_file(self, path: str, here: str | None) -> list[Hit]:
        """The entries that bear on a file, the closest first. `path` is relative to the checkout."""
        hits = [hit for hit in self.search(path, here) if not hit.is_old]
        return [hit for hit in hits if path in (*hit.files, *hit.body.split("`"))]

    def get(self, typed_id: str, for_owner: bool = False) -> Hit:
        """By its id or the end of it. The owner also gets what only `browse` shows."""
        from metadocs.entries.ids import one_ending_in

        typed = valid_unicode(typed_id).strip()
        chosen = self._all if for_owner else self._findable
        keys = chosen.where("upper(substr(id, ?)) = upper(?)", -len(typed), typed).keys(50)
        hits = {hit.id: hit for hit in chosen.hits(keys, ASKED_SECONDS).values()}
        return hits[one_ending_in(hits, typed, "live entry", "Search gives the ids.")]

    def topics(self) -> dict[str, int]:
        """The number of entries in each topic that has any."""
        chosen = self._recalled.where("scope = '' AND topic IS NOT NULL")
        return dict(chosen.rows("topic, count(*)", order="GROUP BY topic ORDER BY topic"))

    def topic(self, name: str) -> list[Hit]:
        test = "scope = '' AND lower(topic) = lower(?)"
        chosen = self._recalled.where(test, valid_unicode(name).strip())
        return list(chosen.hits(chosen.keys(), _HOOK_SECONDS).values())

    def preferences(self) -> list[Hit]:
        """The standing notes in USER.md. Pointers to where information lives are not among them."""
        chosen = self._recalled.where("scope = '' AND standing")
        return list(chosen.hits(chosen.keys(), _HOOK_SECONDS).values())

    def brief(self, here: str | None, in_bytes: bool = False) -> str:
        """Empty if there is nothing to say. Its limit is in characters, unless `in_bytes`."""
        from metadocs.recall import brief

        entries = brief.gather(self._recalled, self._checkouts.scopes(here), _HOOK_SECONDS)
        labels = self._cache.rows("SELECT label FROM projects WHERE id = ?", [here])
        label = labels[0][0] if labels else None
        news = brief.needs_attention(self._paths, self._all.where("awaits_review").count())
        return brief.compose(label, entries, self.topics(), news, in_bytes)

    def verify(self, project: str | None = None) -> list[Hit]:
        """For the owner: the live entries, checked afresh. It leaves a search nothing to do."""
        if self.config.semantic:
            from metadocs.recall.search.meaning import prepare

            prepare(self._cache, self.config.embedding_model, seconds=float("inf"))
        chosen = self._all.live().filtered(Filters(project))
        return list(chosen.hits(chosen.keys(), THOROUGH_SECONDS, afresh=True).values())

    def browse(
        self,
        query: str = "",
        filters: Filters | Mapping[str, str | None] | None = None,
        offset: int = 0,
        limit: int = 50,
    ) -> tuple[list[Hit], int]:
        """For the owner: a page of entries, and how many match. A pause hides none."""
        wanted = filters if isinstance(filters, Filters) else Filters(**(filters or {}))
        chosen = self._all.filtered(wanted)
        keys = chosen.keys()
        if query.strip():
            from metadocs.recall.search import keywords

            scores = self._scores(query, chosen)
            for key in keywords.starting_with(self._cache, query):
                scores[key] = scores.get(key, 0) + 1
            keys = sorted((key for key in keys if key in scores), key=lambda key: -scores[key])
        if wanted.freshness:
            states = chosen.among("key", keys).freshness(ASKED_SECONDS)
            keys = [key for key in keys if key in states and states[key].state == wanted.freshness]
        page = keys[max(offset, 0) :][: max(limit, 0)]
        return list(chosen.hits(page, ASKED_SECONDS).values()), len(keys)

    def facets(self) -> dict[str, dict[str, int]]:
        """For each filter of `browse`, the values that it can take and their numbers of entries."""
        rows = self._all.rows("scope, project, kind, topic, author")
        users = Counter(label for _, label in {row[:2] for row in rows})
        values = {
            # Where two projects have one label, only their ids tell them apart.
            "project": (
                (label if users[label] == 1 else key) or PERSONAL for key, label, *_ in rows
            ),
            "kind": (kind for _, _, kind, _, _ in rows),
            "topic": (topic for *_, topic, _ in rows if topic),
            "author": (author or OWN for *_, author in rows),
            "freshness": (one.state for one in self._all.freshness(ASKED_SECONDS).values()),
        }
        return {name: dict(sorted(Counter(found).items())) for name, found in values.items()}

    def _scores(self, query: str, chosen: EntryFilter) -> dict[int, float]:
        from metadocs.recall.search import keywords, ranking

        def allowed(keys: Iterable[int]) -> set[int]:
            return {key for (key,) in chosen.among("key", keys).rows("key")}

        query, by_meaning = valid_unicode(query), {}
        if self.config.semantic and query.strip():
            from metadocs.recall.search.meaning import similarities

            model = self.config.embedding_model
            by_meaning = similarities(self._cache, model, query, allowed, _EMBEDDING_SECONDS)
        return ranking.fused(keywords.matches(self._cache, query, allowed), by_meaning)
