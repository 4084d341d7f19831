"""The work that is stored beside the dialogue. Each exchange's is kept under its last turn."""

import json
from collections.abc import Iterable

import msgspec

from metadocs.base.database import Database
from metadocs.base.work import Work

DECODER = msgspec.json.Decoder(Work)


def work_after(db: Database, turn_keys: Iterable[int]) -> dict[int, Work]:
    """For those that end an exchange with any work, unless a pause fell within the exchange."""
    rows = db.rows(
        "SELECT turn, done FROM work JOIN turns ON key = turn "
        "WHERE turn IN (SELECT value FROM json_each(?)) AND NOT EXISTS (SELECT 1 FROM pauses "
        "WHERE pauses.start <= turns.time AND coalesce(pauses.stop, 1e99) >= work.started)",
        [json.dumps(list(turn_keys))],
    )
    return {turn: DECODER.decode(done) for turn, done in rows}


def work_by_place(db: Database, session: int) -> dict[int, Work]:
    """By the place in the session's dialogue of the turn that it follows."""
    rows = db.rows(
        "SELECT turn FROM members JOIN texts USING (turn) WHERE session = ? ORDER BY position",
        [session],
    )
    places = {turn: place for place, (turn,) in enumerate(rows)}
    return {places[turn]: work for turn, work in work_after(db, places).items()}
