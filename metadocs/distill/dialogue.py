"""A batch's dialogue as the model will see it: numbered, with a short lead-in."""

from dataclasses import dataclass, replace
from itertools import count

from metadocs.base.database import Database
from metadocs.base.text import utc_day
from metadocs.base.work import Work
from metadocs.distill.batches import MARKER_CHARS
from metadocs.index.backlog import Backlog, Batch, Distilled, Piece
from metadocs.index.sessions import receipt_source
from metadocs.index.work import work_after

LEAD_IN_TURNS = 4


@dataclass(frozen=True)
class Turn:
    number: int
    # False for the lead-in, which was distilled before.
    is_new: bool
    role: str
    date: str
    text: str
    agent: str
    session: str
    time: float = 0
    # Of the exchange that this turn ends.
    work: Work | None = None
    # It is the last of its session in this call, and the session goes on.
    is_cut_off: bool = False


def load_dialogue(db: Database, backlog: Backlog, batch: Batch, lead_in: int) -> list[list[Turn]]:
    """The turns of each session. They share `lead_in` characters of earlier dialogue."""
    sessions: list[list[Turn]] = []
    numbers = count(1)
    for key in batch.sessions:
        agent, name = receipt_source(db, key)
        pieces = [piece for piece in batch.pieces if piece.session == key]
        earlier = _lead_in(backlog, pieces[0], lead_in // len(batch.sessions))
        work = work_after(db, [one.turn for one in earlier] + [one.turn for one in pieces])
        turns = []
        for one in earlier:
            day, done = utc_day(one.time), work.get(one.turn)
            turns.append(
                Turn(next(numbers), False, one.role, day, one.text, agent, name, one.time, done)
            )
        for piece in pieces:
            whole = backlog.text(piece.turn)
            text, day = whole[piece.start : piece.stop], utc_day(piece.time)
            done = work.get(piece.turn) if piece.stop >= len(whole) else None
            turns.append(
                Turn(next(numbers), True, piece.role, day, text, agent, name, piece.time, done)
            )
        turns[-1] = replace(turns[-1], is_cut_off=backlog.goes_on_after(pieces[-1]))
        sessions.append(turns)
    return sessions


def _lead_in(backlog: Backlog, first: Piece, room: int) -> list[Distilled]:
    found = []
    for one in backlog.distilled_before(first, LEAD_IN_TURNS):
        if len(one.text) > room:
            if ending := one.text[len(one.text) - room :].partition(" ")[2]:
                found.append(one._replace(text=f"… {ending}"))
            break
        found.append(one)
        room = max(room - len(one.text) - MARKER_CHARS, 0)
    return found[::-1]
