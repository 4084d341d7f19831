"""What a release stored still does its job, and the work that it left is done once."""

import json

import pytest

from tests.release.story import FACTS, fact, note
from tests.support.stories import operation


@pytest.fixture
def shown(recording):
    """What the release's commands showed of this home."""
    return {
        name: list(recording.read("contents")[name].values()) for name in ("entries", "held", "log")
    }


def titles(items):
    return [item["title"] for item in items]


def times_sent(world, words):
    """As new dialogue, and not as a known entry or a lead-in."""
    pieces = (piece for prompt in world.model.prompts for piece in prompt.split("\n=== "))
    return sum(words in piece for piece in pieces if piece.startswith("TURN "))


@pytest.mark.slow
def test_the_saved_reply_is_applied_with_no_call(released, shown):
    # The killed run had written these to the file, but not committed them.
    saved = {one["id"] for one in shown["entries"] if one["title"] in FACTS}
    saved -= {event["id"] for event in shown["log"]}
    assert len(saved) == 2

    # This project has nothing pending.
    report = released.run("--project", "shop", "--since", "2025-05-01")
    assert (report["calls"], report["added"], report["held"]) == (0, 2, 1)
    assert released.model.calls == []
    events = [(one["actor"], one["operation"], one["id"]) for one in released.json("log")]
    assert sorted(one for one in events if one[2] in saved) == [
        ("distiller", "add", key) for key in sorted(saved)
    ]
    assert "Held in the saved reply" in released.held()
    assert released.git("status", "--porcelain") == ""
    assert "Sums drift." in released.git("show", "HEAD:billing/decisions.md")


def test_pending_turns_are_distilled_once_and_a_parked_one_only_when_asked(released, shown):
    pending = ("Payment terms", "Stock counts")
    transcripts = released.home.glob(".claude/projects/*/*.jsonl")
    assert not any(FACTS["Payment terms"] in file.read_text() for file in transcripts)
    released.model.follow(*({"when": FACTS[title], "reply": fact(title)} for title in pending))

    # Not `--json`: the plain form is the one that a stored proof of idleness could cut short.
    released.cli("run")
    assert [title for title, text in FACTS.items() for _ in range(times_sent(released, text))] == [
        *pending
    ]
    assert times_sent(released, "Dropped into the inbox") == 1
    assert times_sent(released, "") == 6
    assert sorted(released.titles()) == sorted(
        [*titles(shown["entries"]), "Payment terms", "Not fetched yet"]
    )
    held = released.json("review")
    assert sorted(titles(held)) == sorted(
        [*titles(shown["held"]), "Held in the saved reply", "Stock counts"]
    )

    heads = [released.git("rev-parse", "HEAD", at=at) for at in (released.repo, released.remote)]
    calls = released.model.calls
    released.run()
    assert heads == [
        released.git("rev-parse", "HEAD", at=at) for at in (released.repo, released.remote)
    ]
    assert (released.model.calls, released.json("review")) == (calls, held)

    assert "parked" in released.problems()
    released.run("--retry")
    assert times_sent(released, "This one makes the model ramble") == 1
    assert "parked" not in released.problems()


@pytest.mark.slow
def test_what_was_forgotten_rejected_or_recalled_is_not_learned_again(released):
    released.run()
    # A tombstone's word hashes, a rejection, and the words that an agent was given.
    unwanted = [fact("Fax gateway"), fact("Office plants")]
    released.say("billing", FACTS["Fax gateway"], FACTS["Office plants"])
    echo = "Receipts are kept for seven years, as invoice numbers restart every January"
    released.say("blog", ("How are they numbered?", FACTS["Invoice numbers"]))
    released.model.follow(
        {"when": FACTS["Fax gateway"], "reply": "".join(unwanted)},
        {"when": "numbered?", "reply": note("Numbering", echo, FACTS["Invoice numbers"])},
    )
    report = released.run()
    assert [report[key] for key in ("dropped", "added", "merged", "held")] == [3, 0, 0, 0]


@pytest.mark.slow
def test_a_model_changes_its_own_entries_but_not_the_persons(released):
    released.run()
    said = "Tax rounding, invoice numbers, the refund window and ledger backups all work otherwise"
    changed = ("Tax rounding", "Invoice numbers", "Refund window", "Ledger backups")
    released.say("billing", said, "We dropped the currency table of exchange rates")
    released.model.replies(
        *(operation(f"UPDATE HANDLE({title})", said, text="Otherwise.") for title in changed),
        operation("RETIRE HANDLE(Currency table)", "We dropped the currency", reason="Dropped."),
    )
    report = released.run()
    assert (report["updated"], report["held"]) == (1, 4)
    assert [one["title"] for one in released.json("list") if "Otherwise" in one["body"]] == [
        "Tax rounding"
    ]


@pytest.mark.slow
def test_every_held_item_can_be_approved_and_the_team_gets_its_share(released, shown):
    released.cli("approve", *(item["id"] for item in shown["held"]))
    assert released.json("review") == []
    [team] = released.json("sync")["repos"]
    assert (team["name"], team["ok"]) == ("acme", True)

    entries = {entry["title"]: entry for entry in released.json("list")}
    assert "Tax rounding" not in entries
    for item in shown["held"]:
        if item["operation"] != "retire":
            entry = entries[item["title"]]
            assert (entry["body"], entry["withheld"]) == (item["body"], False)
    assert entries["Not fetched yet"]["author"] == "Teammate"
    assert FACTS["Parcel labels"] in released.git("show", "main:shop/notes.md", at=released.remote)


@pytest.mark.slow
def test_what_was_removed_can_be_restored(released, shown):
    removed = {one["title"]: one["id"] for one in shown["log"] if one["id"]}
    gone = {"Fax gateway", "Paper statements", "The freeze lasts until May", "Gift cards"}
    assert gone.isdisjoint(titles(shown["entries"]))
    for title in gone:
        released.cli("restore", removed[title])
    assert gone <= set(released.titles())
    # It had been set aside while its entry was gone.
    assert released.held()["The freeze lasts until May"]["operation"] == "update"


@pytest.mark.slow
def test_the_pack_imports_whole(released, empty):
    empty.cli("init", empty.repo, "--engine", "extractive")
    pack = released.home / "billing.jsonl"
    _, *packed = map(json.loads, pack.read_text().splitlines())
    assert empty.json("import", pack, "--name", "old")["added"] == len(packed) > 0

    def essence(entry):
        quotes = [one["quote"] for one in entry.get("receipts", [])]
        return [*map(entry.get, ("id", "kind", "title", "body")), entry.get("tags", []), quotes]

    assert sorted(map(essence, empty.json("list"))) == sorted(map(essence, packed))


@pytest.mark.slow
def test_a_pause_and_what_was_offered_to_me_md_are_remembered(released):
    offers = list(released.home.glob(".me/proposals/*"))
    assert len(offers) == 2
    for offer in offers:
        offer.unlink()
    # So that only the repo knows of the pause.
    for file in released.state.glob("index.db*"):
        file.unlink()
    assert released.run()["offered"] == 0
    assert times_sent(released, "Said in a folder that is gone") == 1
    assert times_sent(released, "Said during the pause") == 0
