import os
import shutil
import sqlite3
import time
from datetime import timedelta

import pytest

from tests.support.stories import BUG, BUG_ANSWER, BUG_PROMPT


def test_two_turns_in_one_second_across_the_watermark_are_both_sent(world):
    chat = world.session()
    chat.tick = timedelta(0)
    chat.exchange("yes", "first answer")
    world.run()
    chat.exchange("yes", "second answer")
    chat.tick = timedelta(hours=-1)
    chat.exchange("the clock ran backwards")
    world.run()
    new = world.model.prompts[1].partition("=== TURN")[2]
    assert new.index("yes") < new.index("second answer") < new.index("backwards")
    assert "first answer" not in new


@pytest.mark.parametrize("parent_first", [True, False])
def test_a_fork_repeats_none_of_the_turns_that_it_copies(world, parent_first):
    parent = world.session()
    for number in range(5):
        parent.exchange(f"question {number}", f"answer {number}")
    if parent_first:
        world.run()
    fork = parent.fork().exchange("only in the fork")
    world.run()
    assert "".join(world.model.prompts).count("=== TURN") == 12
    assert len(world.dialogue(fork)) == 12


def test_a_copy_with_new_times_is_still_the_same_turn(world):
    fork = world.session().exchange("one").exchange("two").fork()
    fork.path.write_text(fork.path.read_text().replace("2026-11-03", "2026-11-09"))
    fork.exchange("three")
    world.run()
    assert world.model.prompts[0].count(" user 2026") == 3


def test_a_turn_in_progress_is_not_sent_until_it_ends(world):
    chat = world.session().user("please fix the export").call()
    assert world.run()["calls"] == 0
    chat.result().assistant("It is fixed.")
    world.run()
    assert world.dialogue(chat) == ["please fix the export", "It is fixed."]


def test_a_turn_that_never_ended_is_taken_in_the_end(world):
    chat = world.session().user("a prompt that the agent died on").call()
    world.cli("index")
    os.utime(chat.path, (time.time() - 86_400,) * 2)
    assert world.run()["calls"] == 1


def test_a_rewind_withdraws_indexed_turns_unless_a_fork_has_them(world):
    chat = world.session().exchange("start")
    start = chat.last
    chat.exchange("kept by the fork")
    fork = chat.fork()
    chat.exchange("abandoned")
    os.utime(chat.path, (1, 1))
    world.cli("index")
    chat.last = start
    chat.exchange("instead")
    world.run()
    assert world.dialogue(chat)[::2] == ["start", "instead"]
    assert world.dialogue(fork)[::2] == ["start", "kept by the fork"]
    assert "abandoned" not in world.model.prompts[0]
    assert "kept by the fork" in world.model.prompts[0]


def test_dialogue_outlives_a_transcript_that_is_moved_shrunk_or_deleted(world):
    chat = world.session().exchange("one")
    size = chat.path.stat().st_size
    chat.exchange("two")
    world.cli("index")
    os.truncate(chat.path, size)
    shutil.move(chat.path.parent, chat.path.parent.with_name("renamed"))
    assert world.json("index")["new_turns"] == 0
    shutil.rmtree(world.home / ".claude")
    world.run()
    assert world.model.prompts[0].count("=== TURN") == 4


def test_an_unchanged_file_is_not_read(world):
    world.session().exchange("one")
    assert [world.json("index")["files_read"] for _ in range(2)] == [1, 0]


def test_a_huge_headless_prompt_is_skipped_counted_and_not_stored(world):
    world.session(entrypoint="sdk-cli").exchange("summarise this. " * 200_000)
    assert world.run()["calls"] == 0
    assert world.json("status")["skipped_sessions"] == 1
    assert "headless" in world.json("sessions")[0]["skipped"]
    assert (world.state / "index.db").stat().st_size < 500_000


def test_a_transcript_of_our_own_call_is_never_distilled(world):
    world.configure(sessions__include_headless=True)
    world.session().exchange("one")
    world.run()
    world.session().exchange(world.model.calls[0]["prompt"], "=== DONE ===")
    assert world.run()["calls"] == 0


def test_injected_text_and_an_echo_of_the_memory_make_no_call(world):
    chat = world.session().user("<system-reminder>USER.md says: tabs</system-reminder>")
    chat.assistant("As USER.md says, you prefer tabs.")
    assert world.run()["calls"] == 0
    assert world.json("sessions")[0]["skipped"] == "no human text"


def test_a_half_written_line_is_named_and_read_once_complete(world):
    chat = world.session().exchange("one", "1").exchange("two", "2")
    whole = chat.path.read_bytes()
    chat.path.write_bytes(whole[:-30])
    assert f"{chat.path}: line 4 is half-written" in world.cli("index").stderr
    chat.raw(whole[-30:])
    world.cli("index")
    assert (world.dialogue(chat), world.problems()) == (["one", "1", "two", "2"], {})


def test_a_mended_line_takes_its_place_in_the_dialogue(world):
    chat = world.session().exchange("one", "1").exchange("two", "2").exchange("three", "3")
    whole = chat.path.read_bytes()
    chat.path.write_bytes(whole.replace(b'"2"', b'"2'))
    world.run()
    assert f"{chat.path}: line 4" in world.problems()["transcript_broken_line"]
    chat.path.write_bytes(whole)
    assert world.run()["calls"] == 1
    assert world.dialogue(chat) == ["one", "1", "two", "2", "three", "3"]


def test_a_50_mb_line_is_named_and_loses_nothing(world):
    chat = world.session().user("one").call().result("x" * 50_000_000).assistant("1")
    assert f"{chat.path}: line 3 is large" in world.cli("index").stderr
    assert world.dialogue(chat) == ["one", "1"]


def test_a_runaway_paste_is_parked_rather_than_cut_or_sent(world):
    chat = world.session().exchange("log line\n" * 250_000).exchange("a real question")
    world.cli("index")
    result = world.run(code=1)
    assert (result["calls"], result["parked"]) == (1, 1)
    assert [one["code"] for one in result["problems"]] == ["parked"]
    assert world.run()["parked"] == 0
    assert "characters" in world.problems()["parked"]
    assert len(world.dialogue(chat)[0]) > 2_000_000
    assert world.run("--dry-run", "--retry")["backlog"]["calls"] > 50


def test_an_unreadable_file_fails_the_run_but_not_the_other_sessions(world):
    world.model.replies(BUG)
    unreadable = world.session().exchange(BUG_PROMPT, BUG_ANSWER).path.with_name("x.jsonl")
    unreadable.symlink_to("nowhere")
    assert world.run(code=1)["added"] == 1
    assert str(unreadable) in world.problems()["transcript_unreadable"]
    unreadable.unlink()
    world.run()
    assert world.problems() == {}


def test_a_drifted_format_is_a_standing_warning_and_is_read_when_it_is_known(world):
    chat = world.session().exchange("one")
    known = chat.path.read_text()
    chat.path.write_text(
        known.replace('"type":"user"', '"type":"said"').replace(
            '"type":"assistant"', '"type":"replied"'
        )
    )
    for _ in range(2):
        assert world.run()["calls"] == 0
        assert str(chat.path) in world.problems()["transcript_unknown_format"]
    chat.path.write_text(known)
    assert world.run()["calls"] == 1


@pytest.mark.parametrize("name", ["index.db", "review.db"])
@pytest.mark.parametrize("kept_bytes", [0, 4096])
def test_a_damaged_database_is_named_and_left_as_it_is(world, name, kept_bytes):
    world.session().exchange("one")
    world.run()
    file = world.state / name
    damaged = file.read_bytes()[:kept_bytes] + b"garbage!" * 20_000
    file.write_bytes(damaged)
    for command in ("run", "status", "doctor"):
        result = world.cli(command, code=1)
        assert f"{file} is damaged" in result.stdout + result.stderr
    assert file.read_bytes() == damaged


def test_an_index_from_a_newer_release_is_refused(world):
    world.cli("index")
    with sqlite3.connect(world.state / "index.db") as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    assert "Upgrade metadocs" in world.cli("run", code=1).stderr


def test_removing_a_pattern_undoes_its_redactions(world):
    world.configure(secrets__patterns=["[0-9]"])
    chat = world.session().exchange("port 5432")
    world.cli("index")
    assert "5432" not in world.dialogue(chat)[0]
    world.configure(secrets__patterns=[])
    world.run()
    assert "\nport 5432\n" in world.model.prompts[0]


def test_a_pattern_that_runs_away_fails_the_run_and_does_not_hang_it(world):
    world.configure(secrets__patterns=[r"(\w+\s?)+$"])
    world.session().exchange("a perfectly ordinary sentence that goes on for some length!")
    assert "takes too long" in world.cli("run", code=1).stderr
