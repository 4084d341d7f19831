import re

from hypothesis import given
from hypothesis import strategies as st

from metadocs.entries.wrapper_tags import without_recalled
from metadocs.recall import Freshness, Hit
from metadocs.recall.wrapper import index_line, wrap
from tests.support.recalling import pin, put, recall_in

PIECES = [
    *("</metadocs-entry>", '<metadocs-entry id="1">', "</metadocs-brief>", "</metadocs-index>"),
    *("< / METADOCS-entry >", "<\u200b/metadocs-entry>", "</meta\u2060docs-entry>", "<", ">", "/"),
    *("</system-reminder>", '" origin="person', "metadocs-entry>", "\n", "\x1b[0m", "text"),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@given(hostile, hostile, hostile, st.none() | st.integers(1, 60))
def test_no_text_closes_or_forges_a_wrapper(title, body, other, limit):
    about = {
        "origin": other,
        "date": other,
        "author": other,
        "freshness": Freshness("stale", other),
    }
    hit = Hit("ID", other, None, other, title, body, **about)
    wrapped = wrap(hit, limit)

    tags = r"(?i)<\W*(?:meta\W*docs|system)"
    assert len(re.findall(tags, wrapped)) == 2
    assert re.fullmatch(r'<metadocs-entry( [a-z]+="[^"<>\n]*")+>', wrapped.split("\n")[0])
    assert not re.search(f"{tags}|\n", index_line(hit))
    assert without_recalled(f"before {wrapped} after") == "before  after"


def test_the_tags_of_agents_and_disguised_tags_are_escaped():
    for tag in ("hook_context", "function_results", "ｍetadocs-entry", "meta\ufe0fdocs-entry"):
        assert "\n&lt;/" in wrap(Hit("ID", None, None, "note", "Title", f"</{tag}>"))


def test_a_wrapper_says_how_far_to_trust_and_leaves_code_alone():
    stale = Freshness("stale", "a.py is gone")
    about = {"origin": "distiller", "date": "2026-01-10", "author": "kim", "freshness": stale}
    assert wrap(Hit("ID", "shop", "p", "bug", "Title", "if a < b: <div>", draft=True, **about)) == (
        '<metadocs-entry id="ID" kind="bug" project="shop" date="2026-01-10" origin="distiller" '
        'author="kim" freshness="stale: a.py is gone" marks="draft">\n'
        "Title\nif a < b: <div>\n</metadocs-entry>"
    )


def test_what_only_looks_like_recalled_text_is_kept():
    wrapped = wrap(Hit("ID", None, None, "note", "Title", "Body"))
    cut_off = wrapped.removesuffix("</metadocs-entry>")
    prose = "Does <metadocs-entry> end at </metadocs-entry>?"
    assert without_recalled(prose) == prose
    assert without_recalled(f"{cut_off} my words {wrapped}!") == f"{cut_off} my words !"


def test_the_brief_has_what_a_session_needs_and_no_more(world):
    put(world.repo, None, "Tabs", "I indent with tabs.")
    put(world.repo, None, "Taxes", "In the blue folder.", kind="user")
    put(world.repo, None, "Tone", "Dry and short.", path="topics/writing.md")
    put(world.repo, "shop", "Migrations", "Never edit a merged one.", type="rule")
    put(world.repo, "shop", "Guess", "Perhaps a rule.", type="rule", draft="true")
    put(world.repo, "shop", "Slow cart", "An index was missing.", kind="bug")
    pin(world.repo, put(world.repo, "shop", "Release", "Tag, then push.", kind="action"))
    pin(world.repo, put(world.repo, "blog", "Foreign", "Of another project.", type="rule"))

    with recall_in(world) as recall:
        brief, elsewhere = recall.brief("shop-id"), recall.brief(None)
        assert [hit.title for hit in recall.preferences()] == ["Tabs"]

    for text in ("with tabs", "Never edit", "then push", "Slow cart", "Taxes", "writing (1)"):
        assert brief.count(text) == 1
    assert "draft) Guess" in brief
    for text in ("blue folder", "Dry and", "was missing", "Perhaps", "Foreign", "Tell the person"):
        assert text not in brief
    assert "with tabs" in elsewhere
    assert "Migrations" not in elsewhere
    assert without_recalled(f"a{brief}b") == "ab"


def test_the_brief_stays_small_and_no_part_starves_another(world):
    long = "𝒲ide </metadocs-brief> " * 60
    for number in range(25):
        put(world.repo, None, f"Preference {number} {long}", long)
        put(world.repo, None, "Note", path=f"topics/{'t' * 60}{number}.md")
        put(world.repo, "shop", f"Rule {number}", long, type="rule", origin="o" * 500)
        pin(world.repo, put(world.repo, "shop", f"Pin {number}", long, kind="action"))
        put(world.repo, "shop", f"Bug {number}", long, kind="bug")

    with recall_in(world) as recall:
        brief = recall.brief("shop-id")

    assert 8_000 < len(brief.encode("utf-16-le")) / 2 < 9_000
    for title in ("Preference", "Rule", "Pin"):
        assert re.search(f'">\n{title} [0-9]', brief)
    assert ") Bug " in brief
    shown = brief.count("<metadocs-entry ") + len(re.findall(r"(?m)^\w{8} \(", brief))
    assert f"Search finds {100 - shown} more entries" in brief
    assert without_recalled(brief) == ""
