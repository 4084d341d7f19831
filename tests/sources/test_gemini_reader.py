"""Gemini CLI's files are read on from their last turn."""

import json

import pytest

from metadocs.sources import Store, source_of
from tests.sources.test_agents import ONE, THREE, TWO, append
from tests.support.agents import Run, Turn, gemini
from tests.support.indexing import Indexed

YES, YES_AGAIN = Turn("yes", "Done.", 4), Turn("yes", "Done.", 5)


def read(path, cursor=""):
    return next(iter(source_of("gemini").read(Store(str(path)), cursor, 4e9)))


def texts(reading):
    return [message.text for exchange in reading.exchanges for message in exchange.messages]


def message(name, kind, *parts, turn=THREE, **more):
    content = [{"text": one} if isinstance(one, str) else one for one in parts]
    return {"id": turn.id(name), "timestamp": turn.iso, "type": kind, "content": content} | more


def calling(name, tool, output, turn=THREE, **arguments):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"name": tool, "args": arguments, "status": "success", "result": result}
    return message(name, "gemini", turn=turn, toolCalls=[call], model="m")


def test_only_the_last_turn_is_read_again_even_after_a_resume_or_a_compression(home, shop):
    path = gemini.write_log(home, shop, [ONE, TWO])
    cursor = read(path).cursor
    resumed = [{"$set": {"sessionId": "same"}}, {"$patch": {"removeIds": [ONE.id(0)]}}]
    summary = [message("s", "user", "<state_snapshot>"), message("c", "user", "q1"), resumed[1]]
    append(path, *resumed, *summary, *gemini.messages_of([THREE]))
    reading = read(path, cursor)
    assert (texts(reading), reading.session_id) == (["q2", "a2", "q3", "a3"], read(path).session_id)
    assert texts(read(path, reading.cursor)) == ["q3", "a3"]


@pytest.mark.parametrize("older_file", [False, True])
def test_the_same_words_again_are_a_new_turn(home, shop, older_file):
    if older_file:
        gemini.write_json(home, shop, [YES])
    path = gemini.write_log(home, shop, [YES, ONE._replace(minute=6)])
    Indexed()
    append(path, *gemini.messages_of([YES_AGAIN._replace(minute=7)]))
    assert Indexed().said == ["yes", "Done.", "q1", "a1", "yes", "Done."]


def test_the_branch_is_carried_past_the_cursor(home, shop):
    switch = Run("git switch -c sums", "Switched to a new branch 'sums'")
    path = gemini.write_log(home, shop, [ONE._replace(did=(switch,)), TWO])
    cursor = read(path).cursor
    append(path, *gemini.messages_of([THREE]))
    assert read(path, cursor).exchanges[-1].work.branch == "sums"


def test_what_reaches_behind_the_cursor_is_read_from_the_start(home, shop):
    path = gemini.write_log(home, shop, [ONE, TWO])
    Indexed()
    append(path, calling(1, "write_file", "ok", turn=ONE, file_path="late.py"))
    assert (Indexed().said, Indexed().work[0].files) == (["q1", "a1", "q2", "a2"], ("late.py",))
    append(path, {"$rewindTo": ONE.id(0)}, *gemini.messages_of([THREE]))
    assert Indexed().said == ["q3", "a3"]


def test_a_plan_that_was_drafted_before_the_cursor_and_then_edited(home, shop):
    wrote = "Wrote /home/dev/.gemini/tmp/shop/1/plans/p.md"
    path = gemini.write_log(home, shop, [ONE._replace(answer=None)])
    append(path, calling("w", "write_file", wrote, ONE, file_path="p.md", content="Use floats."))
    append(path, *gemini.messages_of([TWO._replace(answer=None)]))
    Indexed()
    append(
        path,
        calling("e", "replace", wrote, file_path="p.md", old_string="floats", new_string="cents"),
        calling("y", "exit_plan_mode", "Plan approved. Switching to YOLO", plan_filename="p.md"),
        calling("x", "exit_plan_mode", "Plan approved. Switching on", plan_filename="p.md"),
        message("a", "gemini", "Done."),
    )
    index = Indexed()
    assert (index.said, index.work) == (["q1", "q2", "Accepted plan:\n\nUse cents.", "Done."], [])


def test_a_hint_is_the_persons_and_the_programs_own_messages_are_not(home, shop):
    hint = "User steering update:\n<user_input>\nskip the docs\n</user_input>\nInternal instruction"
    append(
        gemini.write_log(home, shop, [ONE._replace(answer=None)]),
        message("h", "user", hint, {"functionResponse": {}}),
        message("l", "user", "System: Potential loop detected. Details: x"),
        message("c", "gemini", "[The previous response was interrupted before it completed.]"),
        message("e", "user", "Here is the user's editor context as a JSON object. {}"),
        message("k", "user", "<hook_context>notes</hook_context>"),
        *gemini.messages_of([TWO]),
    )
    assert Indexed().said == ["q1", "skip the docs", "q2", "a2"]


def test_a_saved_chat_that_is_put_back_in_its_own_session_is_not_new(home, shop):
    path = gemini.write_log(home, shop, [ONE, TWO])
    Indexed()
    copies = [message("u", "user", "q1"), message("g", "gemini", "a1")]
    append(path, *copies, {"$patch": {"removeIds": [ONE.id(0)]}})
    assert Indexed().said == ["q1", "a1", "q2", "a2"]


@pytest.mark.parametrize("cursor", ["{}", "[1]", json.dumps([{}, "", {}]), "nonsense"])
def test_a_cursor_that_makes_no_sense_means_from_the_start(home, shop, cursor):
    assert texts(read(gemini.write_log(home, shop, [ONE]), cursor)) == ["q1", "a1"]


def test_a_compression_in_the_middle_of_the_last_turn_keeps_its_answer(home, shop):
    path = gemini.write_log(home, shop, [ONE, TWO._replace(answer=None)])
    Indexed()
    append(
        path,
        message("c", "user", "<session_context>"),
        message("s", "user", "<state_snapshot>"),
        message("k", "gemini", "Got it."),
        {"$patch": {"removeIds": [ONE.id(0)]}},
        message("a", "gemini", "a2", model="m"),
    )
    assert Indexed().said == ["q1", "a1", "q2", "a2"]
