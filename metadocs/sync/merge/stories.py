"""Entries that each side added without knowing of the other's: twins, and forgotten stories."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from metadocs.entries import layout
from metadocs.entries.entry import Entry
from metadocs.entries.injection import looks_planted
from metadocs.entries.records import Tombstone
from metadocs.entries.similarity import are_twins
from metadocs.sync.merge.fields import with_evidence_of


class Folded(NamedTuple):
    gone: Entry
    reason: str
    # The twin that stays, with the receipts of both.
    into: Entry | None = None


def folded(
    local: Collection[Entry],
    remote: Collection[Entry],
    forgotten: tuple[Collection[Tombstone], Collection[Tombstone]],
    pins: Collection[str],
) -> Iterator[Folded]:
    """Takes what only each side has, and for each the tombstones that it has not yet seen."""
    left: list[dict[str, Entry]] = []
    for side, unseen in zip((local, remote), forgotten, strict=True):
        left.append({})
        for entry in side:
            stone = _telling(unseen, entry) if unseen and not _is_kept(entry, pins) else None
            if stone:
                yield Folded(entry, f"it tells the story of {stone.id}, which was forgotten")
            else:
                left[-1][entry.id] = entry
    theirs = left[1]
    for mine in left[0].values():
        if found := _fold(mine, theirs, pins):
            theirs.pop(found.gone.id, None)
            if found.into and found.into.id in theirs:
                theirs[found.into.id] = found.into
            yield found


def _is_kept(entry: Entry, pins: Collection[str]) -> bool:
    return entry.is_the_persons or entry.id in pins


def _telling(forgotten: Collection[Tombstone], entry: Entry) -> Tombstone | None:
    nearby = (one for one in forgotten if layout.project_of(one.file) == entry.project)
    return next((stone for stone in nearby if stone.tells(entry)), None)


def _fold(mine: Entry, theirs: Mapping[str, Entry], pins: Collection[str]) -> Folded | None:
    for other in theirs.values():
        if other.project != mine.project or not are_twins(mine.fingerprint, other.fingerprint):
            continue
        same_text = (mine.title, mine.body.split()) == (other.title, other.body.split())
        prefer_mine = _is_kept(mine, pins) or (other.is_draft and not mine.is_draft)
        stays, goes = (mine, other) if prefer_mine and not same_text else (other, mine)
        # A person's own words are not given up, nor a sound entry for a suspect one.
        if (goes.is_the_persons and not same_text) or goes.id in pins or looks_planted(stays):
            continue
        return Folded(goes, f"merged into {stays.id}", with_evidence_of(stays, goes))
    return None
