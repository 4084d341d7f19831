"""What the person types outside any `##` heading."""

import random

import pytest

from metadocs.entries import document, layout
from metadocs.entries.entry import Entry
from tests.support.page import visiting
from tests.support.people import bare_remote, other_laptop, person
from tests.support.stories import BUG, learn

START = layout.heading_for("USER.md")


def parsed(text, path="USER.md"):
    return document.parse(path, text.encode())


def bodies(text):
    return [entry.body for entry in parsed(text).entries.values()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (START, []),
        ("# Me\n\n---\n<!-- a note\n\nto myself -->\n", []),
        ("---\ntags: me\n---\nI use fish.\n", ["I use fish."]),
        ("\ufeffI use fish.\r\n", ["I use fish."]),
        (f"{START}\n- Tabs\n- No emoji\n\n## Tea\nGreen\n", ["- Tabs\n- No emoji", "Green"]),
        ("## Tea\nGreen\n# Work\nI use fish.", ["I use fish.", "Green"]),
        ("Run:\n```\n# not a heading\n```\n", ["Run:\n```\n# not a heading\n```"]),
    ],
)
def test_what_counts_as_the_persons_words(text, expected):
    assert (bodies(text), parsed(text).text) == (expected, text)


def test_changing_or_removing_one_entry_leaves_every_other_as_it_was():
    pieces = [
        "- item {}\n",
        "Sentence {}.\n",
        "\n",
        "# Top\n",
        "## Head {}\n",
        "word {} " * 60 + "\n\n",
    ]
    for seed in range(300):
        chance = random.Random(seed)
        before = parsed("".join(chance.choice(pieces).replace("{}", str(n)) for n in range(9)))
        said = {key: entry.body for key, entry in before.entries.items()}
        for key, entry in before.entries.items():
            edited = Entry("USER.md", f"## New\n<!-- metadocs id={key} -->\n\nWords\n")
            others = {one: body for one, body in said.items() if one != key}
            for after, expected in (
                (before.without(key), others),
                (before.with_entry(edited), others | {key: "Words"}),
                (before.with_entry(entry), said),
            ):
                found = {key: one.body for key, one in parsed(after.text).entries.items()}
                assert found == expected, (seed, before.text, after.text)


def test_agents_get_all_of_it_whether_it_is_typed_in_an_editor_or_the_page(world):
    bullets = [
        f"- Preference number {number} is to be followed at all times" for number in range(30)
    ]
    (world.repo / "USER.md").write_text("\n".join([START, *bullets]))
    with visiting(world) as visitor:
        editor = visitor.open("/personal/edit", file="topics/writing.md")
        saved = visitor.press(editor, "Save", text="# writing\n\nI spell it colour.")
    assert "I spell it colour" in saved.entries
    brief = world.cli("brief").stdout
    assert [one for one in bullets if one not in brief] == []
    assert [hit["body"] for hit in world.json("search", "colour")] == ["I spell it colour."]


def test_it_keeps_its_id_as_it_grows_and_can_be_forgotten_and_restored(world):
    file = world.repo / "USER.md"
    file.write_text(f"{START}\n- Tabs\n")
    [key] = (entry["id"] for entry in world.json("list"))
    world.cli("pin", key)
    file.write_text(typed := f"{START}\n- No emoji\n- Tabs\n")
    learn(world, BUG)
    assert (file.read_text(), world.json("show", key)["pinned"]) == (typed, True)
    world.cli("forget", key, "--reason", "old")
    assert file.read_text().split() == START.split()
    world.cli("restore", key)
    assert world.json("show", key)["body"] == "- No emoji\n- Tabs"


def test_in_a_projects_file_the_person_is_told_that_agents_do_not_get_it(world):
    learn(world, BUG)
    file = world.repo / "shop/bugs.md"
    file.write_text(file.read_text().replace("# shop: bugs\n", "# shop: bugs\n\nMind the VPN.\n"))
    assert "bugs.md, line 3: text under no" in world.problems()["text_in_no_entry"]
    assert "agents are not given it" in world.cli("run").stderr
    assert "text_in_no_entry" not in world.problems()


def test_a_sync_keeps_what_one_laptop_added_while_the_other_edited(bare_world):
    first = person(bare_remote(bare_world), "Founder")
    (first.repo / "USER.md").write_text(f"{START}\n- Tabs\n")
    second = other_laptop(first)
    with first.in_use(), visiting(first) as visitor:
        editor = visitor.open(f"/entries/{first.entry('Tabs')['id']}/edit")
        visitor.press(editor, "Save", text="Spaces after all")
    second.retype("Tabs", "- Tabs\n", "- Tabs\n- No emoji\n")
    for machine in (second, first, second):
        machine.cli("sync")
    said = " ".join(entry["body"] for entry in second.json("list"))
    assert ("No emoji" in said, "Spaces after all" in said) == (True, True)
