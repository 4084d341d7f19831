import pytest
from hypothesis import given
from hypothesis import strategies as st

from metadocs.distill.prompt import unforgeable_tag
from metadocs.distill.protocol import ProtocolError, Quote, parse_reply
from tests.support.stories import BUG, BUG_FIELDS, operation

DONE = "=== DONE TAG ===\n"


def parse(reply):
    return parse_reply(reply.replace("TAG", "7f3a9c21"), "7f3a9c21", {"e1": "decision"})


@pytest.mark.parametrize("wrapping", ["{}", "\n\n  {}\n\n", "```text\n{}```\n", "\ufeff{}"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_blank_space_and_one_fence_are_tolerated(wrapping, line_end):
    [parsed] = parse(wrapping.format(BUG + DONE).replace("\n", line_end))
    assert (parsed.operation, parsed.kind, parsed.fields) == ("add", "bug", BUG_FIELDS)


def test_a_value_runs_to_the_next_field_of_its_kind():
    steps = (
        "```yaml\nwhen: always\n=== DONE 00000000 ===\n```\nwhy: not a field here\n when: nor this"
    )
    [parsed] = parse(operation("ADD action", title="T", when="W", steps=steps, check="C") + DONE)
    assert parsed.fields == {"title": "T", "when": "W", "steps": steps, "check": "C"}


def test_updates_retirements_and_quotes():
    reply = operation("UPDATE e1", 'he said "no" twice', why="New.")
    update, retire = parse(reply + operation("RETIRE e1", reason="Gone.") + DONE)
    assert (update.kind, update.fields) == ("decision", {"why": "New."})
    assert update.evidence == [Quote(1, 'he said "no" twice')]
    assert (retire.operation, retire.handle) == ("retire", "e1")


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        ("", "does not end with"),
        (BUG, "does not end with"),
        ("Sorry, I can't.", "outside an operation"),
        ("Here you go:\n" + BUG + DONE, "outside an operation"),
        (BUG + DONE + "Hope that helps!", "outside an operation"),
        (BUG + DONE + BUG, "does not end with"),
        (BUG + DONE + BUG + DONE, "is not ADD"),
        ("=== DONE 12345678 ===", "tag"),
        (BUG + BUG.replace("TAG", "12345678") + DONE, "tag"),
        (BUG.replace("ADD bug", "ADD poem") + DONE, "unknown kind"),
        (operation("UPDATE e9", why="x") + DONE, "unknown handle"),
        (operation("UPDATE e1", why="") + DONE, "missing the field `why`"),
        (operation("UPDATE e1", symptom="x") + DONE, "not in a field"),
        (operation("RETIRE e1") + DONE, "missing the field `reason`"),
        (operation("ADD decision", title="T", decided="D") + DONE, "missing the field `why`"),
        (operation("ADD note", title="T", type="law", scope="user", text="x") + DONE, "one of"),
        (BUG + "fix: again\n" + DONE, "repeats"),
        (BUG + "evidence: 3 unquoted\n" + DONE, "must have the form"),
        (BUG + "dead_ends: ```\nopen\n" + DONE, "fence"),
        (BUG + "dead_ends: " + "x" * 30_000 + "\n" + DONE, "is over"),
    ],
    ids=range(20),
)
def test_a_broken_reply_is_discarded_whole(reply, complaint):
    with pytest.raises(ProtocolError, match=complaint):
        parse(reply)


@given(st.lists(st.sampled_from([*(BUG + DONE).splitlines(), "```", "", "evidence:"]) | st.text()))
def test_any_reply_is_complete_or_refused(lines):
    try:
        operations = parse("\n".join(lines))
    except ProtocolError:
        return
    assert all(parsed.fields.keys() == BUG_FIELDS.keys() for parsed in operations)


def test_the_tag_is_stable_and_never_in_the_content(monkeypatch):
    assert unforgeable_tag("abc") == unforgeable_tag("abc") != unforgeable_tag("abd")
    monkeypatch.setattr("metadocs.distill.prompt.digest", lambda content, attempt: attempt * 8)
    assert unforgeable_tag("00000000 11111111") == "22222222"
