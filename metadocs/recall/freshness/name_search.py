"""Where names are in a checkout, and which commit removed those that are not."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from metadocs.recall.freshness.history import CheckoutHistory, Removal
from metadocs.recall.freshness.source_text import NameFinder, Sighting


@dataclass
class Whereabouts:
    """As of one commit. It is kept, so that the next search need read only what has changed."""

    head: str = ""
    since: float = math.inf
    # For each name that the code has, a blob that has it.
    present: dict[str, str] = field(default_factory=dict)
    removed: dict[str, Removal] = field(default_factory=dict)
    # Not in the code nor in its history. True if a comment or a document has or had it.
    absent: dict[str, bool] = field(default_factory=dict)


def search(names: set[str], history: CheckoutHistory, earlier: Whereabouts) -> Whereabouts:
    found = Whereabouts(history.head, history.since)
    blobs = set(history.files.values())
    for name in names & earlier.present.keys():
        if earlier.present[name] in blobs:
            found.present[name] = earlier.present[name]
    for name in _still_missing(names, history, earlier):
        if name in earlier.removed:
            found.removed[name] = earlier.removed[name]
        else:
            found.absent[name] = earlier.absent[name]
    wanted = names.difference(found.present, found.removed, found.absent)
    spoken_of = _search_head(wanted, history, found)
    if history.has_every_file:
        _search_history(wanted - found.present.keys(), spoken_of, history, found)
    return found


def in_uncommitted_work(names: Collection[str], history: CheckoutHistory) -> set[str]:
    if not names:
        return set()
    finder = NameFinder(names)
    return {name for file in history.uncommitted() for name in finder.in_file(*file).in_code}


def in_files(
    names: Collection[str], files: Mapping[str, str], history: CheckoutHistory
) -> set[str]:
    """In their code or their comments. `files` are blobs, by path."""
    seen = _sightings(names, {blob: path for path, blob in files.items()}, history)
    return {name for sighting in seen.values() for name in sighting.anywhere}


def _still_missing(names: set[str], history: CheckoutHistory, earlier: Whereabouts) -> set[str]:
    missing = names & {*earlier.removed, *earlier.absent}
    if not (missing and history.head and earlier.since <= history.since):
        return set()
    git = history.git
    if not (git.has_commit(earlier.head) and git.is_ancestor(earlier.head, history.head)):
        return set()
    changed = {one.path: one.after for one in git.log.changes_from(earlier.head) if one.after}
    return missing - in_files(missing, changed, history)


def _search_head(names: set[str], history: CheckoutHistory, found: Whereabouts) -> set[str]:
    """Returns the names that were seen, if only in comments or documents."""
    seen: set[str] = set()
    if not names:
        return seen
    paths = {blob: path for path, blob in history.files.items()}
    wanted, finder, looked_for = set(names), NameFinder(names), len(names)
    for blob, content in history.texts(paths):
        sighting = finder.in_file(paths[blob], content)
        seen |= sighting.anywhere
        found.present |= dict.fromkeys(sighting.in_code & wanted, blob)
        wanted -= sighting.in_code
        if not wanted:
            break
        # A file is parsed for comments only if it has a name, so stop looking for the common ones.
        if len(wanted) < looked_for * 0.9:
            finder, looked_for = NameFinder(wanted), len(wanted)
    return seen


def _search_history(
    names: set[str], spoken_of: set[str], history: CheckoutHistory, found: Whereabouts
) -> None:
    if not names:
        return
    changes = [change for commit in history.commits for change in commit.changes]
    paths = {one.before: one.path for one in changes if one.before}
    seen = _sightings(names, paths, history)
    after = {one.after: one.path for one in changes if one.before in seen and one.after}
    seen |= _sightings(names, {blob: after[blob] for blob in after.keys() - paths.keys()}, history)
    for commit in history.commits:
        had, has = set[str](), set[str]()
        for change in commit.changes:
            had |= seen.get(change.before or "", Sighting()).in_code
            has |= seen.get(change.after or "", Sighting()).in_code
        for name in had - has - found.removed.keys():
            found.removed[name] = history.removal_by(commit)
    for sighting in seen.values():
        spoken_of |= sighting.anywhere
        for name in sighting.in_code:
            found.removed.setdefault(name, Removal("", "", math.inf))
    found.absent |= {name: name in spoken_of for name in names - found.removed.keys()}


def _sightings(
    names: Collection[str], paths: Mapping[str, str], history: CheckoutHistory
) -> dict[str, Sighting]:
    """By blob, of those that have any of the names."""
    if not names:
        return {}
    finder = NameFinder(names)
    seen = ((blob, finder.in_file(paths[blob], text)) for blob, text in history.texts(paths))
    return {blob: sighting for blob, sighting in seen if sighting.anywhere}
