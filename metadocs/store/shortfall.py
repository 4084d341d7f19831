"""Entries that a repo lost before there was a spare copy of it. Only their number is known."""

import re

from metadocs.base.errors import Problem
from metadocs.base.paths import Paths
from metadocs.base.text import counted
from metadocs.index import ledger
from metadocs.index.schema import open_index
from metadocs.store.git_repo import ACTOR_TRAILER, OPERATION_TRAILER, GitRepo
from metadocs.store.memory import Memory
from metadocs.store.spare import Spare

_FACT = "compared with the runs"
_ADDED = f"^{OPERATION_TRAILER}: add "


def report_once(paths: Paths, memory: Memory) -> list[Problem]:
    """From then on the spare copy answers for the repos."""
    with Spare(paths) as spare:
        if not _is_due(spare, memory):
            return []
        found = _shortfall(paths, memory)
        spare.execute("REPLACE INTO facts VALUES (?, '')", [_FACT])
    return found


def unreported(paths: Paths, memory: Memory) -> list[Problem]:
    with Spare(paths) as spare:
        return _shortfall(paths, memory) if _is_due(spare, memory) else []


def _is_due(spare: Spare, memory: Memory) -> bool:
    """Not while a team's clone is missing, or another branch is checked out."""
    if memory.problems or spare.value("SELECT 1 FROM facts WHERE name = ?", [_FACT]):
        return False
    return all(GitRepo(repo.root).is_on_own_branch() for repo in memory.repos)


def _shortfall(paths: Paths, memory: Memory) -> list[Problem]:
    with open_index(paths) as db:
        added = sum(run.counts.get("added", 0) for run in ledger.recent_runs(db))
    if not added or (missing := added - len(_ever_distilled(memory))) <= 0:
        return []
    return [
        Problem(
            "entries_missing",
            f"Earlier runs added {counted(added, 'entry', 'entries')}, and {memory.home.root} has "
            f"no trace of {missing:,}. It may have been restored from a backup, or made again, "
            "before metadocs kept a spare copy.",
            "Put a newer copy back, or distil the dialogue again with `metadocs run --redo` "
            "and `--project NAME` or `--since DATE`. `--dry-run` shows the cost. Purged sessions "
            "stay out, but an entry that you forgot after that backup may return.",
        )
    ]


def _ever_distilled(memory: Memory) -> set[str]:
    """By the files as well as the history, which the person may have squashed."""
    home = GitRepo(memory.home.root)
    by_model, by_others = set[str](), set[str]()
    for commit in home.log.saying(_ADDED) if home.head() else ():
        ids = re.findall(rf"(?m){_ADDED}(\S+)", commit.message)
        (by_model if f"{ACTOR_TRAILER}: distiller" in commit.message else by_others).update(ids)
    traces = {key for repo in memory.repos for key in repo.tombstones()}
    traces |= {
        entry.id
        for repo, entry in memory.all_entries()
        if entry.origin in ("distiller", "extractive") and entry.meta.get("by") == repo.record.owner
    }
    return by_model | (traces - by_others)
