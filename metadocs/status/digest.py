"""The day's card: what the memory has learned, and whether the person has seen it."""

import time
from dataclasses import dataclass, field

from metadocs.base import clock
from metadocs.base.files import read_if_present, write_atomically
from metadocs.base.paths import Paths
from metadocs.entries.entry import Entry
from metadocs.status.log_wording import is_sharing
from metadocs.store.memory import Memory
from metadocs.store.timeline import Step, Timeline

_DAY = 86_400
_REMOVING = ("retire", "forget", "delete")


@dataclass
class Digest:
    since: float
    learned: list[Entry] = field(default_factory=list)
    decided: list[Entry] = field(default_factory=list)
    left_open: list[Entry] = field(default_factory=list)
    retired: list[Step] = field(default_factory=list)


def gather_digest(paths: Paths, memory: Memory, since: float | None) -> Digest:
    """By default the last day, or back to the last look if that was earlier."""
    looked, started = last_looked(paths), time.time()
    digest = Digest(min(started - _DAY, looked) if since is None else since)
    live = {entry.id: entry for _, entry in memory.all_entries()}
    listed = {""}
    for event in Timeline().steps(memory):
        entry = live.get(event.entry_id)
        if event.entry_id in listed or not _is_told(event):
            continue
        # What a sync has just brought is news, however old its commit.
        if (event.arrived if since is None else event.time) < int(digest.since):
            continue
        listed.add(event.entry_id)
        if entry and event.operation not in _REMOVING:
            _section_for(entry, digest).insert(0, entry)
        elif not entry and event.operation in _REMOVING:
            digest.retired.insert(0, event)
    if digest.since <= looked:
        write_atomically(paths.looked_file, str(started).encode())
    return digest


def last_looked(paths: Paths) -> float:
    try:
        return clock.believed(float(read_if_present(paths.looked_file) or 0))
    except ValueError:
        return 0


def _is_told(step: Step) -> bool:
    """All that `status` counts as new must be, since the digest marks it as seen."""
    if step.actor != "person" or step.teammate:
        return step.operation in ("add", "update", "edit", "restore", *_REMOVING)
    return step.operation in ("add", "update", "retire") and not is_sharing(step)


def _section_for(entry: Entry, digest: Digest) -> list[Entry]:
    if entry.meta.get("type") == "open":
        return digest.left_open
    is_decision = entry.kind == "decision" or entry.meta.get("type") == "rule"
    return digest.decided if is_decision else digest.learned
