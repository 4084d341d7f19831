"""Merging and moving entries."""

from tests.support.page import learn, listed_as_new, visiting, whole_state
from tests.support.people import bare_remote, objects_in, person, share
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    UPDATE,
    fact,
)


def entries(world):
    return {entry["title"]: entry for entry in world.json("list")}


def test_the_likest_entry_comes_first_and_a_merge_is_shown_before_it_is_made(world, visitor):
    learn(world, CHOICE, BUG, fact(1, BUG_PROMPT))
    world.cli("remember", "The weekend filter has UTC dates", "--project", "shop")
    note = entries(world)["The weekend filter has UTC dates"]
    choice = visitor.follow(visitor.open(f"/entries/{note['id']}"), "Merge")
    assert next(one["label"] for one in choice.links if "into=" in one["href"]) == BUG_TITLE
    assert BUG_TITLE not in visitor.open(f"/entries/{note['id']}/merge", q="COOKIES").words
    both, before = visitor.follow(choice, BUG_TITLE), whole_state(world, visitor)
    assert visitor.follow(both, "Swap").form("Merge")["fields"]["into"] == note["id"]
    merged = visitor.press(both, "Merge")
    assert world.json("show", note["id"])["title"] == BUG_TITLE
    assert f"It was merged into {BUG_TITLE}" in visitor.open(f"/entries/{note['id']}").words
    # The id now leads to the other entry, which an old tab must not forget.
    assert visitor.post(f"/entries/{note['id']}/forget", reason="old").status == 404
    visitor.press(merged, "Undo")
    assert whole_state(world, visitor) == before
    learn(world, UPDATE)
    assert visitor.press(both, "Merge").status == 409


def test_a_move_decides_nothing_and_is_undone_with_what_was_held_for_it(world, visitor):
    learn(world, BUG)
    learn(world, CHOICE, project="billing")
    world.configure(review="all")
    learn(world, UPDATE)
    found, before = entries(world), whole_state(world, visitor)
    page = visitor.open(f"/entries/{found[BUG_TITLE]['id']}")
    billing = found[CHOICE_TITLE]["project_id"]
    assert [given["value"] for tag, given in page.tags if tag == "option"] == [billing]
    moved = visitor.post(f"/entries/{found[BUG_TITLE]['id']}/move", project=billing)
    assert (entries(world)[BUG_TITLE]["project"], listed_as_new(visitor)) == ("billing", before[2])
    visitor.press(moved, "Undo")
    assert whole_state(world, visitor) == before


def test_it_asks_before_an_entry_enters_or_leaves_a_team(bare_world):
    remote = bare_remote(bare_world, "crew.git")
    machine = person(remote, "Founder")
    machine.learn(BUG, said=BUG_ANSWER)
    machine.session("diary").exchange(CHOICE_PROMPT)
    machine.model.replies(CHOICE)
    machine.run()
    share(machine, remote)
    with machine.in_use(), visiting(machine) as visitor:
        before = whole_state(machine, visitor)
        for title, project, warning in (
            (CHOICE_TITLE, "shop", "The whole team crew gets this entry"),
            (BUG_TITLE, "diary", "The whole team crew loses this entry"),
        ):
            asked = visitor.post(f"/entries/{machine.entry(title)['id']}/move", project=project)
            assert (warning in asked.words, whole_state(machine, visitor)) == (True, before)
            moved = visitor.press(asked, "Move it")
            assert machine.entry(title)["project"] == project
            visitor.press(moved, "Undo")
            assert whole_state(machine, visitor) == before
    assert b"Keep sessions in cookies" not in objects_in(machine.team)


def test_a_refusal_names_the_entry_by_its_title(world, visitor):
    learn(world, BUG)
    world.cli("remember", "My notes are in Joplin", "--kind", "user")
    key = entries(world)["My notes are in Joplin"]["id"]
    assert "Move" not in visitor.open(f"/entries/{key}").words
    words = visitor.post(f"/entries/{key}/move", project="shop").words
    assert "Nothing was moved: “My notes are in Joplin” is about you" in words
