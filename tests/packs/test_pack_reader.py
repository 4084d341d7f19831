"""The pack reader: what it refuses and where, and a seeded fuzz."""

import io
import json
import random
import re

import pytest

from metadocs.base.errors import Failure
from metadocs.packs import format
from metadocs.packs.reader import read_pack
from tests.support.packs import mutated, note, pack, receipt
from tests.support.stories import made_up_token
from tests.support.world import CHECKOUT

FULL = note(
    3,
    type="rule",
    tags=["é"],
    date="2026-01-05",
    expires="2999-01-01",
    receipts=[receipt(quote="a")],
)
SOUND = pack(note(1), note(2, body="One\u2028line\x85still"), FULL)


def read(content):
    return read_pack(io.BytesIO(content), "p")


def refusal(content):
    with pytest.raises(Failure) as raised:
        read(content)
    return raised.value.problem


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SOUND,
        SOUND.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf\r\n" + SOUND.replace(b"\n", b" \n\n\t\r\n"),
        SOUND.rstrip(),
        b"".join(read(SOUND).lines()),
        SOUND.replace(b'{"', b'{"later": {"keys": [1]}, "'),
    ],
    ids=["bom", "crlf", "blank lines", "no last newline", "our own writing", "unknown keys"],
)
def test_how_a_pack_was_saved_makes_no_difference(saved):
    assert read(saved) == read(SOUND)


def test_the_example_in_the_docs_is_a_pack():
    example = re.search(
        r"```jsonl\n(.*?)```", (CHECKOUT / "docs/reference/packs.md").read_text(), re.DOTALL
    )
    assert len(read(example[1].encode()).entries) == 2


def test_a_pack_cut_anywhere_is_refused():
    for length in range(len(SOUND) - 1):
        refusal(SOUND[:length])
    cut = SOUND[: SOUND.rindex(b"\n", 0, -1) + 1]
    assert "line 4: the pack is cut short: it ends after 2 of its 3" in refusal(cut).message


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "user"}, "`kind` is not one of bug, action, decision, note"),
        ({"kind": "../../USER"}, "`kind`"),
        ({"title": " \u200b\n"}, "`title` is blank"),
        ({"title": ["a"]}, "`title` is not a string"),
        ({"id": note(1)["id"]}, "also that of line 2"),
        ({"id": ""}, "`id`"),
        ({"date": "2026-02-30"}, "`date` is not a day"),
        ({"expires": "2026-01-01 -->"}, "`expires` is not a day"),
        ({"type": "rule\n"}, "`type`"),
        ({"receipts": [receipt(role="system")]}, "`receipts[0].role`"),
        ({"receipts": [receipt(agent="claude 6a13e35c")]}, "`receipts[0].agent`"),
        ({"receipts": [{"role": "user"}]}, "lacks `receipts[0].agent`"),
        ({"body": "\ud800"}, "not one whole JSON object"),
        ({"body": "x" * format.MAX_LINE_BYTES}, "over 256 KiB"),
    ],
    ids=range(14),
)
def test_a_bad_entry_is_named_by_its_line(keys, cause):
    message = refusal(
        pack(note(1), note(2) | keys).replace(b"}\n", b"}\n\n").replace(b"\n\n", b"\n", 1)
    ).message
    assert ("p, line 4: " in message, cause in message) == (True, True), message


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"\n", "not_a_pack", "empty"),
        (b'{"memories": 2}\n', "not_a_pack", "not a header"),
        (pack(format="other", version="0.1"), "not_a_pack", "not a header"),
        (SOUND.decode().encode("utf-16"), "pack_damaged", "not UTF-8"),
        (pack(version=2, project=[], entries=None), "pack_newer", "version 2, newer"),
        (pack(version=True), "pack_damaged", "`version`"),
        (pack(entries=format.MAX_ENTRIES + 1), "pack_too_large", "5,000 entries"),
        (pack(note(1), entries=0), "pack_damaged", "one more"),
        (pack(project={"label": "a", "aliases": ["path:/srv/a"]}), "pack_damaged", "aliases[0]"),
    ],
    ids=range(9),
)
def test_a_bad_header(content, code, cause):
    problem = refusal(content)
    assert (problem.code, cause in problem.message) == (code, True), problem


def test_a_refusal_repeats_no_value():
    for key in ("kind", "type", "date", "draft", "tags", "receipts"):
        assert made_up_token() not in str(refusal(pack(note(1, **{key: made_up_token()}))))


class Endless(io.RawIOBase):
    def __init__(self, unit):
        self.unit, self.given = unit, 0

    def readable(self):
        return True

    def readinto(self, buffer):
        size = min(len(buffer), len(self.unit))
        buffer[:size] = self.unit[-size:]
        self.given += size
        return size


@pytest.mark.parametrize(
    ("unit", "limit"),
    [(b"x" * 4096, format.MAX_LINE_BYTES), (b" " * 4095 + b"\n", format.MAX_FILE_BYTES)],
    ids=["line", "file"],
)
def test_reading_stops_at_a_limit(unit, limit):
    source = Endless(unit)
    with pytest.raises(Failure) as raised:
        read_pack(io.BufferedReader(source), "p")
    assert raised.value.problem.code == "pack_too_large"
    assert limit < source.given < limit + 2**18


def test_a_line_at_the_limit_is_taken_whatever_ends_it():
    room = format.MAX_LINE_BYTES - len(json.dumps(note(1, body="")))
    assert read(pack(note(1, body="x" * room)).replace(b"\n", b"\r\n")).entries
    assert refusal(pack(note(1, body="x" * (room + 1)))).code == "pack_too_large"


def test_deep_nesting_under_an_unknown_key_is_refused():
    nested = SOUND.replace(b'"kind"', b'"x": ' + b"[" * 100_000 + b"]" * 100_000 + b', "kind"', 1)
    assert "line 2: it is nested too deeply" in refusal(nested).message


def test_a_mutated_pack_is_refused_with_a_line_or_read_whole():
    taken = 0
    for seed in range(5_000):
        content = mutated(SOUND, random.Random(seed))
        try:
            found = read(content)
        except Failure as failure:
            line = re.fullmatch(r"p, line (\d+): [ -~]{1,150}", failure.problem.message)
            assert 1 <= int(line[1]) <= content.count(b"\n") + 2, seed
            continue
        taken += 1
        assert read(b"".join(found.lines())) == found, seed
    assert 250 < taken < 4_750
