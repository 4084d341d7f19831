import pytest

from metadocs.distill.dialogue import Turn
from metadocs.distill.protocol import Quote
from metadocs.distill.receipts import Evidence

SAID = [
    (False, "user", "we used to deploy by hand"),
    (True, "user", "never deploy on a Friday, it’s risky"),
    (
        True,
        "assistant",
        "I ran `make deploy TAG=v1`,\nwhich calls **ops/ship.sh** on https://ci.example.com/a",
    ),
    (True, "user", "ok"),
]
EVIDENCE = Evidence(
    [
        Turn(number, is_new, role, f"2026-11-0{number}", text, "claude", "abc")
        for number, (is_new, role, text) in enumerate(SAID, start=1)
    ]
)


def check(*quotes, needs_user=False):
    return EVIDENCE.check_quotes([Quote(3, words) for words in quotes], needs_user)


def test_space_quote_style_and_emphasis_are_ignored_and_the_turn_is_corrected():
    checked = check("on a  Friday, it's *risky*", "TAG=v1, which calls ops/ship.sh")
    assert checked.fault == ""
    assert [(one.role, one.date) for one in checked.receipts] == [
        ("user", "2026-11-02"),
        ("assistant", "2026-11-03"),
    ]


@pytest.mark.parametrize(
    ("quotes", "needs_user", "fault"),
    [
        (["never deploy on a Friday", "always deploy on a Monday"], False, "quote 2 is not"),
        (["we used to deploy by hand"], False, "new dialogue"),
        ([], False, "new dialogue"),
        (["", "a", "**"], False, "new dialogue"),
        (["I ran make deploy"], True, "own words"),
        (["I ran make deploy", "we used to deploy by hand"], True, "own words"),
    ],
)
def test_receipts_that_fail(quotes, needs_user, fault):
    assert fault in check(*quotes, needs_user=needs_user).fault


def test_a_short_quote_counts_when_it_is_the_whole_turn():
    assert check("ok").fault == ""


def test_three_receipts_are_kept_including_the_one_that_a_rule_rests_on():
    quotes = ("I ran make deploy", "which calls ops", "deploy TAG=v1", "never deploy on a Friday")
    roles = [receipt.role for receipt in check(*quotes, needs_user=True).receipts]
    assert roles == ["assistant", "assistant", "user"]


@pytest.mark.parametrize(
    ("text", "missing"),
    [
        ("Run `make deploy TAG=<the version>`, and/or wait, e.g. overnight.", []),
        ("```sh\n# an explanation\nmake deploy  # another\n```", []),
        ("It calls ops/ship.sh, see https://ci.example.com/a.", []),
        ("`make deploy TAG=release<number>`", []),
        ("ops/ship.shを変更した", []),
        ("先にops/launch.shを変更した", ["launch"]),
        ("Run `make deploy --force`.", ["force"]),
        ("```\nmake nuke\n```", ["nuke"]),
        ("Edit ops/launch.sh or /etc/ship", ["launch", "etc"]),
        ("See https://example.ci.com/a", ["example.ci.com"]),
        ("1. rm everything", ["rm", "everything"]),
        ("Then `make rollback`, as the old entry says.", []),
    ],
)
def test_the_words_of_commands_paths_and_urls_must_have_been_said(text, missing):
    assert EVIDENCE.unsupported({"steps": text}, also_in="undo with make rollback") == missing


def test_a_command_needs_no_space_around_it_and_prose_may_start_with_a_programs_name():
    evidence = Evidence(
        [Turn(1, True, "user", "2026-11-03", "先运行pytest再提交", "claude", "abc")]
    )
    assert (
        evidence.unsupported({"steps": "`pytest`", "cause": "pytest only looks there."}, "") == []
    )
