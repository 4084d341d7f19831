import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from metadocs.base.text import visible
from metadocs.distill.grammar import reply_grammar
from metadocs.distill.protocol import ProtocolError, parse_reply
from tests.support.stories import BUG, CHOICE, fact, operation

TAG = "0123abcd"
KNOWN = {"e1": "bug", "e2": "note"}
DONE = "=== DONE TAG ==="


def as_pattern(grammar):
    """The grammar has no recursion, so it is also a regular expression."""
    rules = dict(line.split(" ::= ") for line in grammar.strip().split("\n"))

    def translate(found):
        token = found[0]
        if token[0] == '"':
            return f"(?:{token[1:-1].replace('.', '[.]')})"
        return expand(token) if token[0].isalpha() else token.strip(" ")

    def expand(name):
        return (
            "(?:" + re.sub(r'"(?:\\.|[^"])*"|\[.*?\]|[a-z][\w-]*| ', translate, rules[name]) + ")"
        )

    return re.compile(expand("root"))


PATTERN = as_pattern(reply_grammar(TAG, KNOWN))


def is_allowed(reply):
    return bool(PATTERN.fullmatch(reply.replace("TAG", TAG)))


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.from_regex(PATTERN, fullmatch=True, alphabet=st.characters(codec="ascii")))
def test_what_the_grammar_allows_parses(reply):
    # A model writes no control characters, which the parser would drop.
    reply = "".join(visible(one) or "x" for one in reply)
    assert len(parse_reply(reply, TAG, KNOWN)) == reply.count(f" {TAG} ===") - 1


def test_it_allows_every_operation_with_lists_and_code():
    steps = "Twice:\n1. Run `make`.\n   Wait.\n```sh\nmake: all\nls\n\n```\n- Done."
    action = operation("ADD action", "said", title="`make` it", when="Daily", steps=steps)
    changes = operation("UPDATE e1", "said", fix="New") + operation("RETIRE e2", "said", reason="x")
    assert is_allowed(BUG + CHOICE + fact(1, "said") + action + changes + DONE)
    assert is_allowed(DONE)


@pytest.mark.parametrize(
    "reply",
    [
        BUG,
        f"Sure!\n{DONE}",
        "=== DONE 99999999 ===",
        BUG.replace("proof:", "check:") + DONE,
        fact(1, "said").replace("type: fact", "type: idea") + DONE,
        operation("RETIRE e3", "said", reason="x") + DONE,
        operation("RETIRE e1", reason="x") + DONE,
    ],
    ids=range(7),
)
def test_it_shuts_out_what_would_be_discarded_or_held(reply):
    assert not is_allowed(reply)


def test_a_merge_takes_the_fields_of_the_entry_that_stays():
    assert is_allowed(operation("MERGE e2 INTO e1", "said", fix="New") + DONE)
    assert not is_allowed(operation("MERGE e1 INTO e2", "said", fix="New") + DONE)


@pytest.mark.parametrize("words", ["MERGE e1 INTO e1", "MERGE e3 INTO e1", "MERGE e2 e1"])
def test_a_merge_needs_two_known_entries(words):
    reply = operation(words, "said") + DONE
    assert not is_allowed(reply)
    with pytest.raises(ProtocolError):
        parse_reply(reply.replace("TAG", TAG), TAG, KNOWN)


def test_adding_can_be_shut_out():
    pattern = as_pattern(reply_grammar(TAG, KNOWN, may_add=False))
    assert not pattern.fullmatch((BUG + DONE).replace("TAG", TAG))
