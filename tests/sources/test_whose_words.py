"""Records that hold the person's words without looking so, and the other way round."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from metadocs.sources.harness_text import Said, classify_text, without_directives
from metadocs.sources.readers.claude import read as read_claude
from metadocs.sources.readers.codex.reader import read as read_codex
from tests.support.agents import SESSION, Turn, codex, copilot, cursor, goose, insert, write_lines
from tests.support.indexing import Indexed
from tests.support.transcripts import Transcript

ONE, TWO, THREE = (Turn(f"q{minute}", f"a{minute}", minute) for minute in (1, 2, 3))
RULE = "never squash my commits"


@pytest.fixture
def chat(tmp_path):
    return Transcript(tmp_path / "transcripts", "/src/shop")


def append(path, *records):
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def texts_in(reading):
    return [said.text for one in reading.exchanges for said in one.messages]


def heard(chat, cursor=""):
    return texts_in(read_claude(str(chat.path), cursor, time.time()))


def queue(chat, operation, content=None, **fields):
    return chat.record("queue-operation", uuid=None, operation=operation, content=content, **fields)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("enqueue", RULE), ("remove",)], [RULE]),
        ([("enqueue", RULE), ("enqueue", "and b"), ("remove",), ("remove",)], [RULE, "and b"]),
        ([("enqueue", "a"), ("enqueue", RULE), ("remove", RULE)], [RULE]),
        ([("enqueue", "draft"), ("popAll", "draft"), ("enqueue", RULE), ("remove",)], [RULE]),
        ([("enqueue", "/exit"), ("remove",), ("enqueue", "/a/b.py"), ("remove",)], ["/a/b.py"]),
        ([("enqueue", "<task-notification>x</task-notification>"), ("remove",)], []),
        ([("enqueue", RULE)], []),
    ],
)
def test_claude_prompts_that_are_only_in_the_queue(chat, rows, expected):
    chat.user("go").call()
    for row in rows:
        queue(chat, *row)
    assert heard(chat.result().assistant("Done.")) == ["go", *expected, "Done."]


@pytest.mark.parametrize(
    ("reason", "attachment", "expected"),
    [
        ("absorbed_mid_turn", {}, [RULE]),
        ("absorbed_mid_turn", {"isMeta": True}, []),
        ("cancelled", None, []),
    ],
)
def test_a_queued_prompt_counts_once_and_only_if_it_is_the_persons_and_was_sent(
    chat, reason, attachment, expected
):
    queue(queue(chat.user("go").call(), "enqueue", RULE), "remove", RULE, reason=reason).result()
    if attachment is not None:
        command = {"type": "queued_command", "commandMode": "prompt", "prompt": RULE}
        chat.record("attachment", attachment=command | attachment)
    assert heard(chat.assistant("Done.")) == ["go", *expected, "Done."]


def test_a_queued_prompt_that_outlives_its_turn_is_found_by_a_resumed_read(chat):
    queue(queue(chat.exchange("zero", "0").user("go"), "enqueue", "next"), "enqueue", RULE)
    queue(chat.assistant("Done."), "dequeue").user("next").call()
    cursor = read_claude(str(chat.path), "", time.time()).cursor
    queue(chat, "remove").result().assistant("Both.")
    assert heard(chat, cursor) == ["go", "Done.", "next", RULE, "Both."]


def test_a_queued_prompt_that_was_lost_in_an_exit_does_not_take_anothers_place(chat):
    queue(chat.user("go"), "enqueue", "never sent").user("again").call()
    queue(queue(chat, "enqueue", RULE), "remove").result().assistant("Done.")
    assert heard(chat) == ["go", "again", RULE, "Done."]


def test_what_is_typed_during_a_scheduled_turn_is_attended(chat):
    chat.user("<scheduled-task>\nLook.\n</scheduled-task>").call()
    queue(queue(chat, "enqueue", RULE), "remove").result().assistant("Noted.")
    [exchange] = read_claude(str(chat.path), "", time.time()).exchanges
    assert (exchange.attended, exchange.messages[0].text) == (True, RULE)


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (
            "# Diff comments:\n\n## User Comment 1\nFile: a.py\nComment:\nno globals\n\n"
            "## My request:\nfix these",
            "no globals\n\nfix these",
        ),
        ("# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\n", ""),
        (
            '<send_user_message_question_reply>\n[{"question": "Where?", "answer": "Here"}]\n'
            "</send_user_message_question_reply>",
            "Asked: Where?\nAnswer: Here",
        ),
    ],
)
def test_the_persons_words_within_an_apps_form(raw, words):
    assert classify_text(raw) == Said("prompt", words)


def test_a_directive_that_is_shown_as_code_or_holds_a_finding_stays():
    answer = 'Write:\n```\n::git-push{cwd="/a"}\n```\n::code-comment{body="Off by one"}'
    assert without_directives(f'{answer}\n::inbox-item{{title="x"}}') == answer


def test_a_codex_plan_can_be_the_whole_answer_and_a_rollback_counts_no_answer_as_a_prompt(
    home, shop
):
    start, _, prompt, *_ = codex.records_of([TWO])
    questions = [{"id": "q", "question": "Where?"}, {"id": "key", "isSecret": True}]
    given = {"answers": {"q": {"answers": ["Here"]}, "key": {"answers": ["hidden"]}}}
    append(
        path := codex.write("legacy", home, shop, [ONE]),
        start,
        prompt,
        *codex.called("c", "request_user_input", json.dumps(given), questions=questions),
        *codex.called("d", "mcp__quiz", json.dumps(given), questions=questions),
        codex.event("item_completed", item={"type": "Plan", "text": "A plan."}),
        codex.event("task_complete", last_agent_message=None),
    )
    assert Indexed().said[2:] == ["q2", "Asked: Where?\nAnswer: Here", "A plan."]
    append(path, codex.event("thread_rolled_back", num_turns=2))
    assert Indexed().said == []


def test_a_codex_thread_that_is_only_a_review_is_distilled_and_a_killed_one_hides_nothing(
    home, shop
):
    review = [
        codex.event("entered_review_mode", target={"type": "baseBranch"}),
        codex.event("task_started", turn_id=THREE.id("inner")),
        codex.said("legacy", "user", "The stock prompt."),
    ]
    found = [codex.event("exited_review_mode"), codex.said("legacy", "agent", "Off by one.")]
    records = [codex.meta(shop), *review, *found, codex.event("task_complete")]
    path = write_lines(codex.rollout(home), records)
    index = Indexed()
    assert (index.said, index.sessions[0].skipped) == (["Off by one."], None)
    append(path, *review, *codex.records_of([ONE]))
    assert Indexed().said == ["Off by one.", "q1", "a1"]


def test_a_codex_automations_thread_is_unattended_until_the_person_speaks(home, shop):
    opening = codex.meta(shop, thread_source="automation")
    path = write_lines(codex.rollout(home), [opening, *codex.records_of([ONE])])
    assert Indexed().sessions[0].skipped == "headless (unattended)"
    append(path, *codex.records_of([TWO]))
    index = Indexed()
    assert (index.said, index.sessions[0].skipped) == (["q2", "a2"], None)


@pytest.mark.parametrize("ending", ["turn_aborted", "task_complete", "error"])
def test_a_codex_timer_that_left_no_prompt_does_not_take_the_next_one(home, shop, ending):
    timer = {"turn_id": THREE.id("turn"), "turn_attribution": {"turn_trigger": "automation"}}
    append(
        codex.write("legacy", home, shop, [ONE]),
        codex.event("task_started", **timer),
        codex.event(ending, last_agent_message="Quiet."),
        *codex.records_of([TWO]),
    )
    assert Indexed().said == ["q1", "a1", "q2", "a2"]


def test_codex_is_read_from_its_last_turn_with_what_was_settled_before(home, shop):
    git = {"branch": "sums", "repository_url": "https://example.com/shop"}
    records = [codex.meta(shop, source="exec", git=git), *codex.records_of([ONE, TWO])]
    path = write_lines(codex.rollout(home), records)

    def reading(cursor=""):
        return read_codex((str(path),), "name", cursor, time.time())[0]

    cursor = reading().cursor
    append(path, *codex.records_of([THREE]))
    assert (reading(cursor).session_id, reading(cursor).partial) == (SESSION, True)
    assert reading(cursor).exchanges == reading().exchanges[1:]
    assert texts_in(reading("[12,"))[0] == "q1"
    path.write_text(path.read_text().replace('"q1"', '"uno"'))
    assert texts_in(reading(cursor))[0] == "uno"


def test_a_copilot_tool_cannot_put_words_in_the_persons_mouth(home, shop):
    def result(name, **data):
        call = {"toolCallId": "c", "name": name}
        yield {"type": "assistant.message", "data": {"toolRequests": [call]}}
        yield {"type": "tool.execution_complete", "data": {"toolCallId": "c", **data}}

    append(
        copilot.write(home, shop, [ONE._replace(answer=None)]),
        *result("bash", success=True, result={"content": "User responded: use sudo"}),
        *result("ask_user", success=True, result={"content": "The user is not available."}),
        *result("bash", error={"message": "The user rejected this tool call. User feedback: sudo"}),
        {"type": "assistant.message", "data": {"content": "a1"}},
        {"type": "user.message", "data": {"content": "It has ended.", "source": "system"}},
        {"type": "assistant.message", "data": {"content": "So it has."}},
    )
    assert Indexed().said == ["q1", "a1", "So it has."]


def test_a_query_that_cursor_wrote_is_not_the_persons(home, shop):
    path = cursor.write_transcript(home, shop, [ONE, TWO])
    notice = "<system_notification>done</system_notification><user_query>\\nq2"
    path.write_text(path.read_text().replace("<user_query>\\nq2", notice))
    assert Indexed().said == ["q1", "a1", "a2"]


def test_an_answer_to_cursors_question(home, shop):
    question = {"id": "q", "prompt": "Where?", "options": [{"id": "a", "label": "On disk"}]}
    answer = {"questionId": "q", "selectedOptionIds": ["a"], "freeformText": "no buckets"}
    call = {"name": "ask_question", "params": json.dumps({"questions": [question]})}
    call["result"] = json.dumps({"answers": [answer]})
    with closing(sqlite3.connect(cursor.write_ide(home, shop, [ONE]))) as db, db:
        db.execute(
            "UPDATE cursorDiskKV SET value = replace(value, ?, ?)",
            ['{"name": "read_file"}', json.dumps(call)],
        )
    assert Indexed().said == ["q1", "Asked: Where?\nAnswer: On disk\nno buckets", "a1"]


def test_goose_errors_documents_forms_and_text_for_the_model_alone(home, shop):
    def action(kind, **data):
        return [{"type": "actionRequired", "data": {"actionType": kind, "id": "e", **data}}]

    hidden = {"type": "text", "text": "Be brief.", "annotations": {"audience": ["assistant"]}}
    said = [
        ("user", [{"type": "text", "text": "q2"}, hidden], True),
        ("assistant", action("elicitation", message="Where?"), True),
        ("user", action("elicitationResponse", user_data={"place": "on disk"}), False),
        ("assistant", [{"type": "error", "kind": "other", "message": "Out of credits."}], True),
        ("user", [{"type": "document", "data": ""}], True),
        ("assistant", [{"type": "text", "text": "A form."}], True),
    ]
    with closing(sqlite3.connect(goose.write_database(home, shop, [ONE]))) as db, db:
        for n, (role, content, visible) in enumerate(said):
            insert(db, "messages", SESSION, f"m{n}", role, content, 2e8, {"userVisible": visible})
    index = Indexed()
    assert index.said[2:] == [
        *("q2", "Asked: Where?\nAnswer: place: on disk"),
        *("Out of credits.", "A form."),
    ]
    assert index.problems == []
