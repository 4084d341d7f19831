"""What the real OpenCode, Gemini CLI and Cline wrote for one script reads back exactly, once."""

import json
import os
import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing

import pytest

from metadocs.base.paths import Paths
from metadocs.index.schema import open_index
from metadocs.sources.fields import moment
from tests.support.indexing import Indexed
from tests.support.recording import shop_script as said
from tests.support.recording.scratch_home import HOME, SAMPLES

FIXING = [said.FIX, f"Asked: {said.QUESTION}\nAnswer: {said.TYPED_ANSWER}", said.FIXED]
REFUSING = [said.CLEAN, said.REFUSAL, said.LEFT]
ACCEPTED = f"Accepted plan:\n\n{said.PLAN}"
LATER, FORKED = [said.LATER, said.LATER_ANSWER], [said.IN_FORK, said.FORK_ANSWER]
FIRST = [*FIXING, *REFUSING, said.PLAN_IT, ACCEPTED, said.PLANNED]
SECOND = [*FIXING, *REFUSING, said.PLAN_IT, said.PLAN]
# So that no last answer is still waited on, whatever the clock says.
LONG_AGO = 1e9
OPENCODE = json.loads((SAMPLES / "opencode/recorded.json").read_text())


@pytest.fixture
def at_home(bare_world):
    """A sample's text, with its project in a real checkout."""
    shop = str(bare_world.checkout())
    return lambda path: path.read_text().replace(f"{HOME}/shop", shop)


def lay(at_home, sample, target):
    for age, path in enumerate(sorted(shutil.copytree(SAMPLES / sample, target).rglob("*"))):
        if path.is_file():
            path.write_text(at_home(path))
            os.utime(path, (LONG_AGO + age,) * 2)
    return target


def load(at_home, home, name):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(":memory:")) as sample, closing(sqlite3.connect(path)) as db:
        sample.executescript(at_home(SAMPLES / "opencode" / name))
        sample.backup(db)


def waiting():
    """How often each text is to be distilled."""
    query = (
        "SELECT text FROM backlog JOIN texts USING (turn) JOIN turns ON key = turn "
        "WHERE session IS NOT NULL AND track = (SELECT min(track) FROM backlog)"
    )
    with open_index(Paths.locate()) as db:
        return Counter(row[0] for row in db.rows(query))


def assert_the_fix_was_seen(index):
    work = index.work[0]
    [failure] = work.failures
    assert (work.files, failure.command, failure.passed) == (("cart.py",), said.CHECK, True)
    assert said.CHECK_ERROR in failure.errors
    assert {file for one in index.work for file in one.files} == {"cart.py"}


def test_opencode_1(at_home, bare_world):
    load(at_home, bare_world.home, "first.sql")
    index = Indexed()
    assert index.dialogues[OPENCODE["first"]] == FIRST
    assert index.dialogues[OPENCODE["first fork"]] == FIRST + FORKED
    assert (waiting(), index.problems) == (Counter(FIRST + FORKED), [])
    assert_the_fix_was_seen(index)


@pytest.mark.parametrize("read_before", [True, False])
def test_opencode_2_on_a_database_that_it_upgraded(at_home, bare_world, read_before):
    if read_before:
        load(at_home, bare_world.home, "first.sql")
        Indexed()
    load(at_home, bare_world.home, "upgraded.sql")
    index = Indexed()
    assert index.dialogues[OPENCODE["first"]] == FIRST + LATER
    assert index.dialogues[OPENCODE["second"]] == SECOND
    assert index.dialogues[OPENCODE["second fork"]] == SECOND + FORKED
    # OpenCode 2 does not mark a script's session. The one from before the upgrade stays marked.
    scripted = [said.SCRIPTED, said.SCRIPTED_ANSWER]
    assert waiting() == Counter([*FIRST, *FORKED, *LATER, *SECOND, *FORKED, *scripted])
    assert [one.skipped for one in index.sessions if one.skipped] == ["headless (unattended)"]
    assert (len(index.work), index.problems) == (4, [])


PLANNING = [said.PLAN_IT, said.OBJECTION, ACCEPTED, said.PLANNED]
GEMINI = [*FIXING, *PLANNING, said.CLEAN, said.LEFT, *LATER]
# A saved chat lacks the record of calls, and so the person's words in them.
GEMINI_SAVED = [said.FIX, said.FIXED, said.PLAN_IT, said.PLANNED, said.CLEAN, said.LEFT, *FORKED]


@pytest.mark.parametrize("root", [".gemini", ".cache/.gemini"])
def test_gemini_with_a_rewind_a_compression_and_a_saved_chat(at_home, bare_world, root):
    lay(at_home, "gemini", bare_world.home / root)
    index = Indexed()
    assert sorted(index.dialogues.values(), key=len) == [GEMINI_SAVED, GEMINI]
    assert (waiting(), index.problems) == (Counter(GEMINI + FORKED), [])
    assert_the_fix_was_seen(index)


@pytest.mark.slow
def test_gemini_reads_the_same_when_it_is_read_after_every_line(at_home, bare_world, monkeypatch):
    chats = lay(at_home, "gemini", bare_world.home / ".gemini") / "tmp/shop/chats"
    files = {path: path.read_text().splitlines(keepends=True) for path in sorted(chats.iterdir())}
    for path in files:
        path.unlink()
    for path, lines in files.items():
        for line in lines:
            with path.open("a") as file:
                file.write(line)
            if written := moment(json.loads(line).get("timestamp")):
                monkeypatch.setattr(time, "time", lambda now=written: now)
            if not line.startswith('{"$set":{"lastUpdated"'):
                assert Indexed().problems == []
        os.utime(path, (LONG_AGO, LONG_AGO))
    assert sorted(Indexed().dialogues.values(), key=len) == [GEMINI_SAVED, GEMINI]
    assert waiting() == Counter(GEMINI + FORKED)


def test_cline(at_home, bare_world):
    lay(at_home, "cline", bare_world.home / ".cline/data")
    session = [*FIXING, said.PLAN_IT, said.PLAN]
    index = Indexed()
    assert sorted(index.dialogues.values(), key=len) == [[], session, session + FORKED]
    assert (waiting(), index.problems) == (Counter(session + FORKED), [])
    assert_the_fix_was_seen(index)
    bare_world.configure(sessions__include_headless=True)
    assert [f"{said.SCRIPTED} the files", said.SCRIPTED_ANSWER] in Indexed().dialogues.values()
