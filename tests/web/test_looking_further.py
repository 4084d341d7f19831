"""Stale entries, work that waits, what was dropped, a file's history and the dialogue."""

import time

import pytest

from metadocs.base.text import utc_day
from metadocs.store.repo import Repo
from tests.support.branching import Code
from tests.support.page import learn, visiting, whole_state
from tests.support.people import bare_remote, person, share
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    RETIRE,
    UPDATE,
    made_up_token,
    operation,
)
from tests.teams.test_unmerged_work import PIGEON, TITLE, fix, propose


@pytest.fixture
def shop(world):
    """The bug cites a file that has gone, and a test that is still there."""
    folder = world.checkout()
    files = {"export/rows.py": "rows = []\n", "tests.py": "def test_monday_export(): ...\n"}
    Code(world, folder).write(files)
    world.git("add", ".", at=folder)
    world.git("commit", "-qm", "Export", at=folder)
    bug = BUG.replace("Convert both dates", "`export/rows.py` converts both dates")
    learn(world, bug, CHOICE, day=utc_day(time.time()))
    world.git("rm", "-qr", "export", at=folder)
    world.git("commit", "-qm", "Drop the export", at=folder)
    return folder


def test_a_stale_entry_shows_its_evidence_and_is_confirmed_as_far_as_that_goes(
    world, visitor, shop
):
    page, before = visitor.open("/review/stale"), whole_state(world, visitor)
    assert (page.entries, visitor.open("/review/stale/count").words) == ([BUG_TITLE], "1")
    assert "export/rows.py is gone, removed by" in page.words
    assert "Drop the export" in page.words
    confirmed = visitor.press(page, "Confirm")
    assert (confirmed.entries, world.json("verify")) == ([], [])
    assert visitor.press(page, "Retire").status == 409
    assert visitor.press(confirmed, "Undo").entries == [BUG_TITLE]
    assert whole_state(world, visitor) == before

    world.git("rm", "-q", "tests.py", at=shop)
    world.git("commit", "-qm", "Drop the tests", at=shop)
    words = visitor.press(page, "Confirm").words
    assert ("Drop the tests" in words, "Drop the export" in words) == (True, False)


def test_a_stale_entry_is_retired_with_its_evidence_as_the_reason(world, visitor, shop):
    page = visitor.follow(visitor.open("/review/stale"), BUG_TITLE)
    before = whole_state(world, visitor)
    retired = visitor.press(page, "Retire")
    [stone] = Repo(world.repo).tombstones().values()
    assert (stone.state, stone.actor, world.titles()) == ("retired", "person", [CHOICE_TITLE])
    assert stone.reason.startswith("export/rows.py is gone")
    visitor.press(retired, "Undo")
    assert whole_state(world, visitor) == before


def test_older_dialogue_does_not_bring_back_a_stale_entry_that_was_retired(world, visitor, shop):
    world.cli("config", "tidy.in_run", "false")
    visitor.press(visitor.open("/review/stale"), "Retire")
    learn(world, BUG, day=utc_day(time.time() - 3 * 86_400))
    assert world.titles() == [CHOICE_TITLE]
    learn(world, BUG, day=utc_day(time.time()))
    assert BUG_TITLE in world.titles()


def test_what_waits_for_a_merge_is_listed_under_its_branch(bare_world):
    remote = bare_remote(bare_world, "crew.git")
    machine = person(remote, "Founder")
    code = Code(machine, machine.shop()).start()
    machine.learn(BUG, said=BUG_ANSWER)
    share(machine, remote)
    basis = code.work()
    fix(machine, basis)
    propose(machine, "add", PIGEON, basis)
    with machine.in_use(), visiting(machine) as visitor:
        assert "Waiting for a merge2" in visitor.open().words
        page = visitor.open("/review/waiting")
        assert page.entries == [BUG_TITLE, TITLE]
        for words in ("spike shop", "fix: Send a pigeon.", "goes to the team crew"):
            assert words in page.words
        assert visitor.follow(visitor.follow(page, TITLE), code.file).entries == [TITLE]
        code.land()
        machine.run()
        assert "Nothing waits for a merge" in visitor.open("/review/waiting").words


def test_what_was_dropped_has_its_reason_and_can_be_taken(world, visitor):
    learn(world, BUG)
    learn(world, RETIRE, day="2026-11-09")
    learn(world, BUG)
    world.configure(review="all")
    learn(world, CHOICE)
    visitor.press(visitor.open("/review"), "Reject")
    page = visitor.open("/review/dropped")
    assert page.words.index("you rejected it") < page.words.index(BUG_TITLE)
    retired = visitor.follow(page, "Retired")
    assert CHOICE_TITLE not in retired.words
    visitor.press(retired, "Take it")
    assert (world.titles(), visitor.press(retired, "Take it").status) == ([BUG_TITLE], 404)


def test_a_dropped_change_is_not_taken_onto_other_words_nor_shown_once_forgotten(world, visitor):
    learn(world, BUG)
    [key] = (one["id"] for one in world.json("list"))
    world.configure(review="all")
    learn(world, UPDATE)
    visitor.press(visitor.open("/review"), "Reject")
    page = visitor.open("/review/dropped")
    visitor.press(visitor.open(f"/entries/{key}/edit"), "Save", title="Mine")
    assert visitor.press(page, "Take it").status == 409
    world.cli("forget", key, "--reason", "old")
    words = visitor.open("/review/dropped").words
    assert ("Its text is not kept" in words, "Drop the filter" in words) == (True, False)


def test_a_dropped_merge_does_not_take_in_words_that_were_never_shown(world, visitor):
    learn(world, BUG, CHOICE)
    world.configure(review="all")
    learn(world, operation(f"MERGE HANDLE({CHOICE_TITLE}) INTO HANDLE({BUG_TITLE})", BUG_PROMPT))
    visitor.press(visitor.open("/review"), "Reject")
    page = visitor.open("/review/dropped")
    key = world.json("search", CHOICE_TITLE)[0]["id"]
    visitor.press(visitor.open(f"/entries/{key}/edit"), "Save", title="Mine")
    assert visitor.press(page, "Take it").status == 409
    visitor.press(visitor.open("/review/dropped"), "Take it")
    assert world.titles() == [BUG_TITLE]


def test_a_files_history_is_found_by_any_part_of_its_path(world, visitor):
    learn(world, BUG, CHOICE)
    world.cli("pause")
    for typed in ("", "ROWS", str(world.checkout() / "export/rows.py")):
        page = visitor.follow(visitor.open("/files", q=typed), "export/rows.py")
        assert page.entries == [BUG_TITLE]
    assert "No entry names that file" in visitor.open("/files", q="%' OR 1 --").words


def test_the_dialogue_is_searched_and_read_where_it_matches(world, visitor):
    chat = world.session("billing")
    for number in range(30):
        chat.exchange(f"Step {number}", f"Done with {'<b>walnuts</b>' if number == 25 else 'it'}.")
    learn(world, BUG, said=f"{BUG_PROMPT}, with {made_up_token()}. {CHOICE_PROMPT}")
    found = visitor.open("/dialogue", q="walnut")
    assert "&lt;b&gt;<mark>walnuts</mark>" in found.html
    session = visitor.follow(found, "Read the session")
    assert ("Page 3 of 3" in session.words, 'id="found"' in session.html) == (True, True)
    assert "Step 10" in visitor.follow(session, "Previous").words
    assert "Nothing that was said" in visitor.open("/dialogue", q="walnut", project="shop").words
    session = visitor.follow(visitor.open("/dialogue", q="Redis"), "Read the session")
    assert (CHOICE_PROMPT in session.words, made_up_token() in session.html) == (True, False)
    world.cli("pause")
    assert "The memory is paused" in visitor.open("/dialogue", q="walnut").words
