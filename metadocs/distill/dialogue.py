"""A batch's dialogue as the model will see it: numbered, with a short lead-in."""

from dataclasses import dataclass

from metadocs.base.database import Database
from metadocs.base.text import utc_day
from metadocs.distill.batches import MARKER_CHARS
from metadocs.index.backlog import Backlog, Batch, Piece
from metadocs.index.sessions import receipt_source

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


def load_dialogue(db: Database, backlog: Backlog, batch: Batch, lead_in: int) -> list[list[Turn]]:
    """The lines of each session. They share `lead_in` characters of earlier dialogue."""
    sessions: list[list[Turn]] = []
    number = 0
    for key in batch.sessions:
        agent, name = receipt_source(db, key)
        pieces = [piece for piece in batch.pieces if piece.session == key]
        earlier = _lead_in(backlog, pieces[0], lead_in // len(batch.sessions))
        new = [(one.role, one.time, backlog.text(one.turn)[one.start : one.stop]) for one in pieces]
        sessions.append([])
        for place, (role, time, text) in enumerate([*earlier, *new]):
            number += 1
            is_new = place >= len(earlier)
            sessions[-1].append(Turn(number, is_new, role, utc_day(time), text, agent, name, time))
    return sessions


def _lead_in(backlog: Backlog, first: Piece, room: int) -> list[tuple[str, float, str]]:
    found = []
    for role, time, text in backlog.distilled_before(first, LEAD_IN_TURNS):
        if len(text) > room:
            if ending := text[len(text) - room :].partition(" ")[2]:
                found.append((role, time, f"… {ending}"))
            break
        found.append((role, time, text))
        room = max(room - len(text) - MARKER_CHARS, 0)
    return found[::-1]
