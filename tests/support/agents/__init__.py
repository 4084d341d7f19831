"""One fixture for each reader: `WRITERS` maps each kind of its stores to a function that writes it.

A writer takes a home folder, a project folder and turns. It replaces the store's content with one
session, SESSION, and returns the store's path. Each turn gets narration and a tool call where the
format has them. With `drifted`, it writes the messages in a shape that no reader knows.
"""

import json
import sqlite3
import uuid
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

SESSION = "0199aaaa-bbbb-7ccc-8ddd-eeeeffff0001"
NOISE = "NOISE"


class Edit(NamedTuple):
    path: str
    made: bool = True


class Run(NamedTuple):
    command: str
    output: str = ""
    exit_code: int = 0


class Turn(NamedTuple):
    prompt: str
    # None while the turn is in progress.
    answer: str | None
    minute: int
    # Each an Edit or a Run.
    did: tuple = ()

    def calls(self):
        return [(self.id(f"call {place}"), act) for place, act in enumerate(self.did)]

    def id(self, part):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.minute} {part}"))

    @property
    def seconds(self):
        return 1_780_000_000 + 60 * self.minute

    @property
    def iso(self):
        return datetime.fromtimestamp(self.seconds, UTC).isoformat().replace("+00:00", "Z")


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@contextmanager
def database(path, **tables):
    """Open a WAL database with these tables, emptied."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for name, columns in tables.items():
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            db.execute(f"DELETE FROM {name}")
        yield db


def insert(db, table, *values):
    cells = [json.dumps(value) if isinstance(value, dict | list) else value for value in values]
    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", cells)
