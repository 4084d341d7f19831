"""The day's card: what the memory has learned, and whether the person has seen it."""

import time
from dataclasses import dataclass, field

from metadocs.base.paths import Paths
from metadocs.entries.entry import Entry
from metadocs.status.log_wording import is_sharing
from metadocs.status.news import kept_so_far, last_looked, note_look
from metadocs.store.memory import Memory
from metadocs.store.timeline import REMOVING, Step, Timeline

_DAY = 86_400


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
    listed, kept = {""}, kept_so_far(paths)
    for event in Timeline().steps(memory):
        entry = live.get(event.entry_id)
        if event.entry_id in listed or not _is_told(event):
            continue
        # What a sync has just brought is news, however old its commit.
        if (event.arrived if since is None else event.time) < int(digest.since):
            continue
        listed.add(event.entry_id)
        # Past the last day, it leaves out what the person has kept in the page.
        if since is None and event.arrived < started - _DAY and kept.covers(event):
            continue
        if entry and event.operation not in REMOVING:
            _section_for(entry, digest).insert(0, entry)
        elif not entry and event.operation in REMOVING:
            digest.retired.insert(0, event)
    if digest.since <= looked:
        note_look(paths, started)
    return digest


def _is_told(step: Step) -> bool:
    """All that `status` counts as new must be, since the digest marks it as seen."""
    if step.actor != "person" or step.teammate:
        return step.operation in ("add", "update", "edit", "restore", *REMOVING)
    return step.operation in ("add", "update", "retire") and not is_sharing(step)


def _section_for(entry: Entry, digest: Digest) -> list[Entry]:
    if entry.meta.get("type") == "open":
        return digest.left_open
    is_decision = entry.kind == "decision" or entry.meta.get("type") == "rule"
    return digest.decided if is_decision else digest.learned
