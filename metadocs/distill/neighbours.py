"""The work just outside a call. A story that is cut between two calls still rests on it."""

from collections.abc import Sequence
from dataclasses import replace

from metadocs.base.database import Database
from metadocs.distill.basis import NEARBY_TURNS
from metadocs.distill.dialogue import Turn
from metadocs.index.backlog import Batch, Piece
from metadocs.index.privacy import ExcludedFolders
from metadocs.index.work import work_after


def with_neighbours(
    db: Database, batch: Batch, sessions: Sequence[Sequence[Turn]], excluded: ExcludedFolders
) -> list[Turn]:
    """The batch's turns, among those on either side. These have their work and no text."""
    found = []
    for key, turns in zip(batch.sessions, sessions, strict=True):
        pieces = [piece for piece in batch.pieces if piece.session == key]
        first, last = pieces[0], pieces[-1]
        # The lead-in is among the turns already, and may end with the start of the first piece.
        shown = len(turns) - len(pieces)
        shown -= bool(shown and first.start)
        before = _beside(db, first, "<", "DESC", shown + NEARBY_TURNS)[shown:][::-1]
        # A turn's work is not shown until its last part is.
        after = _beside(db, last, ">" if turns[-1].work else ">=", "ASC", NEARBY_TURNS + 1)
        allowed = [turn for turn, folder in before + after if not excluded.covers(folder)]
        work = work_after(db, allowed)
        blank = replace(turns[0], number=0, is_new=False, text="")
        found += [replace(blank, work=work.get(turn)) for turn, _ in before]
        found += turns
        found += [
            replace(blank, work=work.get(turn))
            for turn, _ in after
            if turn != last.turn or turn in work
        ]
    return found


def _beside(db: Database, piece: Piece, side: str, order: str, most: int) -> list[tuple[int, str]]:
    """The key and folder of turns on one side of a piece, the nearest first."""
    rows = db.rows(
        f"""
        SELECT key, folder FROM members JOIN turns ON key = members.turn JOIN texts USING (turn)
        WHERE members.session = ? AND position {side} ? AND project = ?
        ORDER BY position {order} LIMIT ?
        """,
        [piece.session, piece.position, piece.project, most],
    )
    return [(key, folder) for key, folder in rows]
