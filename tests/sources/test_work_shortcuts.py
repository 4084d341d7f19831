"""What spares the reading of every line and command must change no result."""

import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metadocs.sources.work import WorkRecorder, output, recorder

_ALPHABET = string.ascii_letters + string.digits + string.punctuation + " \t●✖\u203aé"


def _alternatives(pattern):
    start = depth = 0
    for found in re.finditer(r"\\.|\[(?:\\.|[^]])+\]|[(|)]", f"{pattern}|"):
        depth += {"(": 1, ")": -1}.get(found[0], 0)
        if found[0] == "|" and not depth:
            yield pattern[start : found.start()]
            start = found.end()


RULES = [
    one
    for rule in (output._FAILED_TEST, output._SUMMARY, output._ERROR)
    for one in _alternatives(rule.pattern)
]


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=20)
@given(data=st.data())
def test_every_line_that_a_rule_fits_has_a_hint(rule, data):
    line = data.draw(st.from_regex(re.compile(rule), fullmatch=True, alphabet=_ALPHABET))
    assert list(output._hinted_lines(f"before\n{line}\nafter\n")) == [line]


def test_a_command_that_is_put_off_tells_the_same_as_one_that_is_read_at_once(monkeypatch):
    lines = ["make", "make | grep x", "make; lint", "lint && make", "cat log", "node -e 'x'", "ls"]
    printed = ["", "done", "ok a\n\n1\n2", "ok a\n1\n2\n3", "[web] [x] ok a", "error: no", "FAIL"]
    chance = random.Random(1)
    exchanges = [
        [
            (chance.choice(lines), chance.choice(printed), chance.choice([0, 0, None, 1]))
            for _ in range(chance.randrange(1, 5))
        ]
        for _ in range(500)
    ]

    def told():
        for runs in exchanges:
            work = WorkRecorder()
            for run in runs:
                work.ran(*run)
            yield work.work()

    put_off = list(told())
    monkeypatch.setattr(recorder.WorkRecorder, "_can_put_off", lambda *_: False)
    assert sum(bool(one.quiet_runs and one.passing) for one in put_off) > 50
    for one, at_once in zip(put_off, told(), strict=True):
        assert not at_once.quiet_runs
        assert (one.failures, {*one.passing}) == (at_once.failures, {*at_once.passing})
