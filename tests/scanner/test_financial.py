"""One text in 97 passes an IBAN's check, so the check alone would take ids and prose for one."""

import pytest

from metadocs.base import jsonfile
from metadocs.entries import layout, records
from metadocs.scanner import Scanner
from tests.support.mcp_client import in_process
from tests.support.secret_cases import Maker

redact = Scanner().redact
iban = Maker(1).iban


def with_a_valid_check(text):
    """`text` is a country, two places for the check digits, and the rest."""
    return iban(text[:2], text[4:].replace(" ", ""))[:4] + text[4:]


@pytest.mark.parametrize(
    "form",
    [
        "BE?? 1234 5678 9012",
        "be??123456789012",
        "DE?? 12345678 0123456789",
        "GB?? ABCD 1234 5612 3456 78",
        "nl??abcd0123456789",
        "FR?? 1234 5123 4501 2345 67M8 912",
        "MT?? ABCD 1234 5012 3ABC DEFG 001H 234",
        "RU?? 0445 2522 5408 1781 0538 0913 1041 9",
    ],
)
def test_an_iban_is_found_however_it_is_grouped(form):
    assert redact(f"Pay to {with_a_valid_check(form)} today.") == "Pay to [REDACTED:iban] today."


@pytest.mark.parametrize(
    "form",
    [
        "be??123456fb date",
        "be??1234567890ab",
        "ES??15 modules load in order",
        "GB??030 is what it reads in",
        "SM?? kernels are built for a loop",
    ],
)
def test_an_id_or_a_name_with_the_words_after_it_is_no_iban(form):
    text = f"In 2026: {with_a_valid_check(form)}"
    assert redact(text) == text


def test_a_persons_id_does_not_make_a_secret_of_what_they_write(world):
    owner = with_a_valid_check("be??123456fb date").split()[0]
    record = records.RepoRecord(layout.FORMAT, owner=owner)
    (world.repo / layout.REPO_RECORD).write_bytes(jsonfile.encode(record))
    world.git("commit", "-qam", "Another owner")
    with in_process() as agent:
        agent.call("remember", text="Staging is reset on Sundays.", project=str(world.checkout()))
    assert f"by={owner} date=" in (world.repo / "shop/notes.md").read_text()
