"""The traps of each agent's format, beyond what all readers share."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from metadocs.sources.foreign_db import ForeignDb, UnknownSchema
from tests.support.agents import (
    SESSION,
    Turn,
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    goose,
    insert,
    opencode,
    session_recall,
    write_lines,
)
from tests.support.indexing import Indexed
from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SAMPLES = Path(__file__).parents[1] / "samples"
ONE, TWO, THREE = (Turn(f"q{minute}", f"a{minute}", minute) for minute in (1, 2, 3))
FORK = "0199aaaa-bbbb-7ccc-8ddd-eeeeffff0002"


def append(path, *records):
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def change(path, sql, *parameters):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(sql, parameters)


def test_the_scripted_sessions_of_every_agent_are_read_exactly(bare_world):
    moved = bare_world.root / "moved"
    shutil.copytree(SAMPLES / "claude", moved / "claude/projects")
    shutil.copytree(SAMPLES / "codex", moved / "codex")
    shutil.copytree(SAMPLES / "gemini", moved / ".gemini")
    with closing(sqlite3.connect(moved / "any name")) as db:
        db.executescript((SAMPLES / "opencode/opencode.db.sql").read_text())
    bare_world.env |= {
        "CLAUDE_CONFIG_DIR": str(moved / "claude"),
        "CODEX_HOME": str(moved / "codex"),
        "GEMINI_CLI_HOME": str(moved),
        "OPENCODE_DB": str(moved / "any name"),
    }
    bare_world.configure(projects="all")
    expected = json.loads((SAMPLES / "expected.json").read_text())
    assert bare_world.cli("index").stderr == ""
    skipped = {one["id"]: one["skipped"] is not None for one in bare_world.json("sessions")}
    # Gemini CLI does not record whether a person was there.
    headless = {
        one["session_id"]: one["mode"] == "headless" and one["agent"] != "gemini"
        for one in expected
    }
    assert skipped == headless

    bare_world.cli("config", "sessions.include_headless", "true")
    bare_world.cli("index")
    for session in expected:
        read = bare_world.json("sessions", session["session_id"])
        assert (read["agent"], read["folder"]) == (session["agent"], session["cwd"])
        for got, wanted in zip(read["dialogue"], session["messages"], strict=True):
            if "log line" in wanted["text"]:
                got["text"], wanted["text"] = got["text"].split(), wanted["text"].split()
            assert got == wanted


def test_agents_share_a_project_and_a_call_and_doctor_counts_them(world, shop):
    codex.write("paginated", world.home, shop, [Turn(BUG_PROMPT, BUG_ANSWER, 1)])
    gemini.write_log(world.home, shop, [TWO])
    drifted = copilot.write(world.home, shop, [THREE], drifted=True)
    world.model.replies(BUG)
    assert world.run()["calls"] == 1
    assert world.json("list")[0]["receipts"][0]["agent"] == "codex"
    report = world.json("doctor", code=1)
    details = {check["name"]: check["detail"] for check in report["checks"]}
    assert (details["source codex"], details["source goose"]) == (
        "1 session (1 file)",
        "0 sessions (0 files)",
    )
    assert "1 with a problem" in details["source copilot"]
    assert str(drifted) in report["problems"][0]["message"]
    assert str(drifted) in world.problems()["transcript_unknown_format"]


@pytest.mark.parametrize("mode", ["legacy", "model items"])
def test_a_codex_fork_that_copies_its_parent_with_new_times(home, shop, mode):
    codex.write(mode, home, shop, [ONE, TWO])
    copied = [
        record | {"timestamp": THREE.iso} for record in codex.records_of([ONE, TWO, THREE], mode)
    ]
    metas = [codex.meta(shop, FORK, forked_from_id=SESSION), codex.meta(shop)]
    write_lines(codex.rollout(home, FORK, hour=11), [*metas, *copied])
    index = Indexed()
    assert (index.result.new_turns, len(index.dialogues[FORK])) == (6, 6)


def test_a_codex_rollback_withdraws_turns(home, shop):
    path = codex.write("legacy", home, shop, [ONE, TWO])
    Indexed()
    append(path, codex.event("thread_rolled_back", num_turns=1), *codex.records_of([THREE]))
    assert Indexed().said == ["q1", "a1", "q3", "a3"]


def test_a_codex_thread_that_is_reverted_goes_on_in_a_second_file(home, shop):
    def numbered(records, start=0):
        return [{"ordinal": place, **one} for place, one in enumerate(records, start)]

    kept = [codex.meta(shop), *codex.records_of([ONE], "paginated")]
    first = write_lines(
        codex.rollout(home), numbered([*kept, *codex.records_of([TWO], "paginated")])
    )
    Indexed()
    base = codex.meta(shop, history_base={"thread_id": SESSION, "end_ordinal_exclusive": len(kept)})
    second = numbered([base, *codex.records_of([THREE], "paginated")], len(kept))
    write_lines(codex.rollout(home, f"{SESSION}_{FORK}", hour=11), second)
    assert Indexed().said == ["q1", "a1", "q3", "a3"]
    os.utime(first)
    assert Indexed().said == ["q1", "a1", "q3", "a3"]


def test_a_codex_file_that_is_archived_and_compressed(home, shop):
    codex.write("legacy", home, shop, [ONE])
    Indexed()
    plain = codex.write("legacy", home, shop, [ONE, TWO])
    archived = home / f".codex/archived_sessions/{plain.name}.zst"
    archived.parent.mkdir()
    packed = zstd.compress(plain.read_bytes())
    archived.write_bytes(packed[:-20])
    assert (Indexed().result.new_turns, Indexed().problems) == (2, [])
    plain.unlink()
    assert "zstd data is damaged" in Indexed().problems[0].message
    archived.write_bytes(packed)
    index = Indexed()
    assert (index.result.new_turns, index.said, index.problems) == (0, ["q1", "a1", "q2", "a2"], [])


def test_codex_prompts_from_an_editor_after_an_abort_and_mid_turn(home, shop):
    def turn(number, *prompts):
        return [
            codex.event("task_started", turn_id=f"t{number}"),
            *(codex.said("legacy", "user", one) for one in prompts),
        ]

    wrapped = "# Context from my IDE\nopen tabs\n\n## My request for Codex:\nfix it"
    records = [*turn(1, wrapped), codex.event("turn_aborted"), *turn(2, wrapped, "and test it")]
    write_lines(
        codex.rollout(home),
        [codex.meta(shop), *records, codex.event("task_complete", last_agent_message="Done.")],
    )
    assert Indexed().said == ["fix it", "and test it", "Done."]


def test_codex_subagents_are_left_out_and_a_recorded_remote_names_a_lost_folder(bare_world, home):
    shop = bare_world.checkout("shop", remote="git@example.com:acme/shop.git")
    os.utime(claude.write(home, str(shop), [ONE]), (1, 1))
    lost = codex.meta("/gone/worktree", git={"repository_url": "https://example.com/acme/shop"})
    write_lines(codex.rollout(home), [lost, *codex.records_of([TWO])])
    subagent = codex.meta(str(shop), FORK, source={"subagent": {"depth": 1}})
    write_lines(codex.rollout(home, FORK), [subagent, *codex.records_of([THREE])])
    assert [(one.agent, one.project) for one in Indexed().sessions] == [
        ("claude", "shop"),
        ("codex", "shop"),
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "writers",
    [
        (cursor.write_ide, cursor.write_transcript),
        (cursor.write_text, cursor.write_transcript),
        (gemini.write_json, gemini.write_log),
        (goose.write_file, goose.write_database),
    ],
    ids=["cursor", "cursor text", "gemini", "goose"],
)
def test_a_conversation_in_two_stores_counts_once_and_either_may_go_on(home, shop, writers, order):
    first, second = writers[::order]
    first(home, shop, [ONE])
    Indexed()
    second(home, shop, [ONE._replace(answer="a1, worded otherwise"), TWO])
    Indexed()
    first(home, shop, [ONE, TWO, THREE])
    assert Indexed().said[2:] == ["q2", "a2", "q3", "a3"]


def test_a_cursor_header_that_comes_before_its_bubble_waits(home, shop):
    path = cursor.write_ide(home, shop, [ONE, TWO])
    change(path, "DELETE FROM cursorDiskKV WHERE key LIKE '%' || ?", TWO.id(3))
    assert Indexed().said == ["q1", "a1"]
    cursor.write_ide(home, shop, [ONE, TWO])
    assert Indexed().said == ["q1", "a1", "q2", "a2"]


def test_a_cursor_folder_name_that_fits_two_folders_is_not_guessed(bare_world, home):
    folders = [str(bare_world.checkout(name)) for name in ("a-b", "a/b")]
    cursor.write_transcript(home, folders[0], [ONE])
    [session] = Indexed().sessions
    assert (session.skipped, session.date) == ("folder not found", "2026-05-28")


def test_gemini_compression_keeps_dialogue_and_a_rewind_withdraws_it(home, shop):
    path = gemini.write_log(home, shop, [ONE, TWO])
    summary = [
        {"id": "s1", "type": "user", "content": "<state_snapshot>so far</state_snapshot>"},
        {"id": "s2", "type": "gemini", "content": "Got it."},
        {"id": "s3", "type": "user", "content": "q2"},
        {"id": "s4", "type": "gemini", "content": "a2"},
    ]
    expanded = {
        "id": "m",
        "type": "user",
        "content": "see FILE TEXT",
        "displayContent": "see @file",
    }
    append(path, {"$set": {"messages": summary}}, expanded, *gemini.messages_of([THREE]))
    assert Indexed().said == ["q1", "a1", "q2", "a2", "see @file", "q3", "a3"]
    append(path, {"$rewindTo": THREE.id(0)})
    assert Indexed().said == ["q1", "a1", "q2", "a2", "see @file"]


def test_opencode_undo_child_sessions_and_unattended_runs(home, shop):
    path = opencode.write(home, shop, [ONE, TWO])
    change(path, "UPDATE session SET parent_id = 'other'")
    assert Indexed().sessions == []
    change(path, "UPDATE session SET parent_id = NULL")
    Indexed()
    change(path, "UPDATE session SET revert = ?", json.dumps({"messageID": TWO.id(0)}))
    assert Indexed().said == ["q1", "a1"]
    change(path, "UPDATE session SET revert = NULL")
    assert Indexed().said == ["q1", "a1", "q2", "a2"]


def test_a_database_in_use_is_read_through_its_log_without_its_unfinished_writes(home, shop):
    path = goose.write_database(home, shop, [ONE])
    with closing(sqlite3.connect(path)) as owner:
        owner.execute("SELECT * FROM messages").fetchall()
        Indexed()
        main_file = path.read_bytes()
        for turn in (TWO, THREE):
            owner.commit()
            for message in goose.messages_of([turn], drifted=False):
                insert(owner, "messages", SESSION, *message)
        assert Indexed().said == ["q1", "a1", "q2", "a2"]
        assert path.read_bytes() == main_file


def test_only_the_named_tables_of_a_database_can_be_read(home, shop):
    path = cursor.write_ide(home, shop, [ONE])
    with closing(ForeignDb(str(path), ["cursorDiskKV"])) as db:
        assert db.rows("SELECT key FROM cursorDiskKV")
        with pytest.raises(UnknownSchema, match="prohibited"):
            db.rows("SELECT value FROM ItemTable")
        with pytest.raises(OSError, match="readonly"):
            db.rows("DELETE FROM cursorDiskKV")


def test_goose_rows_that_come_back_under_new_ids_are_not_new(home, shop):
    goose.write_database(home, shop, [ONE])
    Indexed()
    path = goose.write_database(home, shop, [ONE, TWO])
    change(path, "UPDATE messages SET message_id = 'new' || rowid")
    assert Indexed().said == ["q1", "a1", "q2", "a2"]


@pytest.mark.parametrize(
    ("kind", "skipped"), [("scheduled", ["headless (unattended)"]), ("sub_agent", [])]
)
def test_goose_sessions_with_no_person(home, shop, kind, skipped):
    change(goose.write_database(home, shop, [ONE]), "UPDATE sessions SET session_type = ?", kind)
    assert [session.skipped for session in Indexed().sessions] == skipped


def test_copilot_injected_prompts_and_split_replies(home, shop):
    def event(name, kind, **data):
        return {"id": name, "type": f"{kind}.message", "data": data}

    append(
        copilot.write(home, shop, [ONE]),
        event("a", "user", content="q2"),
        event("b", "user", content="a skill", source="skill-deploy"),
        event("c", "user", content="go on", isAutopilotContinuation=True),
        event("d", "assistant", content="First.", chunkIndex=0, chunkCount=2),
        event("e", "assistant", content="Second.", chunkIndex=1, chunkCount=2),
    )
    assert Indexed().said[2:] == ["q2", "First.\n\nSecond."]


def test_session_recall_gives_way_to_a_sessions_own_transcript(home, shop):
    session_recall.write(home, shop, [ONE, TWO])
    claude.write(home, shop, [ONE]).touch()
    assert Indexed().said == ["q1", "a1"]


def test_a_transcript_that_turns_up_after_its_copy_repeats_nothing(home, shop):
    session_recall.write(home, shop, [ONE])
    Indexed()
    claude.write(home, shop, [ONE, TWO])
    index = Indexed()
    assert (index.said, index.sessions[0].agent) == (["q1", "a1", "q2", "a2"], "claude")


def test_the_documented_inbox_example_is_read(bare_world):
    page = (SAMPLES.parents[1] / "docs/reference/agents.md").read_text()
    example = page.partition("```json\n")[2].partition("```")[0]
    file = bare_world.state / "inbox/notes.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text(example + '{"role": "robot", "text": "hi"}\n')
    index = Indexed()
    assert (len(index.said), index.sessions[0].agent) == (2, "aider")
    assert f"{file}: line 3 is not a message" in index.problems[0].message


def test_gemini_compression_in_the_middle_of_a_turn(home, shop):
    path = gemini.write_log(home, shop, [ONE._replace(answer=None)])
    kept = [("user", "<state_snapshot>so far"), ("gemini", "Got it."), ("user", "q1")]
    listed = [{"id": f"s{n}", "type": kind, "content": text} for n, (kind, text) in enumerate(kept)]
    append(path, {"$set": {"messages": listed}}, {"id": "a", "type": "gemini", "content": "a1"})
    assert Indexed().said == ["q1", "a1"]
    append(path, {"$rewindTo": "s2"})
    assert Indexed().said == []


def test_a_copys_narration_does_not_hide_the_real_answer(home, shop):
    session_recall.write(home, shop, [ONE._replace(answer="Let me look.")])
    Indexed()
    claude.write(home, shop, [ONE])
    assert "a1" in Indexed().said


def test_a_codex_rollback_counts_a_prompt_that_is_only_a_picture(home, shop):
    path = codex.write("legacy", home, shop, [ONE, TWO._replace(prompt="")])
    append(path, codex.event("thread_rolled_back", num_turns=1))
    assert Indexed().said == ["q1", "a1"]


def test_a_codex_fork_with_no_turn_ids_keeps_its_own_answer(home, shop):
    codex.write("model items", home, shop, [ONE, TWO])
    own = codex.records_of([ONE, TWO._replace(answer="another")], "model items")
    write_lines(
        codex.rollout(home, FORK, 11), [codex.meta(shop, FORK, forked_from_id=SESSION), *own]
    )
    assert Indexed().dialogues[FORK][-1] == "another"


def test_codex_events_that_are_renamed_after_a_resume_are_reported(home, shop):
    later = [codex.event("task_started", turn_id="t2"), codex.said("model items", "user", "q2")]
    append(
        codex.write("legacy", home, shop, [ONE]),
        *later,
        codex.event("task_complete", last_agent_message="a2"),
    )
    index = Indexed()
    assert (index.said, index.problems[0].code) == (["q1", "a1"], "transcript_unknown_format")


def test_a_second_store_can_name_the_folder_that_the_first_could_not(home, shop):
    cursor.write_transcript(home, "/no/such/folder", [ONE])
    Indexed()
    cursor.write_ide(home, shop, [ONE])
    assert [(one.project, one.skipped) for one in Indexed().sessions] == [("shop", None)]


def test_an_inbox_file_that_reuses_its_name_and_ids_loses_nothing(bare_world):
    for text in ("first drop", "second drop"):
        write_lines(
            bare_world.state / "inbox/drop.jsonl", [{"id": 1, "role": "user", "text": text}]
        )
        said = Indexed().said
    assert said == ["first drop", "second drop"]
