"""review, approve, reject, and the caps."""

import pytest

from tests.support import stories
from tests.support.stories import BUG, BUG_PROMPT, BUG_TITLE, RETIRE, UPDATE, learn, operation
from tests.support.terminal import Terminal


def held(world):
    return [item["id"] for item in world.json("review")]


def test_with_review_all_nothing_is_live_until_it_is_approved(world):
    world.configure(review="all")
    for change, fix in ((BUG, "Convert both"), (UPDATE, "Drop the")):
        head = world.git("rev-parse", "HEAD")
        assert (learn(world, change)["held"], world.git("rev-parse", "HEAD")) == (1, head)
        world.cli("approve", held(world)[0][-6:])
        [entry] = world.json("list")
        assert (fix in entry["body"], entry["hand_edited"], bool(entry["project_id"])) == (
            True,
            False,
            True,
        )
    learn(world, RETIRE)
    world.cli("approve", entry["id"])
    assert (world.titles(), held(world)) == ([], [])
    assert [one["reason"] for one in world.json("log", entry["id"])][1:] == [
        "approved in review"
    ] * 2


@pytest.mark.parametrize("change", [stories.fact(1, BUG_PROMPT), UPDATE, RETIRE], ids=range(3))
def test_a_rejection_is_remembered_even_once_review_is_off(world, change):
    learn(world, BUG)
    before = world.json("list")
    world.configure(review="all")
    learn(world, change)
    world.cli("reject", *held(world))
    world.configure(review="flagged")
    assert (learn(world, change)["dropped"], held(world), world.json("list")) == (1, [], before)


def test_approve_refuses_when_the_entry_has_changed_but_not_for_a_new_receipt(world):
    learn(world, BUG)
    world.configure(review="all")
    learn(world, UPDATE, RETIRE)
    update, retire = held(world)
    learn(world, BUG, day="2026-11-05")
    world.cli("approve", update)
    assert len(world.json("list")[0]["receipts"]) == 3
    assert "has changed since" in world.cli("approve", retire, code=1).stderr
    assert (world.titles(), held(world)) == ([BUG_TITLE], [retire])


def test_an_approved_update_leaves_a_hand_edited_entry_protected(world):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    file.write_text(file.read_text().replace("no rows", "no rows, says ops"))
    learn(world, UPDATE)
    world.cli("approve", *held(world))
    assert "says ops" in file.read_text()
    assert learn(world, RETIRE)["held"] == 1


def test_model_may_retire(world):
    learn(world, BUG)
    world.cli("config", "model_may_retire", "false")
    assert (learn(world, RETIRE)["held"], learn(world, UPDATE)["updated"]) == (1, 1)


def test_in_a_terminal_review_takes_one_key_at_a_time(world):
    learn(world, BUG)
    world.configure(review="all")
    learn(world, UPDATE, *(stories.fact(seed, BUG_PROMPT) for seed in range(3)))
    waiting = held(world)
    with Terminal(world, "review") as terminal:
        for key in "arsq":
            terminal.press("[q]uit", key)
        terminal.finish()
    assert "-**Fix:** Convert both" in terminal.screen
    assert "+**Fix:** Drop the filter." in terminal.screen
    assert held(world) == waiting[2:]
    assert "Drop the filter" in world.json("list")[0]["body"]


def test_at_a_projects_cap_new_entries_are_held_and_the_person_is_told_what_to_prune(world):
    world.configure(limits__project_entries=2)
    expired = stories.fact(9, BUG_PROMPT).replace("type: fact", "type: open")
    learn(world, expired, BUG, day="2020-01-01")
    result = learn(world, UPDATE, stories.fact(1, BUG_PROMPT), stories.fact(2, BUG_PROMPT))
    assert (result["updated"], result["added"], result["held"]) == (1, 1, 1)
    # An old open note is still shown to the model, which alone can close it.
    assert stories.made_up_words("title 9", 3) in world.model.prompts[-1]
    [problem] = world.json("status")["problems"]
    assert problem == result["problems"][0]
    assert "shop is at its cap of 2 entries" in problem["message"]
    assert "is at its cap" in world.cli("remember", "Mine", "--project", "shop").stderr
    world.cli(*problem["remedy"].split("`")[1].split()[1:])
    assert world.problems() == {}
    world.cli("approve", *held(world))
    assert stories.made_up_words("title 2", 3) in world.titles()


def test_the_caps_on_an_entry_and_on_each_personal_file(world):
    world.configure(limits__entry_chars=200, limits__personal_chars=200)
    notes = [stories.fact(seed, BUG_PROMPT).replace("project", "user") for seed in range(3)]
    result = learn(world, BUG, notes[0], notes[1], notes[2] + "topic: tools\n")
    assert (result["added"], result["held"]) == (2, 2)
    assert [item["reason"].split("`")[1] for item in world.json("review")] == [
        *("limits.entry_chars", "limits.personal_chars")
    ]


def test_a_rejected_update_keeps_out_only_the_same_change(world):
    def update(port, verb="sends"):
        fix = f"The exporter {verb} its weekly rows to the reporting gateway on port {port}."
        return operation(f"UPDATE HANDLE({BUG_TITLE})", BUG_PROMPT, fix=fix)

    learn(world, BUG)
    learn(world, update(8080))
    world.configure(review="all")
    learn(world, update(9090))
    world.cli("reject", *held(world))
    assert learn(world, update(9090, "posts"))["dropped"] == 1
    assert learn(world, update(7070), update(8080, "streams"))["held"] == 2


def test_rejecting_a_flawed_item_leaves_the_sound_story_to_the_person(world):
    flawed = BUG.replace('"compared local dates with UTC ones"', '"never said at all"')
    learn(world, flawed)
    world.cli("reject", *held(world))
    assert learn(world, flawed)["dropped"] == 1
    assert learn(world, BUG)["held"] == 1
    world.cli("reject", *held(world))
    assert learn(world, BUG)["dropped"] == 1


def test_approve_names_the_twin_that_it_merged_into(world):
    world.configure(review="all")
    learn(world, BUG)
    world.configure(review="flagged")
    learn(world, BUG, day="2026-11-05")
    [entry] = world.json("list")
    assert f"merged into {entry['id'][-8:]}" in world.cli("approve", *held(world)).stdout


def test_a_held_change_is_set_aside_while_its_entry_is_forgotten(world):
    learn(world, BUG)
    world.configure(review="all")
    learn(world, UPDATE)
    [update], [entry] = held(world), world.json("list")
    world.cli("forget", entry["id"], "--reason", "noise")
    assert (held(world), world.json("digest")["waiting"]) == ([], [])
    world.cli("restore", entry["id"])
    world.cli("approve", update)
