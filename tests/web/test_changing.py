"""Editing, pinning, forgetting, reviewing and undoing, without JavaScript."""

import pytest

from metadocs.store.repo import Repo
from tests.support.page import Page, learn, only_entry, trailers, visiting
from tests.support.stories import (
    BUG,
    BUG_PROMPT,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    fact,
    made_up_token,
    operation,
)

UPDATE = operation(f"UPDATE HANDLE({BUG_TITLE})", BUG_PROMPT, fix="Drop the weekend filter.")


@pytest.fixture
def entry(world):
    learn(world, BUG)
    return only_entry(world)


def test_an_edit_is_committed_as_typed_and_undone_exactly(world, visitor, entry):
    form = visitor.open(f"/entries/{entry.id}/edit")
    assert "Nothing was changed" in visitor.press(form, "Save").words
    text = form.form("Save")["fields"]["text"].replace("no rows", "no rows, café")
    typed = {"title": "Empty <export>", "tags": "csv, a --> b", "expires": "2099-01-31"}
    saved = visitor.press(form, "Save", text=text, **typed)
    after = only_entry(world)
    assert trailers(world) == ["person", f"edit {entry.id}"]
    assert (after.id, after.title, after.tags) == (entry.id, typed["title"], ["csv", "a --> b"])
    assert (after.receipts, after.meta["expires"]) == (entry.receipts, typed["expires"])
    assert ("no rows, café" in after.body, "\r" in after.raw) == (True, False)
    visitor.press(saved, "Undo")
    assert only_entry(world) == entry
    assert "undone already" in visitor.press(saved, "Undo").words


def test_an_entry_goes_back_to_an_earlier_version(world, visitor, entry):
    saved = visitor.press(visitor.open(f"/entries/{entry.id}/edit"), "Save", text="Gone.", tags="x")
    back = visitor.press(saved, "Go back to this version")
    assert "You went back to an earlier version of it" in back.words
    assert world.json("log")[0]["reason"].startswith("went back to the version of")
    assert only_entry(world) == entry
    assert visitor.press(saved, "Go back to this version").status == 409


def test_a_stale_edit_is_refused_and_its_text_is_kept(world, visitor, entry):
    form = visitor.open(f"/entries/{entry.id}/edit")
    learn(world, UPDATE)
    refused = visitor.press(form, "Save", text="Mine </textarea> &amp; all")
    assert (refused.status, "Drop the weekend filter" in refused.words) == (409, True)
    assert "Drop the weekend filter" in only_entry(world).body
    visitor.press(refused, "Save")
    assert only_entry(world).body == "Mine </textarea> &amp; all"


def test_whatever_stops_an_edit_its_text_is_kept(world, visitor, entry):
    form = visitor.open(f"/entries/{entry.id}/edit")
    head = world.git("rev-parse", "HEAD")
    for typed, cause in (
        ({"text": f"Use {made_up_token()}"}, "holds a secret"),
        ({"text": "One\n\n## Two"}, "would begin another entry"),
        ({"text": "One\n\n```\nopen"}, "line 3 of the text: a code fence is not closed"),
        ({"text": "Fine", "expires": "soon"}, "not a date"),
        ({"text": "Fine", "title": " "}, "title is empty"),
    ):
        refused = visitor.press(form, "Save", **typed)
        assert cause in refused.words
        assert refused.form("Save")["fields"]["text"] == typed["text"]
    assert world.git("rev-parse", "HEAD") == head
    assert made_up_token().encode() not in world.everything_written()
    visitor.post(f"/entries/{entry.id}/forget", reason="old")
    words = visitor.press(form, "Save", text="My words").words
    assert ("has been removed" in words, "My words" in words) == (True, True)
    (world.state / "config.toml").write_text("not = toml =")
    words = visitor.press(form, "Save", text="My words").words
    assert ("not valid TOML" in words, "My words" in words) == (True, True)


def test_forget_needs_a_reason_and_undo_brings_back_the_pin_too(world, visitor, entry):
    page = visitor.press(visitor.open(f"/entries/{entry.id}"), "Pin")
    assert trailers(world) == ["person", f"pin {entry.id}"]
    assert visitor.press(page, "Forget", reason=" ").status == 400
    gone = visitor.press(page, "Forget", reason="it is gone")
    assert trailers(world) == ["person", f"forget {entry.id} it is gone"]
    assert "no longer in the memory" in gone.words
    visitor.press(gone, "Undo")
    assert (only_entry(world), Repo(world.repo).pins()) == (entry, {entry.id})


def test_a_held_change_to_an_entry_that_has_moved_on_cannot_be_approved(world, visitor, entry):
    world.configure(review="all")
    learn(world, UPDATE)
    opened = visitor.open("/review")
    visitor.press(visitor.open(f"/entries/{entry.id}/edit"), "Save", text="Mine.")
    assert "can only be rejected" in visitor.open("/review").words
    assert (visitor.press(opened, "Approve").status, only_entry(world).body) == (409, "Mine.")


def test_without_script_a_save_after_a_restart_gives_the_text_back(world, entry):
    with visiting(world) as first:
        form = first.open(f"/entries/{entry.id}/edit").form("Save")
    typed = form["fields"] | {"title": "My <title>", "text": "An hour of </textarea> work"}
    with visiting(world, first.keys.port) as second:
        own, other = (
            Page(second.http.post(form["action"], data=typed, headers={"Origin": origin}))
            for origin in (second.origin, "https://other.example")
        )
    assert (own.status, other.status, only_entry(world)) == (403, 403, entry)
    assert (typed["title"] in own.words, typed["text"] in own.words) == (True, True)
    assert "An hour" not in other.words


def test_a_second_tab_names_the_entry_that_has_gone(world, visitor, entry):
    overview, page = visitor.open(), visitor.open(f"/entries/{entry.id}")
    visitor.press(page, "Pin")
    gone = visitor.press(page, "Forget", reason="old")
    late = [visitor.press(overview, "Delete"), visitor.press(page, "Pin")]
    late += [visitor.follow(page, "Edit"), visitor.open("/history")]
    late += [visitor.press(gone, "Restore"), visitor.press(gone, "Restore")][1:]
    for one in late:
        assert BUG_TITLE in one.words
    assert [entry.id[-8:] in one.words for one in late[:4]] == [False] * 4
    assert "is back already" in late[-1].words


@pytest.mark.parametrize("quote", ["we have no Memcached to run", "never uttered"])
def test_a_hold_for_a_bad_quote_shows_the_quote_and_the_dialogue(world, visitor, quote):
    learn(world, fact(1, quote))
    page = visitor.open("/review")
    assert f"not in the dialogue Quote{quote}" in page.words
    assert CHOICE_PROMPT in page.words
    assert f'Not in the dialogue: "{quote}"' in world.cli("review").stdout
    visitor.press(page, "Approve")
    assert quote not in only_entry(world).raw


def test_a_hold_that_kept_no_quote_still_shows_the_dialogue(world, visitor):
    learn(world, CHOICE.replace("Keep sessions in cookies", "Keep"))
    assert CHOICE_PROMPT in visitor.open("/review").words
