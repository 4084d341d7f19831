"""Who added, changed or removed what, read from git. There is no second log.

A step's text is read only when it is asked for, so steps are cheap to count and to page through.
"""

import heapq
import re
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from metadocs.base import git
from metadocs.entries import document
from metadocs.entries.entry import Entry
from metadocs.store.git_repo import ACTOR_TRAILER, OPERATION_TRAILER, GitRepo
from metadocs.store.history import Commit, History
from metadocs.store.memory import Memory
from metadocs.store.team import TeamRepo

_ACTOR = re.compile(rf"^{ACTOR_TRAILER}: (\S+)", re.MULTILINE)
_OPERATION = re.compile(rf"^{OPERATION_TRAILER}: (\S+)(?: (\S+))?(?: (.*))?$", re.MULTILINE)
_MOVE = re.compile(r"^(\w+) \S+@\{(\d+)\}$", re.MULTILINE)
_REMOVING = ("retire", "forget", "delete")
# The steps that decide whether an entry is there, and what it says.
_DECIDING = ("add", "update", "edit", "restore", *_REMOVING)


@dataclass(frozen=True, slots=True)
class Step:
    root: Path
    commit: Commit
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
        return self.commit.time

    def versions(self) -> tuple[Entry | None, Entry | None]:
        """The entry before and after. Both are None if its file was not touched."""
        before, after = _entries_around(self.root, self.commit)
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
        heads = {one.root: git.answer(one.root, "rev-parse", "HEAD") for one in memory.repos}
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
        commits, arrivals = History(GitRepo(root)).commits(0), _arrivals(root)
        me = (git.identity(root)[0], team.anonymous["user.name"]) if team else ()
        steps: list[Step] = []
        for commit in commits:
            teammate = commit.author if team and commit.author not in me else ""
            steps += known.get(commit.id) or (
                Step(root, commit, arrivals.get(commit.id, commit.time), teammate, *told)
                for told in _told_by(root, commit)
            )
        return head, steps


def news(steps: Iterable[Step], live: Container[str], after: float) -> list[Step]:
    """The newest step of each entry, if it arrived after a time and was not the person's own."""
    latest: dict[str, Step] = {}
    for step in steps:
        if step.arrived > after and step.entry_id and step.operation in _DECIDING:
            latest.setdefault(step.entry_id, step)
    return [
        step
        for key, step in latest.items()
        # Otherwise something has happened since that is not committed yet.
        if (key in live) != (step.operation in _REMOVING)
        if step.actor != "person" or step.teammate
    ]


def _arrivals(root: Path) -> dict[str, float]:
    """When each commit reached this clone. One that a sync brings may be days old."""
    graph = map(str.split, git.answer(root, "rev-list", "--parents", "HEAD").splitlines())
    parents = {key: others for key, *others in graph}
    reflog = git.answer(root, "reflog", "--no-show-signature", "--date=unix", "--format=%H %gd")
    arrivals: dict[str, float] = {}
    for head, moment in reversed(_MOVE.findall(reflog)):
        reached = [head]
        while reached:
            if (key := reached.pop()) in parents and key not in arrivals:
                arrivals[key] = int(moment)
                reached += parents[key]
    return arrivals


def _told_by(root: Path, commit: Commit) -> list[tuple[str, str, str, str]]:
    """The actor, operation, entry id and reason of each of a commit's steps."""
    if actor := _ACTOR.search(commit.message):
        listed = reversed(_OPERATION.findall(commit.message))
        return [(actor[1], verb, key, reason.strip()) for verb, key, reason in listed]
    # A commit of a person's own has no trailers, so its steps come from its diff.
    before, after = _entries_around(root, commit)
    verbs = {key: "delete" for key in before if key not in after}
    for key, entry in after.items():
        if key not in before or before[key].text_sum != entry.text_sum:
            verbs[key] = "edit" if key in before else "add"
    subject = commit.message.partition("\n")[0]
    return [("person", verb, key, subject) for key, verb in verbs.items()]


def _entries_around(root: Path, commit: Commit) -> tuple[dict[str, Entry], dict[str, Entry]]:
    before: dict[str, Entry] = {}
    after: dict[str, Entry] = {}
    for change in commit.changes:
        old, new = (_version(root, change.path, blob) for blob in (change.before, change.after))
        before |= old.entries
        after |= new.keeping_ids_of(old).entries
    return before, after


@lru_cache(maxsize=64)
def _version(root: Path, path: str, blob: str | None) -> document.Document:
    return document.parse(path, git.attempt(root, "cat-file", "blob", blob).stdout if blob else b"")
