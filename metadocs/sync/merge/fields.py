"""Two versions of one entry, merged field by field."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from metadocs.base import clock
from metadocs.entries.entry import MAX_RECEIPTS, Entry, Receipt, assemble, newest_receipts
from metadocs.sync.merge.sides import Sides

# The comment's keys that are worked out, and so cannot clash.
_DERIVED = ("sum", "date", "origin", "by")


class Blend(NamedTuple):
    entry: Entry
    # The entry as it would be if the local side had won, where a person's edit there has lost.
    lost: Entry | None = None


def changed_by_person(base: Entry | None, now: Entry) -> bool:
    if base and (base.path, base.raw) == (now.path, now.raw):
        return False
    return now.is_the_persons and (base is None or _parts(base) != _parts(now))


def blend(base: Entry | None, local: Entry, remote: Entry) -> Blend:
    versions = Sides(base, local, remote).map(lambda one: one and (one.path, one.raw.strip()))
    if not versions.clash:
        return Blend(local if versions.merged() == versions.local else remote)
    parts = Sides(_parts(base) if base else {}, _parts(local), _parts(remote))
    mine, theirs = changed_by_person(base, local), changed_by_person(base, remote)
    receipts = _receipts(base.receipts if base else (), local.receipts, remote.receipts)
    won, if_local_won = (_merged(parts, wins) for wins in (mine and not theirs, True))
    entry = _built(won, local, remote, receipts)
    is_lost = mine and won != if_local_won
    return Blend(entry, _built(if_local_won, local, remote, receipts) if is_lost else None)


def with_evidence_of(kept: Entry, twin: Entry) -> Entry:
    if kept.hand_edited:
        return kept.with_receipts(twin.receipts)
    return _built(_parts(kept), kept, kept, _receipts((), twin.receipts, kept.receipts))


@dataclass(frozen=True)
class _Words:
    """Equal to the same words wrapped in another way."""

    words: list[str]
    text: str = field(compare=False)


def _parts(entry: Entry) -> dict[tuple[str, str], _Words]:
    keys = {("key", key): value for key, value in entry.meta.items() if key not in _DERIVED}
    fields = {("field", name): text for name, text in entry.written_fields.items()}
    place = {("", "path"): entry.path, ("", "title"): entry.heading, ("key", "id"): entry.id}
    return {name: _Words(value.split(), value) for name, value in (keys | fields | place).items()}


def _merged(
    parts: Sides[dict[tuple[str, str], _Words]], local_wins: bool
) -> dict[tuple[str, str], _Words]:
    merged = {name: parts.at(name).merged(local_wins) for name in parts.remote | parts.local}
    return {name: value for name, value in merged.items() if value is not None}


def _built(
    parts: dict[tuple[str, str], _Words], local: Entry, remote: Entry, receipts: Sequence[Receipt]
) -> Entry:
    whole = next((one for one in (remote, local) if _parts(one) == parts), None)
    if whole and whole.receipts == tuple(receipts):
        return whole
    if whole and whole.hand_edited and set(whole.receipts) <= set(receipts):
        return whole.with_receipts(receipts, max(whole.most_receipts, len(receipts)))
    sources = [whole] if whole else [local, remote]
    meta = {key: value for one in sources for key, value in one.meta.items()}
    keys = {key: value.text for (kind, key), value in parts.items() if kind == "key"}
    meta = {key: value for key, value in (meta | keys).items() if key in keys or key in _DERIVED}
    meta["date"] = max((one.meta.get("date", "") for one in sources), key=clock.believed_day)
    if any(one.meta.get("origin") == "person" for one in sources):
        meta["origin"] = "person"
    # Text before the first label stays first.
    names = sorted((name for name in parts if name[0] == "field"), key=lambda name: bool(name[1]))
    return assemble(
        parts["", "path"].text,
        parts["", "title"].text,
        meta,
        "\n\n".join(parts[name].text for name in names),
        receipts,
        by_hand=any(one.hand_edited for one in sources),
    )


def _receipts(
    base: Sequence[Receipt], local: Sequence[Receipt], remote: Sequence[Receipt]
) -> tuple[Receipt, ...]:
    """What neither side removed. Under the cap, each side keeps its newest."""
    removed = {one for one in base if one not in local or one not in remote}
    sides = [[one for one in side if one not in removed] for side in (remote, local)]
    newest = newest_receipts(newest_receipts(side)[-1] for side in sides if side)
    most = max(MAX_RECEIPTS, len(local), len(remote))
    others = [one for one in newest_receipts([*sides[0], *sides[1]], most) if one not in newest]
    chosen = [*newest, *others[::-1]][:most]
    return newest_receipts((one for one in (*sides[0], *sides[1]) if one in chosen), most)
