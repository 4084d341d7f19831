"""Each doubt is shown beside the same dialogue without it, which is picked."""

import pytest

from metadocs.engines.extractive import rules
from metadocs.engines.extractive.turns import PromptTurn

RULE = "Always pin the base image in the Dockerfile of each release."
CHOICE = "We decided on Caddy because the config is shorter."
REPORT = "The import crashes.\n```\nKeyError: 'sku'\n```"
CAUSE = "It crashed because the header row has a byte order mark."
FIX = "I changed the reader to strip it."
PROOF = "`test_bom` passes."
FIXED = f"{CAUSE} {FIX} {PROOF}"
RAN = "Done. I ran:\n```sh\n{}\nmake docs\n```"


def picked(*texts):
    roles = ("user", "assistant")
    turns = [PromptTurn(place, roles[place % 2], True, text) for place, text in enumerate(texts)]
    return [pick.kind for find in rules.ALL for pick in find(turns)]


@pytest.mark.parametrize(
    ("dialogue", "kinds"),
    [
        ([RULE], ["note"]),
        ([f"Two rules:\n- {RULE}\n- Never push to main on your own."], ["note", "note"]),
        ([f"{RULE} Here is the log:\n```\nok\n```"], ["note"]),
        (["Never round the weights up", "I took that out of `weigh()`."], ["note"]),
        ([CHOICE], ["decision"]),
        ([REPORT, FIXED, "thanks", "Welcome.", "now the footer", "Done."], ["bug"]),
        (["rebuild the site", RAN.format("./fetch_pages.sh")], ["action"]),
    ],
)
def test_what_is_picked(dialogue, kinds):
    assert picked(*dialogue) == kinds


@pytest.mark.parametrize(
    "dialogue",
    [
        [f"from the audit:\n\n{RULE}\n{CHOICE}"],
        [f"The vendor wrote: Hello. {RULE}"],
        ["The readme says from now on every commit is signed."],
        [f"Hello,\nThanks for asking.\nWe looked.\n{RULE}\nRegards,\nSupport"],
        [RULE.replace("of each release", "for now")],
        [CHOICE.replace("Caddy", "Caddy this week")],
        [RULE, "Will do.", "I changed my mind about that"],
        ["Never drink coffee after four in the afternoon", "Wise."],
        ["We decided on the coast because the hills are wet.", "Enjoy it."],
    ],
)
def test_statements_that_are_pasted_passing_or_not_about_the_work(dialogue):
    assert picked(*dialogue) == []


@pytest.mark.parametrize(
    "dialogue",
    [
        [REPORT, f"It crashed because I left out a key. {FIX} {PROOF}"],
        [REPORT, f"{CAUSE} I changed the assertion to match. {PROOF}"],
        [REPORT, f"An older note says this. {FIXED}"],
        [REPORT, FIXED, "now the footer", "Done.", "the import is not fixed", "Sorry."],
        [REPORT, FIXED, "now the footer", "Done. I was wrong about the import, though."],
        ["rebuild the site", RAN.format("git pull")],
    ],
)
def test_answers_that_are_slips_recalled_retracted_or_everyday(dialogue):
    assert picked(*dialogue) == []
