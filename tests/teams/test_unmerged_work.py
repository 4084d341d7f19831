"""What rests on a branch waits for it, and then applies by itself."""

import json
import sys
from dataclasses import replace

import pytest

from metadocs import config
from metadocs.base.paths import Paths
from metadocs.entries.entry import Receipt
from metadocs.entries.ids import new_id
from metadocs.entries.proposal import Proposal
from metadocs.opening import open_writer
from metadocs.teams import publishing
from metadocs.writing.review import ReviewQueue
from tests.support.branching import DAY, Code
from tests.support.people import objects_in, on_the_release, other_laptop, share
from tests.support.stories import BUG_FIELDS, BUG_PROMPT, BUG_TITLE, CHOICE, CHOICE_PROMPT, UPDATE

TITLE = "Receipts go by pigeon"
PIGEON = {"title": TITLE, "decided": "A pigeon carries each receipt.", "why": "The post is slow."}


@pytest.fixture
def code(founder):
    return Code(founder, founder.shop()).start()


def propose(machine, operation, fields, basis, target=None, kind="decision", day=DAY, **more):
    """The outcome."""
    key = target and machine.entry(target)
    with machine.in_use():
        paths = Paths.locate()
        with open_writer(paths, config.load(paths.config_file)) as writer:
            [project] = writer.memory.own_projects()
            receipts = more.get(
                "receipts", (Receipt("use a pigeon", "user", "claude", "ab12cd34", day),)
            )
            entry_id, kind = (key["id"], key["kind"]) if key else (new_id(), kind)
            proposal = Proposal(operation, entry_id, project, kind, fields, receipts, day, "model")
            return writer.propose([replace(proposal, basis=basis)], "distiller")[0].outcome


def fix(machine, basis, text="Send a pigeon.", **more):
    return propose(machine, "update", {"fix": text}, basis, BUG_TITLE, **more)


def is_shared(machine, title=TITLE):
    return machine.entry(title)["repo"] == str(machine.team)


def test_nothing_reaches_the_team_until_the_work_lands(remote, founder, code):
    share(founder, remote)
    basis = code.work()
    assert propose(founder, "add", PIGEON, basis) == "added"
    assert propose(founder, "update", {"why": "Pigeons are fast."}, basis, TITLE) == "updated"
    for text in ("Send one pigeon.", "Send two pigeons.", "Send one pigeon."):
        assert fix(founder, basis, text) == "waiting"
    waiting = [{"project": "shop", "branch": "spike", "changes": 2, "entries": 1}]
    for shown in (founder.run(), founder.json("status")):
        assert (shown["waiting"], shown["waiting_for"], shown["held"]) == (3, waiting, 0)
    assert "2 changes and 1 entry for a team, on spike" in founder.cli("run").stdout
    assert "Send two pigeons." in founder.cli("review", "--waiting").stdout
    assert founder.json("review") == []
    assert b"igeon" not in objects_in(remote)
    assert b"spike" not in objects_in(remote)
    assert (founder.entry(TITLE)["branch"], is_shared(founder)) == ("spike", False)

    code.land()
    code.git("branch", "-D", "spike")
    code.collect_garbage()
    done = founder.run()
    assert (done["calls"], done["updated"], done["added"], done["waiting"]) == (0, 2, 1, 0)
    assert "Send two pigeons." in founder.entry(BUG_TITLE)["body"]
    assert is_shared(founder)
    assert b"Pigeons are fast." in objects_in(remote)
    assert b"for_team" not in objects_in(remote)
    assert b"use a pigeon" not in objects_in(remote)


@pytest.mark.slow
def test_abandoned_work_stays_private_through_share_and_gc(remote, founder, code):
    basis = code.work()
    propose(founder, "add", PIGEON, basis)
    assert (
        propose(founder, "retire", {"reason": "A pigeon does it."}, basis, BUG_TITLE) == "waiting"
    )
    code.git("branch", "-D", "spike")
    assert "until their branch lands" in share(founder, remote).stdout
    code.collect_garbage()
    assert founder.run()["waiting"] == 2
    share(founder, remote)
    assert b"igeon" not in objects_in(remote)
    assert is_shared(founder, BUG_TITLE)


def test_rules_and_outside_facts_go_at_once_without_the_branch(remote, founder, code):
    share(founder, remote)
    basis = code.work()
    notes = {
        "Ask first": ("rule", "Never edit mail.py on a Friday.", True),
        "Carrier limit": ("fact", "The mail carrier refuses a `max_weight` over two kilos.", True),
        "By file": ("gotcha", "Importing mail.py opens the loft.", False),
        "By name": ("fact", "`release_pigeon` blocks until dawn.", False),
    }
    for title, (kind, text, goes) in notes.items():
        fields = {"title": title, "type": kind, "scope": "project", "text": text}
        assert propose(founder, "add", fields, basis, kind="note") == "added"
        assert is_shared(founder, title) == goes
    assert b"spike" not in objects_in(founder.team)


@pytest.mark.slow
def test_a_twin_of_a_teams_entry_gives_its_receipt_only_after_landing(remote, founder, code):
    share(founder, remote)
    propose(founder, "add", {**BUG_FIELDS}, code.work(), kind="bug")
    founder.run()
    assert b"ab12cd34" not in objects_in(remote)
    code.land()
    assert (founder.run()["merged"], founder.titles()) == (1, [BUG_TITLE])
    assert b"ab12cd34" in objects_in(remote)


def test_a_successor_is_not_folded_into_the_entry_that_its_work_retires(founder, code):
    basis, old = code.work(), founder.entry(BUG_TITLE)["id"]
    propose(founder, "retire", {"reason": "Told anew."}, basis, BUG_TITLE)
    propose(founder, "add", {**BUG_FIELDS}, basis, kind="bug")
    code.land()
    founder.run()
    assert founder.entry(BUG_TITLE)["id"] != old


@pytest.mark.parametrize(
    ("meanwhile", "outcome"), [("edited", "held"), ("changed", "dropped"), ("confirmed", "updated")]
)
def test_what_happened_meanwhile_counts(founder, code, meanwhile, outcome):
    basis = code.work()
    fix(founder, basis)
    if meanwhile == "edited":
        founder.retype(BUG_TITLE, "no rows", "not one row")
    else:
        text = BUG_FIELDS["fix"] if meanwhile == "confirmed" else "Drop the filter."
        fix(founder, replace(basis, branch="main"), text, day="2026-11-05")
    code.land()
    done = founder.run()
    assert (done[outcome], done["waiting"]) == (1, 0)
    assert ("pigeon" in founder.entry(BUG_TITLE)["body"]) == (outcome == "updated")


@pytest.mark.parametrize("word", ["approve", "reject"])
@pytest.mark.slow
def test_a_teams_review_comes_after_the_landing(remote, founder, code, word):
    share(founder, remote, "--review")
    assert propose(founder, "add", PIGEON, code.work()) == "added"
    code.land()
    assert (founder.run()["held"], founder.run()["held"]) == (1, 0)
    assert b"igeon" not in objects_in(remote)
    founder.cli(word, founder.json("review")[0]["id"])
    assert (founder.run()["waiting"], founder.json("review")) == (0, [])
    assert is_shared(founder) == (b"igeon" in objects_in(remote)) == (word == "approve")


@pytest.mark.parametrize("shared_first", [True, False])
@pytest.mark.slow
def test_approving_a_held_entry_does_not_publish_unmerged_work(remote, founder, code, shared_first):
    founder.configure(review="all")
    if shared_first:
        share(founder, remote)
    assert propose(founder, "add", PIGEON, code.work()) == "held"
    share(founder, remote)
    founder.cli("approve", founder.json("review")[0]["id"])
    assert (founder.run()["waiting"], is_shared(founder)) == (1, False)


@pytest.mark.slow
def test_a_hand_edit_and_a_pin_move_with_the_entry(remote, founder, code):
    share(founder, remote)
    propose(founder, "add", PIGEON, code.work())
    founder.retype(TITLE, "is slow", "is on strike")
    founder.cli("pin", founder.entry(TITLE)["id"])
    code.land()
    founder.run()
    assert is_shared(founder)
    assert founder.entry(TITLE)["pinned"]
    assert b"on strike" in objects_in(remote)
    assert b"for_team" not in objects_in(remote)


@pytest.mark.parametrize("step", [(ReviewQueue, "remove"), (publishing, "settle")])
@pytest.mark.slow
def test_a_crash_loses_and_doubles_nothing(remote, founder, code, monkeypatch, step):
    share(founder, remote)
    basis = code.work()
    propose(founder, "add", PIGEON, basis)
    fix(founder, basis, "Send one pigeon.")
    fix(founder, basis, "Send two pigeons.")
    code.land()
    with monkeypatch.context() as patch:
        patch.setattr(*step, lambda *_: sys.exit(9))
        founder.cli("run", code=9)
    assert founder.run()["waiting"] == 0
    assert "two pigeons" in founder.entry(BUG_TITLE)["body"]
    assert is_shared(founder)
    assert founder.git("log", "--format=%s", at=founder.team).count("update bug") == 2


def test_a_saved_reply_waits_and_a_failing_git_releases_nothing(founder, code, monkeypatch):
    basis, read = code.work(), Proposal.from_json
    with monkeypatch.context() as patch:
        patch.setattr(Proposal, "from_json", lambda stored: replace(read(stored), basis=basis))
        done = founder.learn(UPDATE, said=BUG_PROMPT)
    assert (done["updated"], done["waiting"], done["pending_sessions"]) == (0, 1, 0)
    code.land()
    away = (code.folder / ".git/objects").rename(code.folder.parent / "away")
    done = founder.run()
    assert (done["waiting"], {one["code"] for one in done["problems"]}) == (1, {"git_failed"})
    away.rename(code.folder / ".git/objects")
    assert founder.run()["updated"] == 1


def test_a_pause_holds_the_landing_back(founder, code):
    fix(founder, code.work())
    code.land()
    founder.cli("pause")
    assert founder.run()["waiting"] == 1
    founder.cli("resume")
    assert founder.run()["updated"] == 1


def test_purge_and_new_secret_patterns_reach_what_waits(founder, code):
    session = founder.session(code.folder).exchange("Send the loft code LOFT-4711 by pigeon")
    founder.model.replies()
    founder.run()
    receipt = Receipt("by pigeon", "user", "claude", session.id[:8], DAY)
    fix(founder, code.work(), "Use LOFT-4711.", receipts=(receipt,))
    founder.configure(secrets__patterns=["LOFT-[0-9]+"])
    assert len(founder.json("review", "--waiting")) == 1
    assert b"LOFT-4711" not in (founder.state / "review.db").read_bytes()
    founder.cli("sessions", session.id, "--purge", "--yes")
    assert founder.json("review", "--waiting") == []


@pytest.mark.slow
def test_the_other_laptop_hands_over_what_has_landed(remote, founder, code):
    share(founder, remote)
    propose(founder, "add", PIGEON, code.work())
    laptop = other_laptop(founder)
    laptop.model.replies()
    laptop.session(code.folder).exchange(BUG_PROMPT)
    assert laptop.run()["waiting"] == 1
    code.land()
    assert laptop.run()["added"] == 1
    founder.cli("sync")
    assert founder.run()["waiting"] == 0
    assert is_shared(founder)


@pytest.mark.slow
def test_a_teammate_on_the_release_keeps_converging(remote, founder, code):
    old = on_the_release(remote)
    share(founder, remote)
    old.cli("join", remote)
    basis = code.work()
    propose(founder, "add", PIGEON, basis)
    fix(founder, basis)
    founder.run()
    old.learn(CHOICE, said=CHOICE_PROMPT)
    assert "igeon" not in json.dumps(old.json("list"))

    code.land()
    founder.run()
    old.cli("sync")
    assert not old.entry(TITLE)["hand_edited"]
    old.retype(TITLE, "is slow", "is on strike")
    propose(founder, "update", {"decided": "Two pigeons carry it."}, basis, TITLE)
    # The release makes no front page, so it gets the founder's with its second sync.
    for machine in (founder, old, founder, old):
        machine.cli("sync")
    assert len({one.git("rev-parse", "HEAD^{tree}", at=one.team) for one in (founder, old)}) == 1
    entry = founder.entry(TITLE)
    assert "on strike" in entry["body"]
    assert "Two pigeons" in entry["body"]
    assert (entry["files"], entry["branch"]) == ([code.file], "spike")
    assert entry["commits"] == list(basis.commits)
    assert sorted(old.titles()) == sorted(founder.titles())
    assert len(old.titles()) == 3
