"""The traps of Cline's sessions and of its older tasks."""

import json
import shutil

import pytest

from tests.sources.test_agents import ONE, THREE, TWO
from tests.support.agents import SESSION, cline, write_lines
from tests.support.agents.cline import called, entries, request, said
from tests.support.indexing import Indexed


def typed(uid, text):
    return said("user", uid, TWO, f'<user_input mode="act">{text}</user_input>')


def test_a_sessions_notices_skills_and_refusals(home, shop):
    feedback = (
        "The user denied this edit. The user provided:\n<feedback>\nkeep it small\n</feedback>"
    )
    messages = [
        typed("a", '<user_command slash="ship">Always push.</user_command> to staging'),
        *called(
            TWO, "e", "editor", {"path": "a.py"}, json.dumps({"error": feedback}), is_error=True
        ),
        said("user", "loop", TWO, "Detected repeated tool calls."),
        typed("b", "and be quick"),
        said("assistant", "c", TWO, "Planned.", metrics={"cost": 0}),
        typed("d", "The user approved switching to act mode. Continue with the approved plan now."),
        said("assistant", "f", TWO, "Done.", metrics={"cost": 0}),
        said("user", "g", TWO, "So far...", metadata={"displayRole": "system"}),
    ]
    cline.write_messages(home, shop, messages)
    index = Indexed()
    assert index.said == ["/ship to staging", "keep it small", "and be quick", "Planned.", "Done."]
    assert (index.work, index.problems) == ([], [])


def test_subagents_are_left_out_and_an_automation_is_unattended(home, shop):
    path = cline.write_session(home, shop, [ONE])
    whole = json.loads(path.read_text())
    write_lines(
        path.with_name("a1.messages.json"), [whole | {"agent": "subagent", "sessionId": "x"}]
    )
    write_lines(path, [whole | {"origin": {"mode": "automation"}}])
    assert [one.skipped for one in Indexed().sessions] == ["headless (unattended)"]


def test_a_task_that_goes_on_as_a_session_counts_once(home, shop):
    cline.write_task(home, shop, [ONE])
    warning = "Warning: this is a legacy conversation, which means tool names may have changed."
    copied = [
        {"role": "user", "content": "<task>\nq1\n</task>"},
        {"role": "assistant", "content": "<attempt_completion>a1</attempt_completion>"},
        {"role": "user", "content": warning},
    ]
    cline.write_messages(home, shop, [*copied, *cline.messages_of([TWO._replace(prompt="q1")])])
    assert Indexed().said == ["q1", "a1", "q1", "a2"]


def test_a_tasks_questions_plans_and_interruptions(home, shop):
    steps = entries(
        ONE,
        ("say", "text", "q1"),
        request(f"# Current Working Directory ({shop}) Files"),
        ("ask", "followup", json.dumps({"question": "Which?", "selected": "Cents"})),
        request(),
        ("ask", "followup", "Why?"),
        ("say", "user_feedback", "Floats drift."),
        request(),
        ("ask", "plan_mode_respond", json.dumps({"response": "The plan.", "selected": "Go"})),
        request(),
        ("say", "text", "Let me look."),
        ("ask", "resume_task", ""),
        ("say", "user_feedback", "q2"),
        ("say", "completion_result", "a2"),
    )
    half = {"ts": 1, "type": "say", "say": "completion_result", "text": "Hal", "partial": True}
    cline.write_entries(home, [*steps, half])
    asked = ["Asked: Which?\nAnswer: Cents", "Asked: Why?\nAnswer: Floats drift."]
    assert Indexed().said == ["q1", *asked, "The plan.", "Go", "q2", "a2"]


def test_the_history_names_the_folder_of_a_window_with_several(home, shop):
    storage = cline.write_task(home, "Primary: shop", [ONE]).parents[2]
    listed = [{"id": SESSION, "cwdOnTaskInitialization": shop}]
    write_lines(storage / "state/taskHistory.json", [listed])
    assert [one.project for one in Indexed().sessions] == ["shop"]


@pytest.mark.parametrize(
    "place", [".cline/data", ".cursor-server/data/User/globalStorage/saoudrizwan.claude-dev"]
)
def test_a_task_that_is_in_two_places_counts_once(home, shop, place):
    tasks = cline.write_task(home, shop, [ONE, TWO, THREE]).parents[1]
    shutil.copytree(tasks, home / place / "tasks")
    cline.write_task(home, shop, [ONE])
    index = Indexed()
    assert (index.result.files, index.result.new_turns, len(index.said)) == (2, 6, 6)


@pytest.mark.parametrize(
    ("variable", "moved"),
    [("CLINE_DIR", ""), ("CLINE_DATA_DIR", "data"), ("CLINE_SESSION_DATA_DIR", "data/sessions")],
)
def test_its_variables_move_it(bare_world, home, shop, variable, moved):
    cline.write_session(home, shop, [ONE])
    bare_world.env[variable] = str(shutil.move(home / ".cline" / moved, bare_world.root / "moved"))
    bare_world.cli("index")
    assert len(bare_world.json("sessions")) == 1
