import sqlite3

import pytest

from metadocs.base.database import Database
from metadocs.base.errors import Failure

FIRST = "CREATE TABLE notes (text);\nCREATE INDEX notes_by_text ON notes (text)"
SECOND = "ALTER TABLE notes ADD COLUMN kind DEFAULT 'plain'"
THIRD = "UPDATE notes SET text = text || '!'"


def opened(tmp_path, *schema):
    return Database(tmp_path / "any.db", schema, if_damaged="")


def test_each_later_step_is_applied_once_and_keeps_the_rows(tmp_path):
    with opened(tmp_path, FIRST) as db:
        db.execute("INSERT INTO notes VALUES ('kept')")
    for schema in ((FIRST, SECOND), (FIRST, SECOND, THIRD), (FIRST, SECOND, THIRD)):
        with opened(tmp_path, *schema) as db:
            assert db.value("PRAGMA user_version") == len(schema)
            rows = [tuple(row) for row in db.rows("SELECT * FROM notes")]
    assert rows == [("kept!", "plain")]


@pytest.mark.parametrize("exists", [False, True])
def test_a_step_that_fails_is_undone_whole(tmp_path, exists):
    if exists:
        with opened(tmp_path, FIRST):
            pass
    with pytest.raises((Failure, sqlite3.Error)):
        opened(tmp_path, FIRST, f"{SECOND};\nNOT SQL")
    with opened(tmp_path, FIRST, SECOND) as db:
        assert db.rows("SELECT text, kind FROM notes") == []
