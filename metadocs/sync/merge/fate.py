"""Whether an entry lives after a merge, as what, and under which tombstone."""

from dataclasses import replace
from typing import NamedTuple

from metadocs.entries.entry import Entry
from metadocs.entries.records import Tombstone
from metadocs.sync.merge.fields import blend, changed_by_person
from metadocs.sync.merge.sides import Sides

_WEIGHT = {"retired": 1, "forgotten": 2}


class Fate(NamedTuple):
    entry: Entry | None
    stone: Tombstone | None
    # A local edit by hand that did not survive.
    lost: Entry | None = None


def decide(entries: Sides[Entry | None], stones: Sides[Tombstone | None]) -> Fate:
    base, local, remote = entries.all
    if local and remote:
        merged = blend(base, local, remote)
        return Fate(merged.entry, _stone(stones, alive=True), merged.lost)
    kept = local or remote
    if kept is None:
        return Fate(None, _stone(stones, alive=False))
    keepers, removers = (stones.local, stones.remote) if local else (stones.remote, stones.local)
    removal = removers if removers != stones.base and _is_removal(removers) else None
    if base is None and removal is None:
        return Fate(kept, _stone(stones, alive=True))
    by_person = changed_by_person(base, kept)
    if removal and removal.state == "retired" and removal.actor != "person":
        if by_person or (keepers != stones.base and keepers and keepers.state == "restored"):
            generation = max(one.generation for one in stones.all if one) + 1
            reason = "a person's change outweighs its retirement"
            kept_stone = replace(removal, state="restored", reason=reason, generation=generation)
            return Fate(kept, kept_stone)
        if remote and (base is None or base.claim != remote.claim):
            return Fate(kept, keepers)
    return Fate(None, _stone(stones, alive=False), local if by_person else None)


def _is_removal(stone: Tombstone | None) -> bool:
    return stone is not None and stone.state in _WEIGHT


def _stone(stones: Sides[Tombstone | None], alive: bool) -> Tombstone | None:
    present = [one for one in (stones.remote, stones.local) if one]
    if stones.base in (stones.local, stones.remote) or not present:
        return stones.merged()
    sign = -1 if alive else 1
    chosen = max(present, key=lambda one: (sign * _WEIGHT.get(one.state, 0), one.generation))
    newest = max(one.generation for one in present)
    if chosen.state == "forgotten":
        # A forgetting that is news must change the remote's tombstone, and only then may it change:
        # that is how a later merge tells whether a restore has seen them all.
        is_new = stones.local is not None and stones.local.state == "forgotten"
    else:
        is_new = chosen.generation < newest
    return replace(chosen, generation=newest + 1) if is_new else chosen
