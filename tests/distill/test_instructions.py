import re

from metadocs.config import Config
from metadocs.distill.prompt import instructions
from metadocs.distill.protocol import parse_reply
from metadocs.entries.kinds import CHOICES, KINDS

TEXT = instructions(Config().topics)


def test_they_stay_short_since_every_call_pays_for_them():
    assert len(TEXT) < 7_500


def test_they_name_the_fields_and_choices_that_the_parser_takes():
    listed = dict(re.findall(r"^- ([a-z]+): ([a-z_, \[\]]+)\.", TEXT, re.MULTILINE))
    assert listed == {
        name: ", ".join([*kind.required, *(f"[{field}]" for field in kind.optional)])
        for name, kind in KINDS.items()
    }
    note = next(line for line in TEXT.splitlines() if line.startswith("- note:"))
    assert {one for choices in CHOICES.values() for one in choices} <= set(re.findall(r"\w+", note))


def test_their_example_is_a_reply_that_parses():
    example = TEXT[TEXT.index("=== ADD") :].replace("TAG", "7f3a9c21")
    parsed = parse_reply(example, "7f3a9c21", {"e1": "action", "e2": "note"})
    assert [one.operation for one in parsed] == ["add", "update", "retire"]
