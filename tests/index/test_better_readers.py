"""An index that the first release made, of transcripts that it misread."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.indexing import Indexed
from tests.support.recording import first_index
from tests.support.recording.first_index import (
    CLAUDE,
    COPILOT,
    CURSOR,
    IMPORT,
    OTHER_IMPORT,
    THREAD,
)

MACHINE_TEXT = ("Never ask", "keep quiet", "Files mentioned", "git-push", "SESSION IMPORTED")
MARKED_BY_THE_STORE = ("Never chat", "Say how it ended")


@pytest.fixture
def change(world):
    world.configure(projects="all")
    first_index.lay_transcripts(world.home)

    def change(script):
        with closing(sqlite3.connect(world.state / "index.db")) as db:
            db.executescript(script)

    change(first_index.SAMPLE.read_text())
    return change


def sent(world):
    world.run()
    return "".join(world.model.prompts)


def pending(world):
    with closing(sqlite3.connect(world.state / "index.db")) as db:
        rows = db.execute(
            "SELECT substr(text, start + 1, stop - start) FROM backlog JOIN texts USING (turn) "
            "WHERE track = 'model'"
        )
        return sorted(text.strip() for (text,) in rows)


def test_only_what_is_newly_found_is_pending(world, change):
    change("DELETE FROM backlog")
    dialogues = Indexed().dialogues
    assert dialogues[CLAUDE][:3] == ["tidy up", "never squash", "Tidied."]
    assert dialogues[THREAD][:2] == ["make it green", "It is green."]
    assert dialogues[CURSOR] == ["serve it", "Serving.", "It stopped."]
    for thread, name in ((IMPORT, "first"), (OTHER_IMPORT, "second")):
        parts = ("import 1", "answer 1", "import 2", "answer 2")
        assert dialogues[thread] == [f"{name} {part}" for part in parts]
    assert pending(world) == sorted(
        ["never squash", "Use a table.", "first answer 2", *dialogues[OTHER_IMPORT]]
    )
    world.cli("config", "sessions.work", "false")
    assert Indexed().result.new_turns == 0


def test_a_programs_text_that_was_still_pending_is_not_sent(world, change):
    prompts = sent(world)
    unattended = ("40 GB.", "Quiet.", "Fine.")
    assert [
        one for one in (*MACHINE_TEXT, *MARKED_BY_THE_STORE, *unattended) if one in prompts
    ] == []
    assert all(one in prompts for one in ("make it green", "It stopped.", "hello"))
    assert "Never chat." not in Indexed().dialogues[COPILOT]


def test_it_stops_counting_even_where_the_transcript_is_gone(world, change):
    for folder in (".claude", ".codex"):
        shutil.rmtree(world.home / folder)
    prompts = sent(world)
    assert [one for one in (*MACHINE_TEXT, "40 GB.", "Quiet.") if one in prompts] == []
    assert "make it green" in prompts


def test_nothing_is_newly_found_in_what_was_purged(world, change):
    purged = f"SELECT turn FROM members JOIN sessions ON key = session WHERE id IN {CLAUDE, IMPORT}"
    change(
        f"UPDATE turns SET author = 'purged' WHERE key IN ({purged});"
        f"DELETE FROM texts WHERE turn IN ({purged}); DELETE FROM backlog"
    )
    Indexed()
    assert pending(world) == ["Use a table."]
