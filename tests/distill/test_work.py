"""What the model sees of the work, and what code takes from it."""

import re

import pytest

from metadocs.base.work import FailedCommand, MadeCommit, Work
from metadocs.distill.basis import basis_of
from metadocs.distill.dialogue import Turn
from metadocs.distill.work_blocks import work_blocks
from metadocs.entries.basis import Basis
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_FIELDS,
    BUG_PROMPT,
    BUG_TITLE,
    fact,
    made_up_words,
    operation,
)

ERROR = "KeyError: 'settlement_date'"
FAILING = ("pytest -q | tail", f"E   {ERROR}\nFAILED tests/test_rows.py::test_settled")
QUOTE = "compared local dates with UTC ones"


def fix_the_bug(world, branch="main", edits=("export/rows.py",)):
    commands = [FAILING, ("pytest -q | tail", "3 passed")]
    commit = ("1a2b3c4", "Compare in UTC")
    return world.session().work(BUG_PROMPT, BUG_ANSWER, branch, edits, commands, commit)


def test_the_model_sees_the_work_and_code_sets_what_the_entry_rests_on(world):
    fix_the_bug(world)
    fields = BUG_FIELDS | {"symptom": f"`{ERROR}`"}
    world.model.replies(operation("ADD bug", QUOTE, ERROR, **fields))
    assert world.run()["added"] == 1

    block = re.search(r"(?s)=== WORK 2 \w{8} ===\n(.*?)\n===", world.model.prompts[0])[1]
    for told in ("branch: main", "export/rows.py", ERROR, "(then passed)", "Compare in UTC"):
        assert told in block
    assert re.search(r"=== TIME 09:00 \w{8} ===\n=== TURN 1 user", world.model.prompts[0])
    [entry] = world.json("list")
    basis = [entry[key] for key in ("files", "branch", "commits", "hand_edited")]
    assert basis == [["export/rows.py"], "main", ["1a2b3c4"], False]
    assert [receipt["quote"] for receipt in entry["receipts"]] == [QUOTE]


def test_tool_output_is_never_the_only_receipt_nor_a_rules(world):
    fix_the_bug(world)
    rule = {"title": "Settle first", "type": "rule", "scope": "project", "text": "Settle first."}
    world.model.replies(
        operation("ADD bug", ERROR, **BUG_FIELDS), operation("ADD note", ERROR, QUOTE, **rule)
    )
    assert world.run()["held"] == 2
    assert [held["reason"].partition(": ")[2] for held in world.json("review")] == [
        "no quote comes from the new dialogue",
        "a rule needs a quote of the person's own words",
    ]


def test_a_rule_and_a_personal_entry_rest_on_no_work(world):
    fix_the_bug(world)
    world.model.replies(
        operation("ADD note", BUG_PROMPT, title="Look", type="rule", scope="project", text="Look."),
        operation("ADD user", BUG_PROMPT, title="Exports", where="In the shared drive."),
    )
    world.run()
    assert [(one["files"], one["branch"]) for one in world.json("list")] == [([], None)] * 2


@pytest.mark.parametrize(("branch", "path"), [("fix-password", "a.py"), ("main", "auth/token")])
def test_a_name_that_ends_in_a_label_is_no_secret(world, branch, path):
    fix_the_bug(world, branch, [path])
    world.model.replies(BUG)
    assert world.run()["held"] == 0
    [entry] = world.json("list")
    assert (entry["branch"], entry["files"]) == (branch, [path])


@pytest.mark.parametrize(
    ("fix", "held"),
    [
        ("Call `to_utc()` in `dates/zones.py`.", 0),
        ("Call `to_local()`.", 1),
        # A checkout has every word of some command.
        ("Run `wipe everything`.", 1),
    ],
)
def test_a_name_that_the_checkout_has_is_supported(world, fix, held):
    world.configure(tidy__in_run=False)
    shop = world.checkout()
    (shop / "dates").mkdir()
    (shop / "dates/zones.py").write_text("def to_utc(): 'wipe everything'")
    world.git("add", ".", at=shop)
    world.git("commit", "-qm", "Add", at=shop)
    world.session().exchange(BUG_PROMPT, BUG_ANSWER)
    world.model.replies(operation("ADD bug", QUOTE, **BUG_FIELDS | {"fix": fix}))
    assert world.run()["held"] == held


def fill_with_closer_entries(world, words):
    for seed in range(14):
        world.cli("remember", f"{made_up_words(seed, 2)} {words}", "--project", "shop")


def test_an_old_open_note_and_an_entry_on_the_same_file_are_shown(world):
    world.session(day="2026-01-05").work("Refunds hang", "No idea why.", "main", ["pay/refund.py"])
    world.session(day="2026-01-06").exchange("Labels smudge", "Still unsolved.")
    still_open = fact("open", "Still unsolved").replace("type: fact", "type: open")
    world.model.replies(fact("file", "No idea why"), still_open)
    world.run()
    fill_with_closer_entries(world, "the printer queue is drained nightly")
    world.session().work("Is the printer queue drained nightly?", "Yes.", "main", ["pay/refund.py"])
    world.model.replies()
    world.run()
    prompt = world.model.prompts[-1]
    assert made_up_words("title open", 3) in prompt
    assert made_up_words("title file", 3) in prompt
    assert "(as of 2026-01-06)" in prompt


def test_the_second_half_of_a_story_sees_what_was_made_of_the_first(world):
    world.configure(batch_chars=2_000)
    fill_with_closer_entries(world, "the printer queue is drained nightly")
    session = world.session().exchange(BUG_PROMPT, f"{BUG_ANSWER} {made_up_words(1, 200)}")
    session.exchange("No, the printer queue is drained nightly", made_up_words(2, 200))
    world.model.follow({"when": "TO BE CONTINUED", "reply": BUG})
    assert world.run()["calls"] == 2
    first, second = world.model.prompts
    assert ("TO BE CONTINUED" in first, "TO BE CONTINUED" in second) == (True, False)
    assert f"title: {BUG_TITLE}" in second


@pytest.mark.parametrize("is_built_first", [True, False])
def test_a_story_rests_on_work_that_fell_in_another_call(world, is_built_first):
    world.configure(batch_chars=2_000)
    made, filler = world.session(), made_up_words(2, 250)
    steps = [
        lambda: made.work("Build it", "Built.", "utc", ["dates/zones.py"]),
        lambda: made.exchange("Go on", filler).exchange("And on", filler),
        lambda: made.exchange(BUG_PROMPT, f"{BUG_ANSWER} {made_up_words(3, 200)}"),
    ]
    for step in steps if is_built_first else reversed(steps):
        step()
    world.model.follow({"when": QUOTE, "reply": BUG, "times": 1})
    world.run()
    assert "dates/zones.py" not in next(one for one in world.model.prompts if QUOTE in one)
    [entry] = world.json("list")
    assert (entry["branch"], entry["files"]) == ("utc", ["dates/zones.py"])


def session(*work):
    """An exchange for each."""
    turns = []
    for done in work:
        turns.append(Turn(len(turns) + 1, True, "user", "", "", "claude", "s"))
        turns.append(Turn(len(turns) + 1, True, "assistant", "", "", "claude", "s", 0, done))
    return turns


A, B = Work("one", ("a.py",)), Work("one", ("lib/b.py",))
COMMIT, ELSEWHERE = Work("one", (), (MadeCommit("c1", "Do it"),)), Work("two", ("c.py",))
ONLY_FAILED = Work("one", failures=(FailedCommand("make", ("no rule",)),))


@pytest.mark.parametrize(
    ("work", "quoted", "text", "expected"),
    [
        pytest.param([A, B], [1], "", Basis(("a.py",), "one"), id="asked for"),
        pytest.param([A, B], [2, 4], "in b.py", Basis(("lib/b.py", "a.py"), "one"), id="span"),
        pytest.param([A, None, COMMIT], [2], "", Basis(("a.py",), "one", ("c1",)), id="committed"),
        pytest.param([A, None, B], [4], "", Basis(("lib/b.py",), "one"), id="agreed, then built"),
        pytest.param([A, None], [3], "", Basis(("a.py",), "one"), id="confirmed afterwards"),
        pytest.param([A, ELSEWHERE], [2, 4], "", Basis(("c.py",), "two"), id="the last branch"),
        pytest.param([None, ONLY_FAILED], [2], "", Basis(), id="no edits"),
        pytest.param([A, *[None] * 6], [14], "", Basis(), id="long after"),
        pytest.param([A, *[None] * 6], [14], "a.py", Basis(("a.py",), "one"), id="but named"),
    ],
)
def test_the_work_behind_the_quotes(work, quoted, text, expected):
    turns = session(*work)
    assert basis_of([turns[number - 1] for number in quoted], turns, text) == expected


@pytest.mark.parametrize("room", [0, 300, 1_000, 3_600])
def test_blocks_fit_their_room_and_errors_go_last(room):
    files = tuple(f"src/deep/down/file{number}.py" for number in range(20))
    turns = session(*[Work("one", files, COMMIT.commits)] * 30, ONLY_FAILED)
    blocks = work_blocks([turns], room)
    assert sum(len(f"=== WORK 62 7f3a9c21 ===\n{text}\n") for text in blocks.values()) <= room
    assert ("no rule" in blocks.get(62, "")) == (room > 0)
