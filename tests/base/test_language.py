import pytest

from metadocs.base.language import clauses, sentences, up_to_full_stop


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It failed. Why? Nobody knows!", ["It failed.", "Why?", "Nobody knows!"]),
        ("Use a queue, e.g. Redis. Or not", ["Use a queue, e.g. Redis.", "Or not"]),
        ("1. Build it\n2. Ship it", ["1. Build it", "2. Ship it"]),
        ("Well... maybe; who knows", ["Well... maybe; who knows"]),
        ("Edit main.py first", ["Edit main.py first"]),
        ("失败了。为什么", ["失败了。", "为什么"]),
    ],
)
def test_where_sentences_end(text, expected):
    assert sentences(text) == expected


def test_a_clause_also_ends_at_a_semicolon_and_a_title_only_at_a_full_stop():
    text = "Slow? Cache it; all of it. Done."
    assert clauses(text) == ["Slow?", "Cache it;", "all of it.", "Done."]
    assert up_to_full_stop(text) == "Slow? Cache it; all of it"
