"""Packing pending dialogue into calls, and halving a call that failed. Nothing is cut off."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from metadocs.base import clock
from metadocs.index.backlog import Batch, Piece

MAX_SESSIONS = 12
# Below this, a stretch of dialogue is too short to make sense of.
SMALLEST_SPLIT_CHARS = 2_000
# Each turn also costs a marker line.
MARKER_CHARS = 45

TextOf = Callable[[int], str]


def plan(pending: Iterable[Piece], limit: int, text_of: TextOf) -> list[list[Batch]]:
    """Each project's batches, oldest first. Dialogue that is already in a batch stays in it."""
    by_project: dict[str, list[Piece]] = defaultdict(list)
    for piece in _in_order(pending):
        by_project[piece.project].append(piece)
    return [list(_project_batches(pieces, limit, text_of)) for pieces in by_project.values()]


def over_ration(planned: list[Batch], calls: int) -> list[Batch]:
    """What must wait for another run, if very long turns may have so many calls."""
    filled = Counter(map(_only_turn, planned))
    too_long = {turn for turn, count in filled.items() if turn is not None and count > calls}
    return [batch for batch in planned if _only_turn(batch) in too_long][calls:]


def halves(batch: Batch, text_of: TextOf) -> list[Batch]:
    """Split by session, else by exchange, else by turn, else within a turn. Empty if too small."""
    pieces = list(batch.pieces)
    groups = _runs(pieces, _starts_session)
    if len(groups) == 1:
        groups = _runs(pieces, _starts_exchange)
    if len(groups) == 1 and _size(pieces) >= 2 * SMALLEST_SPLIT_CHARS:
        limit = _size(pieces) * 2 // 3
        groups = [[part] for piece in pieces for part in _cut(piece, limit, text_of)]
    if len(groups) == 1:
        return []
    sizes = [_size(group) for group in groups]
    middle = min(range(1, len(groups)), key=lambda at: abs(2 * sum(sizes[:at]) - sum(sizes)))
    return [
        replace(batch, pieces=tuple(piece for group in half for piece in group), key=None)
        for half in (groups[:middle], groups[middle:])
    ]


def within(batch: Batch, limit: int, text_of: TextOf) -> list[Batch]:
    """The batch itself if it fits, else its dialogue packed anew."""
    pieces = list(batch.pieces)
    if _size(pieces) <= limit:
        return [batch]
    fresh = replace(batch, key=None, complaint="")
    return [replace(fresh, pieces=tuple(group)) for group in _packed(pieces, limit, text_of)]


def _only_turn(batch: Batch) -> int | None:
    turns = {piece.turn for piece in batch.pieces}
    return turns.pop() if len(turns) == 1 else None


def _in_order(pieces: Iterable[Piece]) -> list[Piece]:
    """Sessions by their oldest pending turn. Turns by their place, since clocks run backwards."""
    listed = list(pieces)
    began: dict[int, float] = {}
    latest, newest = clock.latest(), 0.0
    for piece in sorted(listed, key=lambda one: one.turn):
        # A turn that is dated ahead follows those that were indexed before it.
        moment = piece.time if piece.time <= latest else newest
        newest = max(newest, moment)
        began[piece.session] = min(moment, began.get(piece.session, moment))
    return sorted(
        listed, key=lambda one: (began[one.session], one.session, one.position, one.start)
    )


def _project_batches(pieces: list[Piece], limit: int, text_of: TextOf) -> Iterator[Batch]:
    stored: dict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.batch is not None:
            stored[piece.batch].append(piece)
    for run in _runs(pieces, lambda before, piece: before.batch != piece.batch):
        key = run[0].batch
        if key is None:
            yield from (Batch(tuple(group)) for group in _packed(run, limit, text_of))
        elif key in stored:
            yield Batch(tuple(stored.pop(key)), key)


def _packed(pieces: list[Piece], limit: int, text_of: TextOf) -> Iterator[list[Piece]]:
    current: list[Piece] = []
    size, sessions = 0, set[int]()
    for unit in _units(pieces, limit, text_of):
        crowded = len(sessions | {unit[0].session}) > MAX_SESSIONS
        if current and (crowded or size + _size(unit) > limit):
            yield current
            current, size, sessions = [], 0, set()
        current += unit
        size += _size(unit)
        sessions.add(unit[0].session)
    yield current


def _units(pieces: list[Piece], limit: int, text_of: TextOf) -> Iterator[list[Piece]]:
    """The largest stretches that fit in a call: sessions, else exchanges, else parts of turns."""
    for session in _runs(pieces, _starts_session):
        if _size(session) <= limit:
            yield session
            continue
        for stretch in _runs(session, _starts_exchange):
            if _size(stretch) <= limit:
                yield stretch
            else:
                yield from ([part] for piece in stretch for part in _cut(piece, limit, text_of))


def _cut(piece: Piece, limit: int, text_of: TextOf) -> Iterator[Piece]:
    room = limit - MARKER_CHARS
    text = text_of(piece.turn) if piece.chars > room else ""
    start = piece.start
    while piece.stop - start > room:
        earliest, latest = start + room * 3 // 4, start + room
        breaks = (text.rfind(gap, earliest, latest) + len(gap) for gap in ("\n\n", "\n", ". ", " "))
        stop = next((place for place in breaks if place > earliest), latest)
        yield piece._replace(start=start, stop=stop)
        start = stop
    yield piece._replace(start=start)


def _runs(pieces: list[Piece], starts: Callable[[Piece, Piece], bool]) -> list[list[Piece]]:
    groups = [[pieces[0]]]
    for piece in pieces[1:]:
        if starts(groups[-1][-1], piece):
            groups.append([])
        groups[-1].append(piece)
    return groups


def _starts_session(before: Piece, piece: Piece) -> bool:
    return before.session != piece.session


def _starts_exchange(before: Piece, piece: Piece) -> bool:
    return before.role == "assistant" and piece.role == "user"


def _size(pieces: list[Piece]) -> int:
    return sum(piece.chars + MARKER_CHARS for piece in pieces)
