import json

import pytest

from metadocs.entries.hold import Hold, HoldCode
from metadocs.entries.project import Project
from metadocs.entries.proposal import Proposal


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        (None, "shop is at its cap of 3 entries (`limits.project_entries`)", HoldCode.CAP),
        (None, "the team `crew` has each member approve what they share", HoldCode.TEAM_REVIEW),
        (None, "it would change a pinned entry", HoldCode.OTHER),
        (
            "receipts",
            "a path has words that are not in the dialogue (`limits.`)",
            HoldCode.RECEIPTS,
        ),
        ("cap", "in any words at all", HoldCode.CAP),
        ("of_a_later_release", "`limits.new`", HoldCode.OTHER),
    ],
)
def test_a_stored_sentence_counts_only_where_there_is_no_code(code, text, expected):
    assert Hold.from_stored(code, text) == (expected, text)


@pytest.mark.parametrize("hold", [None, Hold(HoldCode.ECHO, "it only repeats")])
def test_a_proposal_is_stored_with_its_hold_as_text(hold):
    proposal = Proposal("add", "A", Project("p", "shop"), "note", {}, (), "2026-01-05", "x", hold)
    stored = json.loads(json.dumps(proposal.as_json()))
    assert stored["hold"] == (hold.text if hold else "")
    assert Proposal.from_json(stored) == proposal
