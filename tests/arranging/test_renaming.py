"""Listing, renaming and merging projects on one machine, by command and by `git mv`."""

import shutil

import pytest

from tests.support.arranging import folders, note, places, projects
from tests.support.branching import Code
from tests.support.people import forget
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    UPDATE,
    made_up_token,
)
from tests.teams.test_unmerged_work import fix


def by_command(machine):
    machine.cli("projects", "rename", "shop", "store")


def by_mv(machine):
    (machine.repo / "shop").rename(machine.repo / "store")


def by_git_mv(machine):
    machine.git("mv", "shop", "store")


def by_commit(machine):
    machine.git("mv", "shop", "store")
    machine.git("commit", "-qm", "A better name")


def by_merging(machine):
    key = note(machine, "Start here", "store")
    machine.cli("projects", "merge", "shop", "store")
    machine.cli("forget", key, "--reason", "done")


EVERY_WAY = pytest.mark.parametrize("rename", [by_command, by_mv, by_git_mv, by_commit, by_merging])


def test_the_list_tells_what_each_project_has(founder):
    founder.session(founder.checkout("quiet")).exchange("Nothing to learn here")
    founder.session(founder.checkout("client")).exchange("Not to be kept")
    founder.cli("config", "exclude.projects", "client")
    founder.cli("index")
    (founder.repo / "ideas").mkdir()
    (founder.repo / "ideas/notes.md").write_text("## Try a queue\n\nIt may help.\n")
    listed = projects(founder)
    assert {
        name: (one["entries"], one["sessions"], one["state"]) for name, one in listed.items()
    } == {
        "ideas": (1, 0, "distilled"),
        "shop": (1, 1, "distilled"),
        "client": (0, 1, "excluded"),
        "quiet": (0, 1, "distilled"),
    }
    row = next(one for one in founder.cli("projects").stdout.splitlines() if one[:4] == "shop")
    assert row.split() == ["shop", "1", "1", "2026-11-03", str(founder.shop())]


@pytest.mark.parametrize("rename", [by_mv, by_git_mv, by_commit])
def test_the_brief_follows_a_renamed_folder_before_any_run(founder, rename):
    assert BUG_TITLE in founder.cli("brief", cwd=founder.shop()).stdout
    rename(founder)
    assert BUG_TITLE in founder.cli("brief", cwd=founder.shop()).stdout


@EVERY_WAY
def test_later_sessions_and_recall_go_to_the_new_name(founder, rename):
    with (founder.repo / "shop/bugs.md").open("a") as file:
        file.write("\n## Typed by hand\n\nWith no comment.\n")
    (founder.repo / "shop/plan.txt").write_text("Mine")
    founder.git("add", "shop/plan.txt")
    founder.git("commit", "-qm", "A plan")
    typed = founder.entry("Typed by hand")["id"]
    founder.cli("pin", typed)
    rename(founder)
    assert founder.learn(CHOICE, said=CHOICE_PROMPT)["problems"] == []
    assert "Project: store" in founder.model.prompts[-1]
    assert (folders(founder.repo), set(places(founder).values())) == (["store"], {"store"})
    assert (founder.git("status", "--porcelain"), founder.problems()) == ("", {})
    assert founder.git("show", "HEAD:store/plan.txt") == "Mine"
    assert "# store\n" in founder.git("show", "HEAD:store/README.md")
    assert [one.name for one in founder.repo.glob("*/README*")] == ["README.md"]
    assert (founder.repo / "store/bugs.md").read_text().startswith("# store: bugs\n")
    assert [founder.entry("Typed by hand")[key] for key in ("id", "pinned")] == [typed, True]
    assert BUG_TITLE in founder.cli("brief", cwd=founder.shop()).stdout
    assert founder.json("search", "export", "--project", "store")[0]["title"] == BUG_TITLE
    assert {one["project"] for one in founder.json("sessions")} == {"store"}
    assert [one["former_names"] for one in founder.json("projects")] == [["shop"]]
    told = founder.cli("log").stdout
    assert "renamed a project (shop to store)" in told or "projects (shop into store)" in told

    founder.forget_local_state()
    founder.model.replies()
    founder.run()
    assert list(projects(founder)) == folders(founder.repo) == ["store"]


@EVERY_WAY
def test_what_was_forgotten_stays_out_and_can_be_restored(founder, rename):
    note(founder, "Deploys need the VPN")
    key = founder.entry(BUG_TITLE)["id"]
    forget(founder, BUG_TITLE)
    rename(founder)
    assert founder.learn(BUG, said=BUG_ANSWER)["dropped"] == 1
    founder.cli("restore", key)
    assert (places(founder)[BUG_TITLE], folders(founder.repo)) == ("store", ["store"])


@EVERY_WAY
def test_held_and_waiting_operations_follow(founder, rename):
    code = Code(founder, founder.shop()).start()
    founder.configure(review="all")
    founder.learn(UPDATE, CHOICE, said=f"{BUG_PROMPT}. {CHOICE_PROMPT}", day="2026-11-03")
    founder.configure(review="flagged")
    assert fix(founder, code.work()) == "waiting"
    rename(founder)
    assert founder.run()["waiting_for"][0]["project"] == "store"
    held = founder.json("review")
    assert [one["project"] for one in held] == ["store", "store"]
    founder.cli("approve", *(one["id"] for one in held))
    assert places(founder) == {BUG_TITLE: "store", CHOICE_TITLE: "store"}
    assert "Drop the filter." in founder.entry(BUG_TITLE)["body"]


def test_a_change_that_waited_lands_in_the_merged_project(founder):
    code = Code(founder, founder.shop()).start()
    assert fix(founder, code.work()) == "waiting"
    by_merging(founder)
    code.land()
    assert founder.run()["updated"] == 1
    assert "Send a pigeon." in founder.entry(BUG_TITLE)["body"]


def test_a_rejection_still_keeps_its_story_out(founder):
    founder.configure(review="all")
    founder.learn(CHOICE, said=CHOICE_PROMPT)
    founder.cli("reject", founder.json("review")[0]["id"])
    by_command(founder)
    assert founder.learn(CHOICE, said=CHOICE_PROMPT, day="2026-11-04")["dropped"] == 1


@pytest.mark.parametrize("rename", [by_command, by_merging])
def test_the_spare_copy_brings_it_back(founder, rename):
    before = founder.git("rev-parse", "HEAD")
    rename(founder)
    founder.git("reset", "-q", "--hard", before)
    founder.run()
    assert (places(founder), folders(founder.repo)) == ({BUG_TITLE: "store"}, ["store"])


def test_settings_and_a_pause_keep_their_meaning(founder):
    founder.cli("config", "projects", "shop")
    founder.cli("pause")
    by_command(founder)
    assert founder.json("status")["paused"]
    founder.cli("resume")
    assert founder.learn(CHOICE, said=CHOICE_PROMPT)["added"] == 1
    founder.cli("config", "exclude.projects", "store")
    founder.cli("projects", "rename", "store", "market")
    assert founder.learn(UPDATE, said=BUG_PROMPT)["calls"] == 0
    note(founder, "Invoices are monthly", "billing")
    refused = founder.cli("projects", "merge", "market", "billing", code=1)
    assert "exclude.projects" in refused.stderr


def test_the_old_name_starts_no_twin_but_is_free_for_another_project(founder):
    by_command(founder)
    note(founder, "Deploys need the VPN", "shop")
    founder.session(founder.checkout("other/shop", "https://example.com/other/shop")).exchange(
        CHOICE_PROMPT
    )
    founder.model.replies(CHOICE)
    founder.run()
    assert places(founder) == {
        BUG_TITLE: "store",
        "Deploys need the VPN": "store",
        CHOICE_TITLE: "shop",
    }


def test_a_project_with_only_a_name_becomes_the_checkout_of_its_new_one(founder):
    note(founder, "Invoices are monthly", "bills")
    founder.cli("projects", "rename", "bills", "billing")
    founder.session(founder.checkout("billing")).exchange(CHOICE_PROMPT)
    founder.model.replies(CHOICE)
    founder.run()
    assert folders(founder.repo) == ["billing", "shop"]


def test_a_merge_joins_documents_and_keeps_every_other_file(founder):
    plain = founder.root / "scratch"
    plain.mkdir()
    founder.session(plain).exchange(CHOICE_PROMPT)
    founder.cli("index")
    for name in ("shop", "old"):
        note(founder, f"A note of {name}", name)
        (founder.repo / name / "plan.txt").write_text(name)
    (founder.repo / "old/README.md").write_text("My own page")
    file = founder.repo / "old/notes.md"
    file.write_text(file.read_text().replace("# old: notes\n", "# old: notes\n\nRead me first.\n"))
    founder.git("add", ".")
    founder.git("commit", "-qm", "Plans")
    (founder.repo / "old/draft.txt").write_text("Not in git")
    founder.cli("projects", "merge", "old", "shop")
    founder.cli("projects", "merge", "scratch", "shop")
    assert [(founder.repo / "shop" / one).read_text() for one in ("plan.txt", "plan.old.txt")] == [
        "shop",
        "old",
    ]
    assert founder.git("status", "--porcelain") == "?? shop/draft.txt"
    assert (founder.repo / "shop/README.md").read_text() == "My own page"
    assert "Read me first." in (founder.repo / "shop/notes.md").read_text()
    assert not founder.entry("A note of shop")["hand_edited"]
    for _ in range(2):
        founder.model.replies(CHOICE)
        founder.run()
        assert set(places(founder).values()) == set(projects(founder)) == {"shop"}
        assert CHOICE_TITLE in founder.cli("brief", cwd=plain).stdout
        founder.forget_local_state()


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (("rename", "shpo", "store"), 1, "Did you mean `shop`?"),
        (("rename", "shop", "Billing"), 1, "projects merge shop billing"),
        (("rename", "shop", "attic"), 1, "is in the way"),
        (("rename", "shop", "topics"), 2, "reserved"),
        (("rename", "shop", "../"), 2, "a letter or digit"),
        (("rename", "shop", made_up_token()), 2, "secret"),
        (("merge", "shop", "Shop"), 2, "two different projects"),
        (("merge", "billing", "shop"), 1, "fence"),
        (("rename", "billing", "bills"), 1, "fence"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_changes_nothing(founder, arguments, code, said):
    note(founder, "Invoices are monthly", "billing")
    (founder.repo / "attic").mkdir()
    with (founder.repo / "billing/notes.md").open("a") as file:
        file.write("\n```\n")
    before = founder.git("rev-parse", "HEAD")
    assert said in founder.cli("projects", *arguments, code=code).stderr
    assert founder.git("rev-parse", "HEAD") == before


def test_edits_made_along_with_a_rename_by_hand_count_as_edits(founder):
    gone = note(founder, "Deploys need the VPN")
    note(founder, "Staging is reset on Sundays")
    by_mv(founder)
    founder.retype(BUG_TITLE, "had no rows", "had no lines")
    file = founder.repo / "store/notes.md"
    heading, _, kept = file.read_text().split("\n## ")
    file.write_text(f"{heading}\n## {kept}")
    assert note(founder, "A third note", "store")
    steps = [(one["operation"], one["id"]) for one in founder.json("log")[1:4]]
    assert sorted(steps, key=str) == [
        ("edit", founder.entry(BUG_TITLE)["id"]),
        ("forget", gone),
        ("rename", None),
    ]
    assert list(projects(founder)) == ["store"]


@pytest.mark.parametrize("flaw", ["name", "secret"])
def test_a_flawed_rename_by_hand_waits_and_is_not_undone(founder, flaw):
    name = "My Store" if flaw == "name" else "store"
    founder.git("mv", "shop", name)
    file = founder.repo / name / "bugs.md"
    sound = file.read_text()
    file.write_text(sound + made_up_token() * (flaw == "secret"))
    before = founder.git("rev-parse", "HEAD")
    assert founder.learn(CHOICE, said=CHOICE_PROMPT, code=1)["calls"] == 0
    assert list(founder.problems().keys() & {"folder_name", "secret_in_document"})
    assert (folders(founder.repo), founder.git("rev-parse", "HEAD")) == ([name], before)
    file.write_text(sound)
    founder.git("mv", name, "my-store")
    assert founder.run()["added"] == 1
    assert (folders(founder.repo), founder.git("status", "--porcelain")) == (["my-store"], "")


def test_an_unrelated_folder_is_no_rename(founder):
    shutil.rmtree(founder.repo / "shop")
    (founder.repo / "ideas").mkdir()
    (founder.repo / "ideas/bugs.md").write_text("## Try a queue\n\nIt may help.\n")
    founder.run()
    assert "bulk_removal" in founder.problems()
    assert projects(founder)["shop"]["former_names"] == []


def test_what_agents_were_given_follows_a_merge(world):
    for name in ("shop", "blog"):
        world.cli("remember", f"The {name} has a lantern", cwd=world.checkout(name))
        world.cli("search", "lantern", cwd=world.checkout(name))
    assert world.json("stats", "--project", "shop")["searches"] == 1
    world.cli("projects", "merge", "blog", "shop")
    assert world.json("stats", "--project", "shop")["searches"] == 2
