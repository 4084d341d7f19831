"""The traps of Copilot Chat's sessions in VS Code."""

import json
import shutil
import sys

import pytest

from tests.sources.test_agents import FORK, ONE, THREE, TWO, append
from tests.support.agents import Edit, copilot_chat, write_lines
from tests.support.agents.copilot_chat import request_of, tool, write_requests
from tests.support.indexing import Indexed

QUESTIONS = {
    "kind": "questionCarousel",
    "questions": [
        {"id": "1", "title": "Prices", "message": "Which type?"},
        {"id": "2", "title": "Tests"},
        {"id": "3", "title": "Skipped"},
    ],
}
GIVEN = {"1": {"freeformValue": "cents"}, "2": {"selectedValues": ["unit", "page"]}}
ASKED = "Asked: Which type?\nAnswer: cents\n\nAsked: Tests\nAnswer: unit, page"


def responding(turn, *parts, **more):
    return request_of(turn) | {"response": [*parts, {"value": turn.answer}]} | more


def test_answers_and_the_review_of_a_plan_are_the_persons(home, shop):
    def review(**verdict):
        return {"kind": "planReview", "content": "Use cents.", "data": verdict}

    reviews = [review(rejected=False, feedback="Add a test."), review(action="Go", rejected=False)]
    write_requests(home, shop, [responding(ONE, QUESTIONS | {"data": GIVEN}, *reviews)])
    assert Indexed().said == ["q1", ASKED, "Add a test.", "Accepted plan:\n\nUse cents.", "a1"]


def test_answers_that_only_the_model_was_told(home, shop):
    told = {
        "Prices": {"selected": [], "freeText": "cents"},
        "Tests": {"selected": ["unit", "page"]},
    }
    results = {"call": {"content": [{"value": json.dumps({"answers": told})}]}}
    result = {"metadata": {"toolCallResults": results}}
    write_requests(home, shop, [responding(ONE, QUESTIONS, result=result)])
    assert Indexed().said == ["q1", ASKED, "a1"]


@pytest.mark.parametrize(
    ("of_part", "of_request"),
    [({"autoReply": True}, {}), ({}, {"modeInfo": {"permissionLevel": "autopilot"}})],
)
def test_answers_that_it_gave_itself_are_not(home, shop, of_part, of_request):
    part = QUESTIONS | {"data": GIVEN} | of_part
    write_requests(home, shop, [responding(ONE, part, **of_request)])
    assert Indexed().said == ["q1", "a1"]


@pytest.mark.parametrize(
    "mark",
    [
        {"isSystemInitiated": True},
        {"confirmation": "Continue"},
        {"origin": {"kind": "delegation"}},
        {"message": {"text": "Start implementation"}},
    ],
)
def test_a_request_that_nobody_typed_keeps_only_its_answer(home, shop, mark):
    write_requests(home, shop, [request_of(ONE), request_of(TWO) | mark])
    assert Indexed().said == ["q1", "a1", "a2"]


def test_an_answer_is_put_together_from_its_parts(home, shop):
    [_, *edit] = copilot_chat.parts_of(Edit("cart.py"), shop)
    file = {"kind": "inlineReference", "inlineReference": {"path": f"{shop}/cart.py"}}
    symbol = {"kind": "inlineReference", "inlineReference": {"name": "total"}}
    parts = [{"value": "In "}, file, {"value": " I mended "}, symbol, {"value": ":\n"}, *edit]
    parts += [{"value": "\nRun:\n```sh\nmake\n```"}, tool("manage_todo_list")]
    stopped = {"modelState": {"value": 2}}
    write_requests(home, shop, [request_of(ONE) | {"response": parts}, request_of(TWO) | stopped])
    answer = "In `cart.py` I mended `total`:\n\nRun:\n```sh\nmake\n```"
    assert Indexed().said == ["q1", answer, "q2"]


def test_requests_that_are_taken_back_are_withdrawn(home, shop):
    path = copilot_chat.write_log(home, shop, [ONE, TWO])
    Indexed()
    append(path, {"kind": 2, "k": ["requests"], "v": [request_of(THREE)], "i": 1})
    assert Indexed().said == ["q1", "a1", "q3", "a3"]
    append(
        path, {"kind": 1, "k": ["requests", 1, "shouldBeRemovedOnSend"], "v": {"requestId": "3"}}
    )
    assert Indexed().said == ["q1", "a1"]
    append(path, {"kind": 3, "k": ["requests", 1, "shouldBeRemovedOnSend"]})
    assert Indexed().said == ["q1", "a1", "q3", "a3"]


def test_a_fork_with_new_ids_and_times_repeats_nothing(home, shop):
    copilot_chat.write_log(home, shop, [ONE, TWO])
    Indexed()
    copies = [
        request_of(turn)
        | {"requestId": turn.id("fork"), "timestamp": time}
        | {"modelState": {"value": 1, "completedAt": time}}
        for time, turn in enumerate([ONE, TWO], THREE.seconds * 1000 - 9)
    ]
    write_requests(home, shop, [*copies, request_of(THREE)], FORK)
    index = Indexed()
    assert (index.result.new_turns, len(index.dialogues[FORK])) == (2, 6)


def test_in_a_workspace_of_several_folders_the_edits_name_the_project(bare_world, home, shop):
    till = bare_world.checkout("till")
    file = till.parent / "all.code-workspace"
    file.write_text(f'{{"folders": [{{"path": "{shop}"}}, /* the other */ {{"path": "till"}},]}}')
    path = write_requests(home, shop, [request_of(ONE._replace(did=(Edit("a.py"),)), str(till))])
    write_lines(path.parents[1] / "workspace.json", [{"workspace": file.as_uri()}])
    assert [one.project for one in Indexed().sessions] == ["till"]


def test_a_folder_on_another_machine_is_not_taken_for_one_here(home, shop):
    path = copilot_chat.write_log(home, shop, [ONE])
    remote = {"folder": f"vscode-remote://ssh-remote%2Bbox{shop}"}
    write_lines(path.parents[1] / "workspace.json", [remote])
    assert [one.skipped for one in Indexed().sessions] == ["folder not found"]


@pytest.mark.parametrize(
    ("platform", "chats"),
    [
        ("darwin", "Library/Application Support/Code/User/workspaceStorage/1/chatSessions"),
        ("linux", ".config/Code - Insiders/User/globalStorage/emptyWindowChatSessions"),
        ("linux", ".vscode-server/data/User/workspaceStorage/1/chatSessions"),
    ],
)
def test_where_it_is_found(home, shop, monkeypatch, platform, chats):
    shutil.move(copilot_chat.write_log(home, shop, [ONE]).parent, home / "chats")
    shutil.copytree(home / "chats", home / chats)
    monkeypatch.setattr(sys, "platform", platform)
    assert Indexed().said == ["q1", "a1"]
