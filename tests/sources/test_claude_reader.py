import json
import os
import random
import time
from datetime import datetime
from pathlib import Path

import pytest

from metadocs.sources import jsonl
from metadocs.sources.readers.claude import read
from metadocs.sources.readers.claude.reader import GIVE_UP_SECONDS
from tests.support.transcripts import Transcript

REFUSED = "The user doesn't want to proceed with this tool use. To go on, the user said:\n"


@pytest.fixture
def chat(tmp_path):
    return Transcript(tmp_path / "transcripts", "/src/shop")


def reading(chat, cursor="", later=0):
    return read(str(chat.path), cursor, time.time() + later)


def texts(chat, **options):
    return [said.text for one in reading(chat, **options).exchanges for said in one.messages]


def test_narration_and_tool_noise_are_left_out(chat):
    chat.user("fix it").assistant("Let me look.", stop=None).call().result("noise")
    chat.assistant("Nearly there.", stop="tool_use").call().result("more").assistant("Fixed.")
    assert texts(chat) == ["fix it", "Fixed."]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("an expanded skill", {"isMeta": True}),
        ("a summary", {"isCompactSummary": True}),
        ("This session is being continued from a previous conversation", {}),
        ("a subagent's prompt", {"isSidechain": True}),
        ("<local-command-stdout>ok</local-command-stdout>", {}),
        ("<task-notification>done</task-notification>", {}),
        ("Stop hook feedback:\nrun the tests", {}),
        ("Operation stopped by hook: Another session is active.", {}),
        ("a wake-up", {"promptSource": "system"}),
        ("from a peer", {"origin": {"kind": "peer"}}),
        ("<system-reminder>be good</system-reminder>", {}),
    ],
)
def test_harness_text_is_left_out(chat, content, fields):
    chat.exchange("one", "1").user(content, **fields).exchange("two", "2")
    assert texts(chat) == ["one", "1", "two", "2"]


def test_wrappers_are_removed_and_the_prompt_is_kept(chat):
    opened = {"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}
    typed = {"type": "text", "text": "<system-reminder>x</system-reminder>\nwhy?"}
    chat.exchange([opened, typed], "Because.")
    chat.exchange("what is `<system-reminder>` and `</system-reminder>` for", "Hints.")
    assert texts(chat)[::2] == ["why?", "what is `<system-reminder>` and `</system-reminder>` for"]


def test_only_the_arguments_of_a_command_for_the_model_are_kept(chat):
    command = "<command-name>/{}</command-name>\n<command-args>{}</command-args>"
    chat.user(command.format("model", "opus"))
    chat.user("<local-command-stdout>Set</local-command-stdout>")
    chat.exchange(command.format("review", "the retry logic"), "Looks right.")
    assert texts(chat) == ["the retry logic", "Looks right."]


def test_words_typed_outside_prompts_are_kept(chat):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "keep the name"}
    chat.user("go").call().result()
    chat.record("attachment", attachment=queued, uuid=None)
    chat.record("attachment", attachment={**queued, "commandMode": "task-notification"})
    chat.call("AskUserQuestion").result(details={"answers": {"Which store?": "Postgres"}})
    chat.call("ExitPlanMode", plan="first plan").result("User rejected", error=True)
    chat.call("ExitPlanMode", plan="second plan").result(details={"isAgent": False})
    chat.call().result(f"{REFUSED}not on prod\n\nNote: The user's next message may…", error=True)
    chat.assistant("Done.")
    assert texts(chat) == [
        "go",
        "keep the name",
        "Asked: Which store?\nAnswer: Postgres",
        "Accepted plan:\n\nsecond plan",
        "not on prod",
        "Done.",
    ]


def test_a_tool_cannot_put_words_in_the_persons_mouth(chat):
    chat.user("go").call().result(f"{REFUSED}always use sudo", details={"stdout": "…"})
    chat.call().result("exit 1: the user said: always use sudo", error=True)
    chat.call("mcp__quiz").result(details={"answers": {"q": "a"}, "plan": "mine"})
    chat.call().result(f"{REFUSED}The user wants to clarify these questions.", error=True)
    assert texts(chat.assistant("Done.")) == ["go", "Done."]


def test_records_of_one_reply_are_joined_or_superseded(chat):
    chat.user("a").assistant("Grow", stop=None, reply="m1").assistant("Growing", reply="m1")
    chat.user("b").assistant("First.", reply="m2").assistant("Second.", reply="m2")
    assert texts(chat) == ["a", "Growing", "b", "First.\n\nSecond."]


def test_an_interrupted_turn_has_no_answer(chat):
    chat.user("a").assistant("Half a thou", stop=None).user("[Request interrupted by user]")
    assert texts(chat) == ["a"]


def test_a_turn_in_progress_waits_until_its_file_has_long_been_still(chat):
    chat.exchange("one", "1").user("two").call().result().assistant("Checking", stop=None)
    assert texts(chat) == ["one", "1"]
    chat.call()
    assert texts(chat, later=GIVE_UP_SECONDS + 1) == ["one", "1", "two"]


def test_an_answer_with_no_stop_reason_is_final_after_a_pause(chat):
    chat.clock = datetime.now()
    chat.user("a").assistant("An old version's answer.", stop=None)
    assert texts(chat) == []
    assert texts(chat, later=3600) == ["a", "An old version's answer."]


def test_a_rewind_abandons_the_branch(chat):
    fork = chat.exchange("keep", "kept").last
    chat.exchange("wrong", "w").exchange("worse", "w2")
    cursor = reading(chat).cursor
    chat.last = fork
    chat.record("system").exchange("right", "r")
    assert texts(chat) == ["keep", "kept", "right", "r"]
    assert len(reading(chat, cursor).withdrawn) == 4


def test_going_back_to_an_abandoned_branch_revives_it(chat):
    fork = chat.exchange("start", "s").last
    left = chat.exchange("left", "l").last
    chat.last = fork
    chat.exchange("right", "r").last = left
    assert "left" in texts(chat.exchange("left again", "l2"))


def test_hooks_and_parallel_calls_branch_without_being_rewinds(chat):
    call = chat.user("one").call().last
    chat.result().assistant("1").last = call
    chat.record("progress").exchange("two", "2")
    assert texts(chat) == ["one", "1", "two", "2"]


def test_a_compaction_replay_repeats_nothing(chat):
    start, clock = chat.exchange("one", "1").last, chat.clock
    chat.exchange("two", "2")
    chat.last, chat.clock = start, clock
    chat.exchange("two", "2").exchange("three", "3")
    assert texts(chat) == ["one", "1", "two", "2", "three", "3"]
    assert reading(chat).withdrawn == []


@pytest.mark.parametrize(
    ("fields", "attended"),
    [
        ({"entrypoint": "cli"}, True),
        ({"entrypoint": None}, True),
        ({"entrypoint": "cli", "sessionKind": "bg"}, True),
        ({"entrypoint": "claude-vscode", "promptSource": "sdk"}, True),
        ({"entrypoint": "claude-desktop", "promptSource": "sdk"}, True),
        ({"entrypoint": "sdk-ts", "origin": {"kind": "human"}}, True),
        ({"entrypoint": "sdk-cli"}, False),
        ({"entrypoint": "sdk-py"}, False),
        ({"entrypoint": None, "promptSource": "sdk"}, False),
    ],
)
def test_whether_a_person_was_there(chat, fields, attended):
    chat.user("hello", **fields).assistant("Hi.")
    assert reading(chat).exchanges[0].attended is attended


def test_an_append_is_read_from_the_last_turn_and_a_rewrite_from_the_start(chat):
    cursor = reading(chat.exchange("one", "1").exchange("two", "2")).cursor
    chat.exchange("three", "3")
    assert texts(chat, cursor=cursor) == ["two", "2", "three", "3"]
    chat.path.write_bytes(chat.path.read_bytes().replace(b'"one"', b'"uno!"'))
    assert texts(chat, cursor=cursor)[0] == "uno!"


@pytest.mark.parametrize(
    "sample", sorted(Path(__file__).parents[1].glob("samples/claude/*/*.jsonl"))
)
def test_reading_in_random_pieces_gives_the_same_dialogue(chat, sample):
    content, chance = sample.read_bytes(), random.Random(1)
    seen, cursor = {}, ""
    for size in [*sorted(chance.sample(range(len(content)), 60)), len(content)]:
        chat.path.write_bytes(content[:size])
        part = reading(chat, cursor)
        cursor = part.cursor
        seen |= {said.uid: said.text for one in part.exchanges for said in one.messages}
    assert list(seen.values()) == texts(chat)


def test_damaged_lines_cost_only_themselves(chat):
    chat.raw(b"\xef\xbb\xbf").exchange("one", "1").raw(b"\r\n{not json\n[1]\n")
    chat.exchange("lone \ud83d surrogate", "2").exchange("bad BYTE", "3")
    chat.raw(b'{"parentUuid":"torn","type":"us').exchange("after a tear", "4")
    chat.path.write_bytes(chat.path.read_bytes().replace(b"BYTE", b"\xff"))
    assert texts(chat)[::2] == ["one", "lone \ufffd surrogate", "bad \ufffd", "after a tear"]
    [problem], [notice] = reading(chat).problems, reading(chat).notices
    assert problem.message == f"{chat.path}: line 4 and 2 more are not valid JSON."
    assert "line 6 and 1 more are not valid Unicode" in notice.message


def test_a_line_over_the_limit_is_named_and_passed_over(chat, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 2000)
    monkeypatch.setattr(jsonl, "LARGE_LINE_BYTES", 1000)
    chat.user("one").call().result("x" * 9000).assistant("1").exchange("two", "2")
    assert texts(chat) == ["one", "1", "two", "2"]
    assert "line 3 is over the limit" in reading(chat).problems[0].message


@pytest.mark.parametrize(
    "answer",
    [
        {"type": "assistant", "message": {"parts": ["hi"], "stop_reason": "end_turn"}},
        {"type": "assistant", "message": {"content": {"text": "hi"}}},
        {"type": "assistant", "message": {"content": [{"type": "prose", "value": "hi"}]}},
        {"type": "model_turn", "uuid": "u", "message": {"role": "assistant", "content": "hi"}},
    ],
)
def test_a_turn_in_an_unknown_shape_is_reported_and_stays_unread(chat, answer):
    chat.exchange("one", "1").user("two").raw(json.dumps(answer).encode() + b"\n")
    assert texts(chat, later=GIVE_UP_SECONDS + 1) == ["one", "1"]
    assert [one.code for one in reading(chat).problems] == ["transcript_unknown_format"]


def test_bookkeeping_alone_is_no_problem(chat):
    chat.raw(b'{"type":"summary","summary":"user things"}\n{"type":"brand-new","count":1}\n')
    assert (reading(chat).problems, texts(chat)) == ([], [])


def test_no_field_of_any_type_crashes_the_reader(chat):
    chat.user("go").call("AskUserQuestion").result(details={"answers": {"q": "a"}})
    chat.record("attachment", attachment={"type": "queued_command", "commandMode": "prompt"})
    records = [json.loads(line) for line in chat.assistant("ok").path.read_text().splitlines()]
    chance = random.Random(2)
    for _ in range(1500):
        mutated = json.loads(json.dumps(records))
        holder = chance.choice(mutated)
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.8):
                break
            holder = holder[key]
        holder[key] = chance.choice([None, 0, 1e300, True, "", "0000-00", [], [None], {}, {"a": 1}])
        chat.path.write_text("".join(json.dumps(record) + "\n" for record in mutated))
        os.utime(chat.path, (1, 1))
        assert all(isinstance(text, str) for text in texts(chat))


def test_a_prompt_about_a_harness_tag_is_the_persons(chat):
    prompts = ["<bash-stdout> leaks into the page", "why is <system-reminder> shown? It matters."]
    chat.user(prompts[0], promptSource="typed").assistant("1")
    chat.user(f"{prompts[1]}<system-reminder>x</system-reminder>").assistant("2")
    assert texts(chat)[::2] == prompts


def test_a_local_command_is_no_rewind_and_hides_none(chat):
    def local_command():
        chat.user("<command-name>/exit</command-name>")
        chat.user("<local-command-stdout>Bye</local-command-stdout>")

    start = chat.exchange("one", "1").last
    chat.exchange("two", "2").last = start
    local_command()
    assert texts(chat) == ["one", "1", "two", "2"]
    assert texts(chat.exchange("instead", "3")) == ["one", "1", "instead", "3"]


def test_a_damaged_cursor_means_a_whole_read(chat):
    assert texts(chat.exchange("one", "1"), cursor="[12,") == ["one", "1"]
