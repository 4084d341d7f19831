"""The files that the current branch touches, and their entries, in the time that a hook has."""

import json
import time
from collections.abc import Callable, Sequence
from itertools import zip_longest
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git import Repository, WorkTree
from metadocs.base.text import valid_unicode
from metadocs.recall.cache import Cache
from metadocs.recall.hit import Hit
from metadocs.recall.selection import EntryFilter

_GIT_SECONDS = 0.25
# After git was too slow, so that a huge checkout does not cost each session that time.
_REST_SECONDS = 600
_MOST_FILES = 500
_MOST_COMMITS = 200
# `for_file` is a search, so only the latest files get one.
_FILES_SEARCHED = 12
_MOST_FOR_A_FILE = 4


def touched_files(cache: Cache, tree: WorkTree) -> list[str]:
    """Uncommitted ones first. What is committed is asked of git only when a branch has moved."""
    name, refs = f"branch files at {tree.key}", tree.refs_stamp()
    stored = cache.fact(name)
    asked_at, committed, resting_until = json.loads(stored) if stored else ("", [], 0)
    if asked_at != refs:
        committed = None
    uncommitted: list[str] = []
    if asked_at != refs or not 0 < resting_until - time.time() <= _REST_SECONDS:
        top, deadline = Path(tree.top), time.monotonic() + _GIT_SECONDS
        try:
            if committed is None:
                committed = _committed(top, deadline)
            uncommitted = Repository(top, deadline).uncommitted()
        except (Failure, OSError):
            # The brief does without. `verify` is the one to complain of a checkout.
            if time.monotonic() >= deadline:
                resting_until = time.time() + _REST_SECONDS
        if (answer := json.dumps([refs, committed, resting_until])) != stored:
            cache.keep_fact(name, answer)
    paths = [*uncommitted[:_MOST_FILES], *(committed or [])]
    return list(dict.fromkeys(map(valid_unicode, paths)))


def entries_for(
    paths: Sequence[str], project: EntryFilter, for_file: Callable[[str], Sequence[Hit]]
) -> list[str]:
    """Their ids. Each file gives one in turn, so that one with a long history hides no other."""
    if not paths:
        return []
    by_file: dict[str, list[str]] = {path: [] for path in paths}
    for path in paths[:_FILES_SEARCHED]:
        by_file[path] = [hit.id for hit in for_file(path)]
    source = "entries JOIN contents ON key = entry"
    for entry_id, files in project.rows("id, json_extract(json, '$.files')", source):
        for path in by_file.keys() & json.loads(files):
            if entry_id not in by_file[path]:
                by_file[path].append(entry_id)
    turns = zip_longest(*(ids[:_MOST_FOR_A_FILE] for ids in by_file.values()))
    return list(dict.fromkeys(entry_id for turn in turns for entry_id in turn if entry_id))


def _committed(top: Path, deadline: float) -> list[str]:
    from metadocs.projects.landing import Landing

    checkout = Repository(top, deadline)
    tips = Landing(checkout).default_tips()
    return checkout.log.paths_changed_beyond(tips, _MOST_COMMITS)[:_MOST_FILES] if tips else []
