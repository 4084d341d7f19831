"""A team gets no quotes, and their owner keeps them."""

import shutil

import pytest

from tests.support.people import forget, objects_in, other_laptop, share
from tests.support.stories import (
    BUG,
    BUG_ANSWER,
    BUG_TITLE,
    CHOICE,
    CHOICE_PROMPT,
    CHOICE_TITLE,
    operation,
)

BEFORE, AFTER = "compared local dates with UTC ones", "Keep sessions in cookies"


def shown(machine, title):
    return machine.json("show", machine.entry(title)["id"])


def quotes(machine, title):
    return [one["quote"] for one in shown(machine, title)["receipts"]]


def kept(machine):
    return list(machine.repo.glob(".metadocs/quotes/*"))


@pytest.fixture
def owner(remote, founder):
    """With one entry from before the sharing, and one from after it."""
    share(founder, remote)
    assert founder.learn(CHOICE, said=CHOICE_PROMPT)["added"] == 1
    return founder


def test_the_owner_sees_quotes_and_dialogue_and_the_team_gets_neither(remote, joiner, founder):
    founder.learn(CHOICE, said=CHOICE_PROMPT)
    joiner.cli("sync")
    for title, quote, said in (BUG_TITLE, BEFORE, BUG_ANSWER), (CHOICE_TITLE, AFTER, CHOICE_PROMPT):
        own, theirs = shown(founder, title), shown(joiner, title)
        assert [one["quote"] for one in own["receipts"]] == [quote]
        assert {"role": "user", "text": said} in own["context"][0]
        assert f'> "{quote}"' in founder.cli("show", own["id"]).stdout
        assert ([one["quote"] for one in theirs["receipts"]], theirs["context"]) == ([None], [[]])
        assert f'{quote}"'.encode() not in objects_in(remote) + objects_in(founder.team)
    assert founder.git("status", "--porcelain") == ""


def test_they_follow_to_the_other_laptop(owner):
    laptop = other_laptop(owner)
    assert (quotes(laptop, BUG_TITLE), quotes(laptop, CHOICE_TITLE)) == ([BEFORE], [AFTER])


def test_later_quotes_join_them_and_all_come_home_on_leaving(owner):
    said = "Drop the weekend filter for good"
    change = operation(f"UPDATE HANDLE({BUG_TITLE})", said, fix="Drop the filter.")
    assert owner.learn(change, said=said, day="2026-11-04")["updated"] == 1
    assert quotes(owner, BUG_TITLE) == [BEFORE, said]
    owner.cli("leave", "--yes")
    assert (quotes(owner, BUG_TITLE), quotes(owner, CHOICE_TITLE)) == ([BEFORE, said], [AFTER])
    assert kept(owner) == []


def test_they_follow_a_merge(owner):
    said = "Those two are one story"
    merge = operation(f"MERGE HANDLE({CHOICE_TITLE}) INTO HANDLE({BUG_TITLE})", said)
    told = f"{said}: the export on Mondays, and sessions in signed cookies"
    assert owner.learn(merge, said=told, day="2026-11-04")["merged"] == 1
    assert set(quotes(owner, BUG_TITLE)) == {BEFORE, AFTER, said}


def test_the_quote_of_a_twin_that_was_folded_into_a_teammates_entry_is_kept(remote, joiner):
    joiner.cli("leave", "--yes")
    joiner.learn(BUG, said=BUG_ANSWER, day="2026-11-04")
    share(joiner, remote)
    assert quotes(joiner, BUG_TITLE) == [None, BEFORE]


def test_they_go_and_come_back_with_their_entry(owner):
    key = owner.entry(CHOICE_TITLE)["id"]
    forget(owner, CHOICE_TITLE)
    assert kept(owner) == []
    owner.cli("restore", key)
    assert quotes(owner, CHOICE_TITLE) == [AFTER]


def test_a_purge_takes_them_out_of_an_entry_that_stays(owner):
    again = owner.session(owner.shop(), day="2026-11-04").exchange(CHOICE_PROMPT)
    assert owner.run()["merged"] == 1
    assert len(kept(owner)) == 2
    owner.cli("sessions", again.id, "--purge", "--yes")
    assert len(kept(owner)) == 1
    assert quotes(owner, CHOICE_TITLE) == [AFTER]


def test_where_no_quote_was_kept_the_closest_dialogue_is_shown_as_such(owner):
    shutil.rmtree(owner.repo / ".metadocs/quotes")
    printed = owner.cli("show", owner.entry(CHOICE_TITLE)["id"]).stdout
    assert "Its quote was not kept" in printed
    assert CHOICE_PROMPT in printed


def test_a_pause_keeps_them_from_agents(owner):
    key = owner.entry(CHOICE_TITLE)["id"]
    owner.cli("pause")
    assert AFTER not in owner.cli("show", key).stdout


def test_what_was_dropped_goes_to_the_team_without_its_quotes_when_it_is_taken(remote, founder):
    founder.configure(review="all")
    founder.learn(CHOICE, said=CHOICE_PROMPT)
    founder.cli("reject", founder.json("review")[0]["id"])
    share(founder, remote)
    assert "of the team" in founder.cli("review", "--dropped").stdout
    founder.cli("approve", founder.json("review", "--dropped")[0]["id"])
    founder.cli("sync")
    assert CHOICE_TITLE.encode() in objects_in(remote)
    assert AFTER.encode() not in objects_in(remote)
    assert quotes(founder, CHOICE_TITLE) == [AFTER]
