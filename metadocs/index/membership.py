"""Which turns a session holds, and in what order. A fork holds some of its parent's."""

from metadocs.base.database import Database


def withdraw(db: Database, session: int, turn: int) -> bool:
    """Whether the session held it."""
    held = db.execute("DELETE FROM members WHERE turn = ? AND session = ?", [turn, session])
    # A fork that still holds the turn takes it over. With no session it is not pending.
    db.execute(
        "UPDATE turns SET session = (SELECT min(session) FROM members WHERE turn = ?1) "
        "WHERE key = ?1 AND session = ?2",
        [turn, session],
    )
    return held.rowcount > 0


def place_in_order(db: Database, session: int, order: list[int], is_new: bool) -> None:
    query = "SELECT position FROM members WHERE turn = ? AND session = ?"
    follows = -1
    if not is_new:
        # A turn can belong before stored ones, as when a broken line has been mended.
        positions = [db.value(query, [turn, session]) for turn in order]
        if None not in positions:
            return
        if any(position is not None for position in positions[positions.index(None) :]):
            order = _merged_order(db, session, order)
        else:
            order = order[positions.index(None) :]
            follows = db.value(
                "SELECT coalesce(max(position), -1) FROM members WHERE session = ?", [session]
            )
    db.many(
        "REPLACE INTO members VALUES (?, ?, ?)",
        [(session, turn, place) for place, turn in enumerate(order, start=follows + 1)],
    )


def _merged_order(db: Database, session: int, order: list[int]) -> list[int]:
    """The stored order, with each new turn put before the stored one that it precedes."""
    query = "SELECT turn FROM members WHERE session = ? ORDER BY position"
    before: dict[int, list[int]] = {row[0]: [] for row in db.rows(query, [session])}
    waiting: list[int] = []
    for turn in order:
        if turn in before:
            before[turn], waiting = waiting, []
        else:
            waiting.append(turn)
    return [turn for stored, new in before.items() for turn in (*new, stored)] + waiting
