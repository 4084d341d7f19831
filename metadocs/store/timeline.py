"""Who added, changed or removed what, read from git. There is no second log.

A step's text is read only when it is asked for, so steps are cheap to count and to page through.
"""

import heapq
import re
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from metadocs.base import git
from metadocs.entries import document
from metadocs.entries.entry import Entry
from metadocs.store.authors import Authors
from metadocs.store.git_repo import ACTOR_TRAILER, OPERATION_TRAILER, GitRepo
from metadocs.store.history import History, to_documents
from metadocs.store.memory import Memory
from metadocs.store.team import TeamRepo

_ACTOR = re.compile(rf"^{ACTOR_TRAILER}: (\S+)", re.MULTILINE)
_OPERATION = re.compile(rf"^{OPERATION_TRAILER}: (\S+)(?: (\S+))?(?: (.*))?$", re.MULTILINE)
_COMMITS_AT_ONCE = 100
REMOVING = ("retire", "forget", "delete")
# A step's actor, operation, entry id and reason.
_Told = tuple[str, str, str, str]


class Step(NamedTuple):
    root: Path
    commit: git.Commit
    # When it reached this machine.
    arrived: float
    # The teammate whose commit it is. Empty for the person's own.
    teammate: str
    actor: str
    operation: str
    # Empty for what concerns no entry, such as a pause.
    entry_id: str
    reason: str

    @property
    def time(self) -> float:
        return min(self.commit.time, self.arrived)

    def versions(self) -> tuple[Entry | None, Entry | None]:
        """The entry before and after. Both are None if its file was not touched."""
        changes = to_documents(self.commit.changes)
        contents = _contents(self.root, _blobs_of(changes))
        before, after = _entries_around(self.root, changes, contents)
        return before.get(self.entry_id), after.get(self.entry_id)

    def entry(self) -> Entry | None:
        """As the step left it, or as it was before its removal."""
        before, after = self.versions()
        return after or before


class Timeline:
    def __init__(self) -> None:
        self._repos: dict[Path, tuple[str, list[Step]]] = {}
        self._steps: list[Step] = []

    def steps(self, memory: Memory) -> list[Step]:
        """Newest first. Within a repo the order is git's, whatever the clocks said."""
        heads = {one.root: git.Repository(one.root).head() or "" for one in memory.repos}
        teams = {team.root: team for team in memory.teams}
        if heads != {root: head for root, (head, _) in self._repos.items()}:
            self._repos = {
                root: self._read(root, head, teams.get(root)) for root, head in heads.items()
            }
            each = (steps for _, steps in self._repos.values())
            self._steps = list(heapq.merge(*each, key=lambda step: -step.time))
        return self._steps

    def _read(self, root: Path, head: str, team: TeamRepo | None) -> tuple[str, list[Step]]:
        was_at, earlier = self._repos.get(root, ("", []))
        if was_at == head:
            return head, earlier
        known = {key: list(same) for key, same in groupby(earlier, lambda step: step.commit.id)}
        repo = git.Repository(root)
        history = repo.log.since(0) if head else []
        arrivals = _arrivals(history, repo.log.moves()) if head else {}
        commits = [one for one in history if len(one.parents) < 2]
        told = _told_by(repo, [one for one in commits if one.id not in known])
        authors = Authors(team) if team else None
        steps: list[Step] = []
        for commit in commits:
            teammate = authors.of_commit(commit) if authors else ""
            steps += known.get(commit.id) or (
                Step(root, commit, arrivals.get(commit.id, commit.time), teammate, *one)
                for one in told[commit.id]
            )
        return head, steps


def _arrivals(history: list[git.Commit], moves: list[tuple[str, int, str]]) -> dict[str, float]:
    """When each commit reached this clone. One that a sync brings may be days old."""
    parents = {commit.id: commit.parents for commit in history}
    arrivals: dict[str, float] = {}
    # No move was later than the present, or than the move after it.
    moments = list(accumulate((moment for _, moment, _ in moves), min, initial=time.time()))[1:]
    for (head, _, _), moment in zip(reversed(moves), reversed(moments), strict=True):
        reached = [head]
        while reached:
            if (key := reached.pop()) in parents and key not in arrivals:
                arrivals[key] = moment
                reached += parents[key]
    return arrivals


def _told_by(repo: git.Repository, commits: list[git.Commit]) -> dict[str, list[_Told]]:
    told, by_hand = {}, []
    for commit in commits:
        if actor := _ACTOR.search(commit.message):
            listed = reversed(_OPERATION.findall(commit.message))
            told[commit.id] = [(actor[1], verb, key, why.strip()) for verb, key, why in listed]
        else:
            by_hand.append((commit, to_documents(commit.changes)))
    # A commit of a person's own has no trailers, so its steps come from its diff.
    for start in range(0, len(by_hand), _COMMITS_AT_ONCE):
        some = by_hand[start : start + _COMMITS_AT_ONCE]
        contents = repo.contents(_blobs_of(one for _, changes in some for one in changes))
        for commit, changes in some:
            before, after = _entries_around(repo.root, changes, contents)
            gone, added, edited = document.compare(before, after)
            verbs = dict.fromkeys(gone, "delete") | dict.fromkeys(added, "add")
            verbs |= dict.fromkeys(edited, "edit")
            subject = commit.message.partition("\n")[0]
            keys = (key for key in (*gone, *after) if key in verbs)
            told[commit.id] = [("person", verbs[key], key, subject) for key in keys]
    return told


def _entries_around(
    root: Path, changes: list[git.BlobChange], contents: Mapping[str, bytes]
) -> tuple[dict[str, Entry], dict[str, Entry]]:
    before: dict[str, Entry] = {}
    after: dict[str, Entry] = {}
    for path, was, now, _ in changes:
        old, new = (_version(root, path, contents[blob] if blob else b"") for blob in (was, now))
        if any(one.fault and not one.text for one in (old, new)):
            # It was too large to read, which is no news of its entries.
            continue
        before |= old.entries
        after |= new.keeping_ids_of(old).entries
    return before, after


@lru_cache(maxsize=64)
def _version(root: Path, path: str, content: bytes) -> document.Document:
    return History(GitRepo(root)).version(path, content)


def _blobs_of(changes: Iterable[git.BlobChange]) -> frozenset[str]:
    return frozenset(blob for one in changes for blob in (one.before, one.after) if blob)


@lru_cache(maxsize=64)
def _contents(root: Path, blobs: frozenset[str]) -> dict[str, bytes]:
    return git.Repository(root).contents(blobs)
