"""Entries with no comment, whose ids follow their headings."""

import pytest

FIRST, SECOND = "## Deploy\n\nTo staging.\n\n", "## Deploy\n\nTo production.\n"


@pytest.fixture
def ids(world):
    """Of two namesakes. The second is pinned."""
    (world.repo / "USER.md").write_text(FIRST + SECOND)
    first, second = (entry["id"] for entry in world.json("list"))
    world.cli("pin", second)
    return first, second


def listed(world):
    return [(one["id"], one["body"], one["pinned"]) for one in world.json("list")]


def save(world, text, committed):
    (world.repo / "USER.md").write_text(text)
    if committed:
        world.git("commit", "-qam", "By hand")
    world.run()
    assert world.git("status", "--porcelain") == ""


@pytest.mark.parametrize("way", ["forget", "by hand", "by a commit"])
def test_removing_one_of_two_namesakes_leaves_the_other_as_it_was(world, ids, way):
    first, second = listed(world)
    if way == "forget":
        world.cli("forget", ids[0], "--reason", "old")
    else:
        save(world, SECOND, committed=way == "by a commit")
    assert listed(world) == [second]
    done = [event["operation"] for event in world.json("log", ids[0])]
    assert (done[0], "edit" in done) == ("forget", False)
    world.cli("restore", ids[0])
    assert listed(world) == [second, first]


def test_renaming_one_of_two_namesakes_leaves_the_other_as_it_was(world, ids):
    before = listed(world)
    world.env["EDITOR"] = str(world.program("rename", "printf '## Try\\n\\nTo staging.' >\"$1\""))
    world.cli("edit", ids[0])
    assert (listed(world), world.titles(), world.problems()) == (before, ["Try", "Deploy"], {})


@pytest.mark.parametrize("committed", [False, True])
def test_a_pin_follows_a_mended_heading(world, ids, committed):
    save(world, text := FIRST + SECOND.replace("Deploy", "Release"), committed)
    assert [pinned for _, _, pinned in listed(world)] == [False, True]
    assert (world.repo / "USER.md").read_text() == text
