"""A store that grows while its dialogue does not is a warning, and ordinary growth is none."""

import json
import sqlite3
from contextlib import closing

import pytest

from metadocs.sources import Store, source_of
from tests.sources.test_agents import ONE, SAMPLES, THREE, TWO, append
from tests.sources.test_reader_contract import KINDS, is_database
from tests.support.agents import Run, Turn, claude, codex, gemini, opencode
from tests.support.indexing import Indexed

TALK = [
    {"type": "utterance", "by": {"role": "human"}, "words": "Why is the export empty?"},
    {"type": "utterance", "by": {"role": "model"}, "words": "The filter dropped it."},
]
BOOKKEEPING = [
    {"type": "title", "title": "Why the export is empty"},
    {"type": "mode", "chosen_by": "user", "mode": "plan"},
    {"type": "snapshot", "history": TALK},
]


def grow(path, records, table="session_entry", columns="session_id, data"):
    if is_database(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
            db.executemany(f"INSERT INTO {table} VALUES (1, ?)", [[str(one)] for one in records])
    elif path.suffix == ".jsonl":
        append(path, *records)
    elif isinstance(whole := json.loads(path.read_text()), list):
        path.write_text(json.dumps(whole + records))
    else:
        path.write_text(json.dumps(whole | {"entries": records}))


def codes():
    return [one.code for one in Indexed().problems]


# Any new line of Cursor's plain text is more of the last answer, and the inbox's form is fixed.
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"cursor text", "inbox messages"}))
def test_talk_in_a_new_shape_is_a_warning_for_every_agent(home, shop, kind):
    _, write = KINDS[kind]
    path = write(home, shop, [ONE, TWO])
    assert codes() == []
    grow(path, TALK)
    [problem] = Indexed().problems
    assert (problem.code, str(path) in problem.message) == ("transcript_unknown_format", True)


def test_status_keeps_saying_so_until_the_dialogue_goes_on(world, shop):
    path = opencode.write_second(world.home, shop, [ONE])
    world.cli("index")
    for record in TALK:
        grow(path, [record])
        world.cli("index")
    for _ in range(2):
        grow(path, [], "unrelated", "a, b")
        world.cli("index")
        assert "'session_entry'" in world.problems()["transcript_unknown_format"]
    opencode.write_second(world.home, shop, [ONE, TWO])
    assert codes() == []


def test_the_first_look_shows_it_too(home, shop):
    append(claude.write(home, shop, [ONE]), *TALK)
    path = opencode.write(home, shop, [TWO])
    grow(path, [TWO.seconds + 86_400] * 2, "messages_v3", "id, time_created")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE messages_v3 SET time_created = CAST(time_created AS INTEGER)")
    assert codes() == ["transcript_unknown_format"] * 2


def test_many_texts_need_name_no_speaker(home, shop):
    path = claude.write(home, shop, [ONE])
    append(path, *({"type": "line", "words": f"Sentence number {n}."} for n in range(12)))
    assert codes() == ["transcript_unknown_format"]


def test_it_is_seen_far_behind_the_last_dialogue(home, shop):
    filler = {"type": "progress", "data": "x" * 2**20}
    append(claude.write(home, shop, [ONE]), *[filler] * 9, *TALK)
    assert codes() == ["transcript_unknown_format"]


@pytest.mark.parametrize("write", [claude.write, gemini.write_log, gemini.write_json])
def test_new_bookkeeping_is_no_warning(home, shop, write):
    path = write(home, shop, [ONE])
    Indexed()
    grow(path, BOOKKEEPING)
    assert codes() == []


def test_familiar_records_that_are_no_dialogue_are_no_warning(home, shop):
    path = claude.write(home, shop, [ONE])
    known = path.read_text()
    aside = claude.write(
        home, shop, [Turn(f"Look at {n}.", f"I saw {n}.", n) for n in range(2, 20)]
    )
    subagent = [json.loads(line) | {"isSidechain": True} for line in aside.read_text().splitlines()]
    path.write_text(known)
    append(path, *subagent)
    assert (Indexed().said, codes()) == (["q1", "a1"], [])


def test_tables_that_grow_with_the_dialogue_or_hold_none_are_no_warning(home, shop):
    for turns in ([ONE], [ONE, TWO._replace(answer=None)], [ONE, TWO, THREE]):
        grow(path := opencode.write_second(home, shop, turns), TALK, "notes", "session_id, content")
        assert codes() == []
    grow(path, TALK * 50, "event", "aggregate_id, data")
    grow(path, TALK * 50, "todo", "session_id, content")
    assert codes() == []


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_no_real_file_raises_it_at_any_length(bare_world, agent):
    for sample in sorted((SAMPLES / agent).glob("**/*-*-*.jsonl")):
        path, lines = bare_world.root / sample.name, sample.read_bytes().splitlines(keepends=True)
        for length in range(len(lines) + 1):
            path.write_bytes(b"".join(lines[:length]))
            readings = source_of(agent).read(Store(str(path)), "", 4e9)
            assert not [one for each in readings for one in each.problems if "grows" in one.message]


def test_a_turn_of_many_calls_that_was_taken_back_is_no_warning(home, shop):
    busy = TWO._replace(did=tuple(Run(f"cat {n}", f"line {n}") for n in range(20)))
    append(
        codex.write("legacy", home, shop, [ONE, busy]),
        codex.event("thread_rolled_back", num_turns=1),
    )
    assert (Indexed().said, codes()) == (["q1", "a1"], [])
