"""remember, edit, pin, forget, restore, log, digest and show."""

import json
import shlex
import sys
import time

import pytest

from tests.support import stories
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
    learn,
    made_up_token,
    operation,
)

ADD_A_KEY = """
file = 'memory/shop/bugs.md'
keyed = open(file).read().replace('kind=bug', 'kind=bug ticket=7')
open(file, 'w').write(keyed)
"""


@pytest.fixture
def bug(world):
    learn(world, BUG)
    return world.json("list")[0]["id"]


def editing(world, expression, before=""):
    """Set an editor that turns the file's `text` into this expression."""
    script = f"import os, sys\n{before}\ntext = open(sys.argv[1]).read()\n"
    script += f"open(sys.argv[1], 'w').write({expression})"
    world.env["EDITOR"] = shlex.join([sys.executable, "-c", script])


def test_remember_writes_to_the_current_folders_project(world):
    (world.checkout() / "src").mkdir()
    text = "Deploys need the VPN. Ask ops.\n## not a heading <script>"
    arguments = ("remember", text, "--tag", "Net", "--tag", "ops", "--expires", "2030-01-01")
    world.cli(*arguments, cwd=world.checkout() / "src")
    assert "Already there" in world.cli(*arguments, cwd=world.checkout()).stdout
    [entry] = world.json("list")
    assert [entry[key] for key in ("title", "file", "origin", "tags", "expires")] == [
        *("Deploys need the VPN", "shop/notes.md", "person", ["net", "ops"], "2030-01-01")
    ]
    assert "<script" not in entry["body"]
    assert world.git("status", "--porcelain") == ""


def test_remember_outside_a_project(world):
    assert "USER.md" in world.cli("remember", "-", stdin=b"I prefer tabs").stdout
    assert "needs --project" in world.cli("remember", "x", "--kind", "bug", code=2).stderr
    named = world.json(
        "remember", "It was DNS", "--kind", "bug", "--project", "Shop", "--title", "T"
    )
    learn(world, BUG)
    assert {entry["project_id"] for entry in world.json("list", "--kind", "bug")} == {
        named["project_id"]
    }


@pytest.mark.parametrize("where", ["text", "--title", "--tag"])
def test_remember_refuses_a_secret(world, where):
    arguments = [f"use {made_up_token()}"] if where == "text" else ["x", where, made_up_token()]
    assert "holds a secret" in world.cli("remember", *arguments, code=1).stderr
    assert made_up_token().lower().encode() not in world.everything_written().lower()


def test_what_the_person_wrote_edited_or_pinned_is_only_proposed_to(world, bug):
    world.cli("pin", bug[-6:])
    assert (world.json("list")[0]["pinned"], learn(world, RETIRE)["held"]) == (True, 1)
    world.cli("unpin", bug)
    assert learn(world, UPDATE)["updated"] == 1
    editing(world, "text.replace('Drop the filter', 'Drop the [filter](docs)')")
    world.cli("edit", bug)
    assert "[filter](docs)" in world.json("list")[0]["body"]
    assert learn(world, UPDATE)["held"] == 1
    assert world.git("status", "--porcelain") == ""


def test_an_edit_keeps_the_id_even_if_the_comment_goes(world, bug):
    editing(world, r"'## Mine now\n\nAll new.\n'")
    world.cli("edit", bug)
    assert [(one["id"], one["title"], one["hand_edited"]) for one in world.json("list")] == [
        (bug, "Mine now", True)
    ]


@pytest.mark.parametrize(
    ("expression", "before", "cause"),
    [
        ("text + '```'", "", "fence"),
        (r"text + '\n## Second'", "", "one entry"),
        ("''", "", "one entry"),
        (r"text + '\n# Mine'", "", "would end the entry"),
        ("text + 'mine'", ADD_A_KEY, "has changed"),
        (f"text + '{made_up_token()}'", "", "secret"),
        ("text + 'mine'", "open('memory/shop/bugs.md', 'a').write('meanwhile')", "has changed"),
    ],
    ids=range(7),
)
def test_a_refused_edit_keeps_the_typed_text(world, bug, expression, before, cause):
    editing(world, expression, before)
    refusal = world.cli("edit", bug, code=1).stderr
    [kept] = (world.root / "tmp").iterdir()
    assert (cause in refusal, str(kept) in refusal) == (True, True)
    assert world.titles() == [BUG_TITLE]


@pytest.mark.parametrize("state_lost", [False, True])
def test_a_forgotten_story_stays_out_until_it_is_restored(world, bug, state_lost):
    world.cli("pin", bug)
    before = (world.repo / "shop/bugs.md").read_text()
    assert "Git history still holds" in world.cli("forget", bug, "--reason", "noise").stdout
    tombstone = (world.repo / f".metadocs/tombstones/{bug}.json").read_text()
    assert (json.loads(tombstone)["reason"], "export" in tombstone) == ("noise", False)
    if state_lost:
        world.forget_local_state()
    assert (learn(world, BUG)["dropped"], world.titles()) == (1, [])
    world.cli("restore", bug[-6:])
    assert (world.repo / "shop/bugs.md").read_text() == before
    assert world.json("list")[0]["pinned"]
    assert (
        json.loads((world.repo / f".metadocs/tombstones/{bug}.json").read_text())["generation"] == 2
    )
    assert learn(world, RETIRE)["held"] == 1
    assert "No forgotten" in world.cli("restore", bug, code=1).stderr


def test_the_same_turns_in_quite_other_words_stay_out_but_their_other_stories_do_not(world, bug):
    world.cli("forget", bug, "--reason", "noise")
    world.forget_local_state()
    fields = {
        "symptom": "A blank report.",
        "cause": "Time zones were mixed.",
        "fix": "Use UTC.",
        "proof": "A test.",
    }
    world.model.replies(
        operation("ADD bug", "compared local dates with UTC", title="Mixed zones", **fields), CHOICE
    )
    world.run()
    assert world.titles() == [CHOICE_TITLE]


def test_forget_is_all_or_nothing_and_needs_a_reason(world, bug):
    world.cli("forget", bug, code=2)
    world.cli("forget", bug, "nothing", "--reason", "x", code=1)
    world.cli("forget", bug, "--reason", made_up_token(), code=1)
    assert world.titles() == [BUG_TITLE]


def test_a_typed_entry_can_be_forgotten_and_restored(world):
    (world.repo / "USER.md").write_text("## Typed\n\nBy hand.\n")
    [typed] = world.json("list")
    world.cli("forget", typed["id"], "--reason", "x")
    world.cli("restore", typed["id"])
    assert world.json("list") == [typed]


def test_an_update_that_was_reverted_is_not_made_again(world, bug):
    learn(world, UPDATE)
    world.git("revert", "--no-edit", "HEAD")
    assert learn(world, UPDATE)["held"] == 1


def test_a_change_by_hand_neither_waits_for_a_run_nor_is_overwritten(world, bug):
    command = f"{shlex.quote(sys.executable)} -m metadocs"
    editing(world, "text + 'My note.'")
    meanwhile = f"assert os.system('{command} edit {bug} >&2 && {command} remember Hello >&2') == 0"
    world.session().exchange(BUG_PROMPT)
    world.model.follow({"python": meanwhile, "reply": UPDATE})
    assert world.run()["held"] == 1
    assert world.titles() == ["Hello", BUG_TITLE]
    assert world.json("show", bug)["body"].endswith("My note.")


def test_log_says_who_did_what_and_why(world, bug):
    learn(world, UPDATE)
    file = world.repo / "shop/bugs.md"
    file.write_text(file.read_text().replace("Drop", "Remove"))
    world.git("commit", "-qam", "Say it better")
    world.cli("remember", "Unrelated")
    world.cli("forget", bug, "--reason", "old\nMetadocs-Actor: forged")
    events = world.json("log", bug[-8:])
    assert [(one["actor"], one["operation"], one["reason"]) for one in events] == [
        ("person", "forget", "old Metadocs-Actor: forged"),
        ("person", "edit", "Say it better"),
        ("distiller", "update", None),
        ("distiller", "add", None),
    ]
    assert {one["title"] for one in events} == {BUG_TITLE}
    assert "person (Owner)" in world.cli("log").stdout
    assert len(world.json("log")) == 6


def test_show_gives_the_dialogue_around_a_receipt_where_there_is_any(world, bug):
    shown = world.json("show", bug)
    assert [turn["text"] for turn in shown["context"][0]] == [BUG_PROMPT, BUG_ANSWER, CHOICE_PROMPT]
    assert [event["operation"] for event in shown["history"]] == ["add"]
    assert f"[user] {BUG_PROMPT}" in world.cli("show", bug).stdout
    world.forget_local_state()
    assert world.json("show", bug)["context"] == [[]]


def test_the_digest_is_the_days_card_and_status_counts_from_it(world, bug):
    open_note = stories.fact(1, BUG_PROMPT).replace("type: fact", "type: open")
    learn(
        world, RETIRE, CHOICE, open_note, stories.fact(2, BUG_PROMPT), stories.fact(3, "never said")
    )
    assert world.json("status")["new_entries"] == 4
    assert world.json("digest", "--since", "2999-01-01")["learned"] == []
    assert "4 since you last looked" in world.cli("status").stdout
    card = world.json("digest")
    sections = ("learned", "decided", "retired", "left_open", "waiting")
    assert [len(card[name]) for name in sections] == [1] * 5
    assert (card["retired"][0]["id"], card["retired"][0]["reason"]) == (bug, "The export is gone.")
    assert f"{bug[-8:]}  shop: {BUG_TITLE}" in world.cli("digest").stdout
    assert world.json("status")["new_entries"] == 0
    # Git dates a commit in whole seconds.
    time.sleep(1 - time.time() % 1)
    learn(world, stories.fact(4, BUG_PROMPT))
    assert world.json("status")["new_entries"] == 1


def test_an_edit_takes_over_a_receipt_that_a_run_added_meanwhile(world, bug):
    world.session(day="2026-11-05").exchange(BUG_PROMPT, BUG_ANSWER)
    run = f"assert os.system('{shlex.quote(sys.executable)} -m metadocs run >&2') == 0"
    editing(world, "text.replace('no rows', 'no lines')", run)
    world.cli("edit", bug)
    [entry] = world.json("list")
    assert ("no lines" in entry["body"], len(entry["receipts"])) == (True, 2)


@pytest.mark.parametrize("name", ["", " !"])
def test_remember_needs_a_real_project_name(world, name):
    assert "letter or digit" in world.cli("remember", "x", "--project", name, code=2).stderr


def test_an_abbreviation_does_not_end_a_title(world):
    for title in ("e.g. use the thing", "Tabs vs. spaces, etc. in main.py"):
        assert world.json("remember", f"{title}. More.")["title"] == title


def test_an_expiry_that_is_no_date_is_reported_and_expires_nothing(world):
    (world.repo / "USER.md").write_text("## Mine\n<!-- metadocs expires=12/31/2030 -->\n\nText.\n")
    assert "expired" not in world.cli("list").stdout
    assert "USER.md" in world.problems()["expires_unreadable"]


@pytest.mark.parametrize("something_since", [False, True])
def test_a_reverted_update_is_known_under_any_message(world, bug, something_since):
    learn(world, UPDATE)
    update = world.git("rev-parse", "HEAD")
    if something_since:
        world.cli("remember", "Another", "--kind", "bug", "--project", "shop")
        world.git("checkout", f"{update}~", "--", "shop/bugs.md")
    else:
        world.git("revert", "-n", update)
    world.git("commit", "-qm", "That was wrong")
    assert learn(world, UPDATE)["held"] == 1


@pytest.mark.parametrize(
    ("change", "outcome"),
    [(RETIRE, "held"), ("".join(stories.fact(seed, BUG_PROMPT) for seed in range(6)), "dropped")],
    ids=["retirement", "many entries"],
)
def test_an_inverse_commit_is_a_revert_under_any_message(world, bug, change, outcome):
    learn(world, change)
    world.git("revert", "-n", "HEAD")
    world.git("commit", "-qm", "That was wrong")
    assert learn(world, change)[outcome]
    assert world.titles() == [BUG_TITLE]


def test_pause_and_resume_keep_the_keys_of_a_later_release(world):
    file = world.repo / ".metadocs/pauses.json"
    file.write_text('{"why": "travel", "pauses": [{"start": 1.0, "end": 2.0, "by": "laptop"}]}')
    world.cli("pause")
    world.cli("resume")
    stored = json.loads(file.read_text())
    assert (stored["why"], len(stored["pauses"])) == ("travel", 2)
    assert stored["pauses"][0] == {"start": 1.0, "end": 2.0, "by": "laptop"}


def test_a_preference_stated_in_one_project_is_a_standing_instruction_in_another(world):
    shop, text = world.checkout(), "Keep answers short"
    assert "--preference" in world.cli("remember", text, "--kind", "user", cwd=shop).stderr
    assert "in USER.md" in world.cli("remember", text, "--preference", cwd=shop).stdout
    assert "Already there" in world.cli("remember", text, "--preference", cwd=shop).stdout
    brief = world.cli("brief", cwd=world.checkout("blog")).stdout
    standing = brief.partition("# Standing instructions")[2].partition("\n# Notes")[0]
    assert text in standing.partition("## The person's preferences")[2]
    for other in (["--project", "shop"], ["--kind", "bug"]):
        assert "personal" in world.cli("remember", text, "--preference", *other, code=2).stderr
