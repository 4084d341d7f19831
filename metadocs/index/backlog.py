"""The watermarks, kept as what is still to do: a row for each stretch of text not yet distilled.

A row is added when its turn is first indexed, and removed only once its batch is committed or
held. So a turn is new exactly once, whatever its time and however many forks copy it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, NamedTuple

from metadocs.base import clock
from metadocs.base.database import Database
from metadocs.config.engines import ENGINES
from metadocs.index.selection import SELECTED, Selection

Track = Literal["model", "extractive"]
TRACKS: tuple[Track, ...] = ("model", "extractive")

# One runaway paste would otherwise take weeks of a project's calls.
PARK_TURNS_OVER_CHARS = 2_000_000
_TOO_LONG = "one turn has"

_ROWS = """
    FROM backlog
    JOIN turns ON turns.key = backlog.turn
    JOIN sessions ON sessions.key = turns.session
    LEFT JOIN batches ON batches.key = backlog.batch
    WHERE backlog.track = :track
"""


class Piece(NamedTuple):
    """A turn, or a stretch of a long one."""

    turn: int
    start: int
    stop: int
    role: str
    time: float
    session: int
    position: int
    project: str
    batch: int | None

    @property
    def chars(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True)
class Batch:
    """The dialogue of one call. It is stored only once something has happened to it."""

    pieces: tuple[Piece, ...]
    key: int | None = None
    # What was wrong with the last reply. Once it is set, the one repair is spent.
    complaint: str = ""
    # The number of runs that ended on this batch.
    strikes: int = 0
    # Older sessions of the project are to be distilled after it.
    is_ahead: bool = False

    @property
    def project(self) -> str:
        return self.pieces[0].project

    @property
    def sessions(self) -> list[int]:
        return list(dict.fromkeys(piece.session for piece in self.pieces))


class Distilled(NamedTuple):
    """As much of a turn as is done with."""

    turn: int
    role: str
    time: float
    text: str


class ProjectHistory(NamedTuple):
    # The time of its latest turn, distilled or not.
    latest: float = 0
    # Whether any of its turns has been distilled.
    is_begun: bool = False


class Parked(NamedTuple):
    session_id: str
    project: str
    reason: str


def track_of(engine: str) -> Track:
    return "model" if ENGINES[engine].uses_model else "extractive"


def enqueue(db: Database, stretches: Iterable[tuple[int, int, int]]) -> None:
    """Each is a turn, and where its new text starts and stops."""
    rows = []
    for (turn, start, stop), track in product(stretches, TRACKS):
        batch = None
        if stop - start > PARK_TURNS_OVER_CHARS:
            reason = f"{_TOO_LONG} {stop - start:,} characters, over {PARK_TURNS_OVER_CHARS:,}"
            batch = db.insert("INSERT INTO batches (state, reason) VALUES ('parked', ?)", [reason])
        rows.append((track, turn, start, stop, batch))
    db.many("INSERT INTO backlog VALUES (?, ?, ?, ?, ?)", rows)


def replace_text(db: Database, turn: int, old: str, new: str) -> None:
    """Store a turn as it is redacted now. What was pending of it stays pending."""
    if new == old:
        return

    def moved(offset: int) -> int:
        return len(new) if offset == len(old) else max(offset + min(len(new) - len(old), 0), 0)

    db.execute("UPDATE texts SET text = ? WHERE turn = ?", [new, turn])
    for track in TRACKS:
        mine = "FROM backlog WHERE track = ? AND turn = ?"
        rows = db.rows(f"SELECT start, stop, batch {mine}", [track, turn])
        db.execute(f"DELETE {mine}", [track, turn])
        stretches = ((moved(start), moved(stop), batch) for start, stop, batch in rows)
        db.many(
            "INSERT INTO backlog VALUES (?, ?, ?, ?, ?)",
            [(track, turn, *stretch) for stretch in stretches if stretch[0] < stretch[1]],
        )


class Backlog:
    def __init__(self, db: Database, track: Track) -> None:
        self._db = db
        self._track = track

    def pending(self, selection: Selection, with_parked: bool = False) -> list[Piece]:
        rows = self._db.rows(
            f"""
            SELECT backlog.turn, start, stop, role, time, turns.session,
                (SELECT position FROM members WHERE turn = turns.key AND session = turns.session),
                turns.project, CASE batches.state WHEN 'open' THEN batch END
            {_ROWS} AND coalesce(batches.state, 'open') IN ('open', :also) AND {SELECTED}
            """,
            self._parameters(selection) | {"also": "parked" if with_parked else "open"},
        )
        return [Piece(*row) for row in rows]

    def histories(self, selection: Selection) -> dict[str, ProjectHistory]:
        rows = self._db.rows(
            f"""
            SELECT turns.project, max(time), max(redone OR NOT EXISTS
                (SELECT 1 FROM backlog WHERE track = :track AND turn = turns.key))
            FROM turns JOIN texts ON texts.turn = turns.key
            JOIN sessions ON sessions.key = turns.session
            WHERE time <= :latest AND {SELECTED} GROUP BY 1
            """,
            self._parameters(selection) | {"latest": clock.latest()},
        )
        return {project: ProjectHistory(latest, bool(begun)) for project, latest, begun in rows}

    def pending_sessions(self, selection: Selection) -> int:
        unparked = f"{_ROWS} AND batches.state IS NOT 'parked' AND {SELECTED}"
        query = f"SELECT count(DISTINCT turns.session) {unparked}"
        return int(self._db.value(query, self._parameters(selection)))

    def with_history(self, batch: Batch) -> Batch:
        """The batch with whatever was stored about it."""
        row = self._db.row("SELECT complaint, strikes FROM batches WHERE key = ?", [batch.key])
        return replace(batch, complaint=row["complaint"], strikes=row["strikes"]) if row else batch

    def text(self, turn: int) -> str:
        return str(self._db.value("SELECT text FROM texts WHERE turn = ?", [turn]))

    def store(
        self, batch: Batch, state: str = "open", reason: str = "", reply: str | None = None
    ) -> Batch:
        """Record the batch and what became of it, so that no later run repeats the call."""
        with self._db.transaction():
            # A new key each time: a filter may have left some of the batch's dialogue out.
            key = self._db.insert(
                "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?)",
                [state, batch.complaint, reason, batch.strikes, reply],
            )
            for piece in batch.pieces:
                self._claim(piece, key)
        return replace(batch, key=key)

    def store_all(self, batches: Iterable[Batch]) -> list[Batch]:
        with self._db.transaction():
            return [self.store(batch) for batch in batches]

    def finish(self, key: int) -> None:
        """Move the watermark: the batch is committed or held."""
        with self._db.transaction():
            self._db.execute("DELETE FROM backlog WHERE batch = ?", [key])
            self._db.execute(
                "DELETE FROM batches WHERE NOT EXISTS (SELECT 1 FROM backlog WHERE batch = key)"
            )

    def saved_replies(self) -> list[tuple[int, str]]:
        rows = self._db.rows("SELECT key, reply FROM batches WHERE state = 'answered' ORDER BY key")
        return [(key, reply) for key, reply in rows]

    def parked(self, selection: Selection) -> dict[int, Parked]:
        rows = self._db.rows(
            f"""
            SELECT batch, sessions.id, (SELECT label FROM projects WHERE id = turns.project), reason
            {_ROWS} AND batches.state = 'parked' AND {SELECTED} GROUP BY batch
            """,
            self._parameters(selection),
        )
        return {key: Parked(*details) for key, *details in rows}

    def newly_too_long(self, selection: Selection) -> list[Parked]:
        """Turns that indexing parked, each of them once: its strike is the run that reports it."""
        query = "SELECT key FROM batches WHERE strikes = 0 AND instr(reason, ?) = 1"
        untold = {key for (key,) in self._db.rows(query, [_TOO_LONG])}
        parked = self.parked(selection) if untold else {}
        keys = sorted(untold & parked.keys())
        self._db.many("UPDATE batches SET strikes = 1 WHERE key = ?", [(key,) for key in keys])
        return [parked[key] for key in keys]

    def release(self, keys: Iterable[int]) -> None:
        """Make these batches' dialogue plainly pending again."""
        with self._db.transaction():
            for key in keys:
                self._db.execute("UPDATE backlog SET batch = NULL WHERE batch = ?", [key])
                self._db.execute("DELETE FROM batches WHERE key = ?", [key])

    def requeue(self, selection: Selection) -> None:
        """Make dialogue that was distilled pending again."""
        done = self._db.rows(
            f"""
            SELECT turns.key, length(text) FROM turns JOIN texts ON texts.turn = turns.key
            JOIN sessions ON sessions.key = turns.session WHERE {SELECTED}
            AND NOT EXISTS (SELECT 1 FROM backlog WHERE track = :track AND turn = turns.key)
            """,
            self._parameters(selection),
        )
        with self._db.transaction():
            rows = [(self._track, turn, chars) for turn, chars in done]
            self._db.many("INSERT INTO backlog VALUES (?, ?, 0, ?, NULL)", rows)
            self._db.many("UPDATE turns SET redone = 1 WHERE key = ?", [row[:1] for row in done])

    def is_redone(self, batch: Batch) -> bool:
        query = "SELECT redone FROM turns WHERE key = ?"
        return any(self._db.value(query, [piece.turn]) for piece in batch.pieces)

    def distilled_before(self, piece: Piece, turns: int) -> list[Distilled]:
        """What leads up to a piece and is done with, newest first."""
        rows = self._db.rows(
            """
            SELECT key, role, time FROM members JOIN turns ON key = turn
            WHERE members.session = ? AND position <= ? AND project = ?
            ORDER BY position DESC LIMIT ?
            """,
            [piece.session, piece.position, piece.project, turns + (not piece.start)],
        )
        found = []
        for turn, role, time in rows:
            stop = self._db.value(
                "SELECT min(start) FROM backlog WHERE track = ? AND turn = ?", [self._track, turn]
            )
            text = self._db.value("SELECT text FROM texts WHERE turn = ?", [turn]) or ""
            if done := text[:stop]:
                found.append(Distilled(turn, role, time, done))
        return found

    def goes_on_after(self, piece: Piece) -> bool:
        """Whether later dialogue of the piece's session is still to be distilled."""
        sql = """
            SELECT 1 FROM members JOIN backlog USING (turn) WHERE session = ? AND track = ?
            AND (position, stop) > (?, ?)
        """
        return bool(self._db.value(sql, [piece.session, self._track, piece.position, piece.stop]))

    def _claim(self, piece: Piece, key: int) -> None:
        """Mark a piece as a batch's, splitting the row that it is a part of."""
        start, stop, owner = self._db.rows(
            "SELECT start, stop, batch FROM backlog "
            "WHERE track = ? AND turn = ? AND start <= ? ORDER BY start DESC LIMIT 1",
            [self._track, piece.turn, piece.start],
        )[0]
        parts = (
            (start, piece.start, owner),
            (piece.start, piece.stop, key),
            (piece.stop, stop, owner),
        )
        self._db.many(
            "REPLACE INTO backlog VALUES (?, ?, ?, ?, ?)",
            [(self._track, piece.turn, *part) for part in parts if part[0] < part[1]],
        )

    def _parameters(self, selection: Selection) -> dict[str, object]:
        return {"track": self._track, **selection.parameters}
