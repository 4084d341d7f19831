"""What others have changed that the person has not decided on. Each entry has its own decision.

To edit, forget or restore an entry decides on it, and git has that. To keep one changes nothing in
a repo, so it is stored here, with the commits that the person saw.
"""

import time
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from metadocs.base import clock, jsonfile
from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present, try_lock, write_atomically
from metadocs.base.paths import Paths
from metadocs.store.timeline import REMOVING, Step
from metadocs.writing.going_back import REFUSED
from metadocs.writing.undo import commits_undone, short_commit

_CHANGING = ("update", "edit")
# The steps that decide whether an entry is there, and what it says.
_DECIDING = ("add", "restore", *_CHANGING, *REMOVING)
_LOCK_SECONDS = 10


class NewsItem(NamedTuple):
    # Those of one entry that are not decided on, newest first.
    steps: tuple[Step, ...]

    @property
    def newest(self) -> Step:
        return self.steps[0]

    @property
    def entry_id(self) -> str:
        return self.newest.entry_id

    @property
    def changes(self) -> list[Step]:
        """Those since the entry last came or went. Empty if that is the newest step."""
        return list(takewhile(lambda step: step.operation in _CHANGING, self.steps))


@dataclass
class Kept:
    # All that arrived until then is decided. The first release stored only such a time.
    until: float
    # The ids of the entries that were kept, by the start of the id of the commit that changed them.
    entries: dict[str, set[str]] = field(default_factory=dict)
    # Those that arrived by `until`. Once git has expired its reflog, they seem to have come later.
    commits: set[str] = field(default_factory=set)

    def covers(self, step: Step) -> bool:
        if step.arrived <= self.until:
            return True
        commit = _commit(step)
        return commit in self.commits or step.entry_id in self.entries.get(commit, ())


def undecided(kept: Kept, steps: Iterable[Step], live: Container[str]) -> list[NewsItem]:
    """The newest first. `steps` need not have any that arrived before `kept.until`."""
    return [
        NewsItem(tuple(each))
        for key, each in _undecided_steps(kept, steps).items()
        # Otherwise something has happened since that is not committed yet.
        if (key in live) != (each[0].operation in REMOVING)
    ]


def _undecided_steps(kept: Kept, steps: Iterable[Step]) -> dict[str, list[Step]]:
    found: dict[str, list[Step]] = {}
    decided_at: dict[str, float] = {}
    refused_at: dict[str, float] = {}
    for step in _less_undone([one for one in steps if _counts(one) and not kept.covers(one)]):
        key = step.entry_id
        if step.actor != "person" or step.teammate:
            refused = refused_at.get(key, 0) if step.operation in _CHANGING else 0
            if step.arrived > max(decided_at.get(key, 0), refused):
                found.setdefault(key, []).append(step)
        # To share an entry adds it to another repo, which says nothing of what it tells.
        elif step.operation != "add" and not commits_undone(step.reason):
            (refused_at if step.reason == REFUSED else decided_at).setdefault(key, step.arrived)
    return found


def _counts(step: Step) -> bool:
    return bool(step.entry_id) and step.operation in _DECIDING


def _less_undone(steps: Sequence[Step]) -> Iterator[Step]:
    """An undo and what it took back cancel out."""
    undone = {(key, step.teammate) for step in steps for key in commits_undone(step.reason)}
    if not undone:
        yield from steps
        return
    listed = {(_commit(step), step.teammate) for step in steps}
    for step in steps:
        takes_back = ((key, step.teammate) for key in commits_undone(step.reason))
        if listed.isdisjoint(takes_back) and (_commit(step), step.teammate) not in undone:
            yield step


def keep(paths: Paths, steps: Iterable[Step], is_kept: bool = True) -> None:
    """Without `is_kept`, they are undecided again."""
    with _changing(paths) as kept:
        for step in steps:
            ids = kept.entries.setdefault(_commit(step), set())
            (ids.add if is_kept else ids.discard)(step.entry_id)


def compact_decisions(paths: Paths, steps: Sequence[Step]) -> None:
    """Of all before the oldest undecided step, keep no entry's id. No undo relists those."""
    kept = kept_so_far(paths)
    waiting = (step.arrived for each in _undecided_steps(kept, steps).values() for step in each)
    # Git counts whole seconds, and another commit may yet be made in this one.
    until = max(min([*waiting, int(time.time())]) - 1, kept.until)
    passed = {_commit(one) for one in steps if one.arrived <= until and _counts(one)}
    if passed - kept.commits:
        with _changing(paths) as kept:
            kept.until = until
            kept.commits |= passed
            kept.entries = {key: ids for key, ids in kept.entries.items() if key not in passed}


def kept_so_far(paths: Paths) -> Kept:
    if (stored := read_if_present(paths.kept_file)) is None:
        return Kept(last_looked(paths))
    with suppress(ValueError):
        kept = jsonfile.decode(stored, Kept)
        return replace(kept, until=clock.believed(kept.until))
    return Kept(0)


def last_looked(paths: Paths) -> float:
    """When a digest was last made."""
    try:
        return clock.believed(float(read_if_present(paths.looked_file) or 0))
    except ValueError:
        return 0


def note_look(paths: Paths, moment: float) -> None:
    """To read a digest decides nothing, so what is kept is written down before the time moves."""
    if not paths.kept_file.exists():
        keep(paths, [])
    write_atomically(paths.looked_file, str(moment).encode())


@contextmanager
def _changing(paths: Paths) -> Iterator[Kept]:
    with try_lock(paths.kept_file.with_suffix(".lock"), _LOCK_SECONDS) as won:
        if not won:
            raise Failure("busy", f"Another metadocs is writing {paths.kept_file}.", "Try again.")
        kept = kept_so_far(paths)
        yield kept
        entries = {key: frozenset(ids) for key, ids in kept.entries.items() if ids}
        stored = {"until": kept.until, "entries": entries, "commits": frozenset(kept.commits)}
        write_atomically(paths.kept_file, jsonfile.encode(stored))


def _commit(step: Step) -> str:
    return short_commit(step.commit.id)
