"""A label and its value are found by structure, and talk about either is left alone."""

import hashlib

import pytest

from metadocs.scanner import Scanner
from tests.support import labelled_forms
from tests.support.secret_cases import HEX, Maker, is_gone
from tests.support.stories import fact

redact = Scanner().redact
KEY = Maker(1).s(40, HEX)
WORD = "snow" + "boarding"


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_form_is_fully_redacted(seed):
    cases = labelled_forms.cases(seed)
    assert [case.text for case in cases if not is_gone(case, redact(case.text))] == []


def test_talk_and_code_about_secrets_are_left_alone():
    assert [text for text in labelled_forms.HARMLESS if redact(text) != text] == []


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ("DB_PASSWORD=§\nPORT=1", "Xy7&kL" + "=p29;qR"),
        ("DB_PASSWORD=§\nPORT=1", "Xy7;Part" + "=p29"),
        ("the password is §", "MySecret" + "Pass1"),
        ("password:\u00a0§", WORD + "42"),
        ('password = b"§"', KEY * 4),
        ("Server=db;Password=§;Encrypt=true", WORD),
        ('{"name": "DB_PASSWORD", "value": "§", "slot": 2}', WORD),
        (
            "| ann | § |".join(["| User | Password |\n|---|---|\n", "\n\n| a | other22 |"]),
            WORD + "7",
        ),
    ],
)
def test_the_whole_value_goes_and_nothing_else(form, value):
    assert redact(form.replace("§", value)) == form.replace("§", "[REDACTED:password]")


def test_a_value_that_runs_into_the_next_label_hides_no_second_secret():
    assert WORD not in redact(f"pw: {WORD}1,db_password: {WORD}2")


@pytest.mark.parametrize("link", ["password=", "pw=1pw-", "token=Ab1.Ab1.py "])
def test_a_chain_of_labels_leaves_no_finding(link):
    assert Scanner().find(redact(link * 50)) == []


def tell(world, words):
    world.session().exchange(words)
    world.model.replies(fact(words, words))


def test_a_key_on_the_next_line_reaches_no_prompt_or_commit(world):
    world.session().exchange(f"here is the api key:\n{KEY}", f"we use the key\u00a0{KEY}")
    world.run()
    assert "here is the api key:\n[REDACTED:secret]" in world.model.prompts[0]
    assert KEY.encode() not in world.everything_written()


def test_a_note_about_passing_tests_stops_no_project(world):
    tell(world, "the ledger is kept in cents")
    world.run()
    with (world.repo / "shop/notes.md").open("a") as notes:
        notes.write("\n## Release\n\nThe slow ones pass: `TestRefund_V2Ledger`\n")
    tell(world, "refunds are made by the night job")
    world.run()
    assert len(world.titles()) == 3


@pytest.mark.parametrize("mend", ["remove", "allow"])
def test_a_committed_secret_that_older_rules_missed_is_named_and_loses_nothing(
    world, monkeypatch, mend
):
    notes = world.repo / "shop/notes.md"
    with monkeypatch.context() as older:
        older.setattr("metadocs.scanner.scanner.RULES_VERSION", "older")
        older.setattr("metadocs.base.own_code.CHECKS", "older")
        older.setattr("metadocs.scanner.labelled.find", lambda *_: [])
        tell(world, "the ledger is kept in cents")
        world.run()
        notes.write_text(f"{notes.read_text()}\n## Staging\n\nClient secret\n{KEY}\n")
        world.run()
    committed = notes.read_text()
    assert KEY in world.git("show", "HEAD:shop/notes.md")

    tell(world, "refunds are made by the night job")
    said = world.cli("run", code=1).stderr
    assert f"notes.md, line {len(committed.splitlines())}" in said
    assert "secrets.allow" in said
    assert KEY not in said + world.cli("search", "staging").stdout
    assert notes.read_text() == committed

    if mend == "remove":
        notes.write_text(committed.replace(KEY, "is in the vault"))
    else:
        world.cli("config", "secrets.allow", hashlib.sha256(KEY.encode()).hexdigest())
    world.run()
    assert (len(world.titles()), world.problems()) == (3, {})
