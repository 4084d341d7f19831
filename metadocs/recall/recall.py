"""The questions that can be asked of the memory."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from metadocs.base.errors import Failure, Problem
from metadocs.base.paths import Paths
from metadocs.base.stamps import Stamps
from metadocs.base.text import valid_unicode
from metadocs.config import Config
from metadocs.recall.cache import Cache, Hurry, is_damage
from metadocs.recall.checkouts import Checkouts
from metadocs.recall.freshness.checker import ASKED_SECONDS, THOROUGH_SECONDS, Checker
from metadocs.recall.hit import STALE, Hit
from metadocs.recall.selection import OWN, PERSONAL, EntryFilter, Filters

# A hook never waits for git: it has the stored verdicts.
_HOOK_SECONDS = 0
_EMBEDDING_SECONDS = 15.0
# More than a hook gives at a time, since it may have given some of them before.
_MOST_UNASKED = 5

Answer = TypeVar("Answer")


@contextmanager
def open_recall(paths: Paths, config: Config, hurry: Hurry | None = None) -> Iterator["Recall"]:
    """The memory as it is now. Open it afresh for each request, in the thread that uses it."""

    def refill(cache: Cache, now: Stamps) -> None:
        from metadocs.recall.refresh import refresh

        refresh(cache, paths, config, now, hurry)

    with closing(Cache(paths, config, refill, in_a_hurry=bool(hurry))) as cache:
        cache.bring_up_to_date()
        yield Recall(cache, paths, config)


def ask(
    paths: Paths, config: Config, question: Callable[["Recall"], Answer], hurry: Hurry | None = None
) -> Answer:
    """Damage deep in the cache shows only when it is read. Rebuild it then, and ask again."""
    with open_recall(paths, config, hurry) as recall:
        try:
            return question(recall)
        except (sqlite3.Error, json.JSONDecodeError) as error:
            recall.renew(afresh=is_damage(error))
            return question(recall)


class Recall:
    """`here` is always a project's id, as `project_at` gives it, or None."""

    def __init__(self, cache: Cache, paths: Paths, config: Config) -> None:
        self.paused = cache.is_paused
        self.is_behind = cache.is_behind
        # The project that was last looked for by its folder.
        self.here: str | None = None
        self._cache = cache
        self.renew = cache.renew
        self._paths = paths
        self.config = config
        self._checkouts = Checkouts(cache, paths)
        self.checker = Checker(cache, self._checkouts, config)
        self._all = EntryFilter(cache, self.checker)
        self._findable = self._all.where("0") if self.paused else self._all.findable()
        self._recalled = self._all.where("0") if self.paused else self._all.live()
        self._settled = self._recalled.where("NOT draft")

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
        self.here = self._checkouts.project_at(real)
        return self.here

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

    def unknown_project(self, name: str, lacks: str = "entries") -> Failure:
        from metadocs.store.project_names import not_among_projects

        return not_among_projects(self._paths, self.config, name, lacks)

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

    def for_task(self, prompt: str, here: str | None) -> list[Hit]:
        """What clearly bears on a prompt, the surest first. Usually nothing."""
        from metadocs.recall.search import error_texts
        from metadocs.recall.unasked import bearing_on, bearing_on_reports, with_error_in

        scopes, said = self._checkouts.scopes(here), error_texts.Printed(prompt, skips_source=False)
        near = self._beyond_brief(scopes)
        keys = with_error_in(said, self._settled, scopes)
        keys += bearing_on(self._cache, prompt, near)
        return self._unasked(keys or bearing_on_reports(self._cache, said, near))

    def subjects_of(self, prompt: str, here: str | None) -> list[str] | None:
        """The ids of the entries that a prompt may be about. None if it says too little to tell."""
        from metadocs.recall.unasked import subjects_of

        own = self._settled.among("scope", self._checkouts.scopes(here))
        keys = subjects_of(self._cache, prompt, own)
        return None if keys is None else [one for (one,) in own.among("key", keys).rows("id")]

    def for_output(self, output: str, here: str | None) -> list[Hit]:
        """The entries whose error a command has printed, the surest first."""
        from metadocs.recall.search import error_texts
        from metadocs.recall.unasked import bearing_on_reports, with_error_in

        scopes, said = self._checkouts.scopes(here), error_texts.Printed(output, skips_source=True)
        keys = with_error_in(said, self._settled, scopes)
        keys += bearing_on_reports(self._cache, said, self._beyond_brief(scopes))
        return self._unasked(keys)

    def for_file(self, path: str, here: str | None, limit: int = _MOST_UNASKED) -> list[Hit]:
        """What bears on a file, the closest first. `path` is relative to the checkout."""
        from metadocs.recall.by_file import about

        own = self._settled.among("scope", self._checkouts.scopes(here))
        return self._unasked(about(os.path.normpath(valid_unicode(path)), own), limit)

    def _beyond_brief(self, scopes: list[str]) -> EntryFilter:
        """The project's and personal entries, less the rules and preferences of the brief."""
        return self._settled.among("scope", ["", *scopes]).where("NOT standing")

    def _unasked(self, keys: list[int], limit: int = _MOST_UNASKED) -> list[Hit]:
        """Git gets no time, so freshness is as it was last checked."""
        first = list(dict.fromkeys(keys))[:limit]
        return list(self._settled.hits(first, seconds=0).values())

    def get(self, typed_id: str, for_owner: bool = False) -> Hit:
        """By its id or the end of it. The owner also gets what only `browse` shows."""
        from metadocs.entries.ids import one_ending_in

        typed = valid_unicode(typed_id).strip()
        chosen = self._all if for_owner else self._findable
        keys = chosen.where("upper(substr(id, ?)) = upper(?)", -len(typed), typed).keys(50)
        hits = {hit.id: hit for hit in chosen.hits(keys, ASKED_SECONDS).values()}
        if not hits:
            from metadocs.store.memory import Memory

            for old, new in Memory(self._paths, self.config).heirs().items():
                if old.upper().endswith(typed.upper()):
                    heir = chosen.hits(chosen.where("id = ?", new).keys(1), ASKED_SECONDS)
                    hits.update((old, hit) for hit in heir.values())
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

    def brief(self, here: str | None, agent: str | None = None) -> str:
        """Empty if there is nothing to say."""
        from metadocs.projects.instruction_files import read_instructions
        from metadocs.recall import branch, brief, deliveries, worth

        scopes = self._checkouts.scopes(here)
        project, close = self._recalled.among("scope", scopes).where("NOT standing"), []
        if here and project.count() and (tree := self._checkouts.tree_of(here)):
            files = branch.touched_files(self._cache, tree)
            close = branch.entries_for(files, project, lambda path: self.for_file(path, here))
        use = deliveries.use_by_entry(self._paths.data_dir)
        chosen = worth.choose(self._recalled, scopes, close, use, _HOOK_SECONDS)
        # Asked for from elsewhere, it is for a session that has not read that checkout's files.
        if here == self.here and (top := self._checkouts.top_here):
            chosen = worth.without_what_is_said(chosen, read_instructions(top, agent))
        news = brief.needs_attention(self._paths, self._all.where("awaits_review").count())
        # Codex counts bytes, and cuts out the middle of what is too long.
        return brief.compose(self._label(here), chosen, self.topics(), news, agent == "codex")

    def rules(self, here: str | None) -> str:
        """The project's rules alone, for a subagent's start. Empty if it has none."""
        from metadocs.recall import brief, worth

        rules = self._recalled.among("scope", self._checkouts.scopes(here)).where("standing")
        chosen = worth.by_speaker([*rules.hits(rules.keys(), _HOOK_SECONDS).values()], {})
        return brief.compose(self._label(here), chosen, {}, "", in_bytes=True)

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

    def stale(self, offset: int, limit: int) -> tuple[list[Hit], int]:
        """As `browse`, for the stale entries that agents are still given."""
        chosen = self._all.live()
        keys = [key for key, one in chosen.freshness(ASKED_SECONDS).items() if one.state == STALE]
        return list(chosen.hits(keys[offset:][:limit], seconds=0).values()), len(keys)

    def browse_file(self, path: str, offset: int, limit: int) -> tuple[list[Hit], int]:
        """As `browse`, for the entries about a file in any project. The newest first."""
        from metadocs.recall.by_file import about

        path = os.path.normpath(valid_unicode(path))
        projects = (
            self._all.where("scope = ?", one) for (one,) in self._all.rows("DISTINCT scope")
        )
        chosen = self._all.among("key", [key for one in projects for key in about(path, one)])
        keys = [key for (key,) in chosen.rows("key", order="ORDER BY date DESC, key DESC")]
        return list(chosen.hits(keys[offset:][:limit], ASKED_SECONDS).values()), len(keys)

    def files_like(self, typed: str, limit: int) -> list[tuple[str, int]]:
        """For the owner: files that entries name, and how many do. The most named first."""
        from metadocs.recall.by_file import paths_like

        return paths_like(valid_unicode(typed), self._all, limit)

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

    def _label(self, project: str | None) -> str | None:
        labels = self._cache.rows("SELECT label FROM projects WHERE id = ?", [project])
        return labels[0][0] if labels else None

    def _scores(self, query: str, chosen: EntryFilter) -> dict[int, float]:
        from metadocs.recall.search import keywords, ranking

        query, cosines = valid_unicode(query), {}
        if self.config.semantic and query.strip():
            from metadocs.recall.search.meaning import similarities

            model = self.config.embedding_model
            cosines = similarities(self._cache, model, query, _EMBEDDING_SECONDS)
        found = keywords.matches(self._cache, query)
        allowed = {key for (key,) in chosen.among("key", {*found.by_key, *cosines}).rows("key")}
        by_key = {key: match for key, match in found.by_key.items() if key in allowed}
        cosines = {key: cosine for key, cosine in cosines.items() if key in allowed}
        return ranking.fused(found._replace(by_key=by_key), cosines)
