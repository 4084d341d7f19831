"""Someone else's markdown keeps its formatting and can forge nothing."""

import random

import pytest
from markdown_it import MarkdownIt

from metadocs.entries import document
from metadocs.entries.entry import compose, in_own_words, with_body
from metadocs.entries.formatted import inert

PIECES = [
    *("\n", "\n", "\n", "\n\n", " ", "  ", "    ", "\t", "word", "word", "- ", "1. ", "> ", "|"),
    *("`", "``", "```", "~~~", "\\", "#", "# ", "## ", "##\u00a0", "### ", "===", "---", "|-|-|"),
    *("<img src=x>", "<", "<!--", "<!-- metadocs id=A -->", "<<<<<<< ", "![a](//x)", "!", "[a]"),
    *("(https://x)", "(javascript:x)", ": //x", "&lt;", "&amp;", "&#96;", "&#10;", "&#13;", "&"),
    *("**Fix:**", "**Fix:** ", '"said" (user, claude, 2026-01-05)', "https://x/"),
    "_Draft: sentences picked by rules, not by a model._",
]


def texts(count):
    for seed in range(count):
        chance = random.Random(seed)
        yield "".join(chance.choices(PIECES, k=chance.randint(1, 12)))


@pytest.mark.parametrize(
    "body",
    [
        "See [the runbook](https://example.com/run?a=1) and [this](docs/run.md).",
        "### Why\n\n| a | b |\n|---|---|\n| 1 < 2 | `<b>` |",
        "> Measure twice.\n\n---\n\nThen cut & run.",
        "1. Run\n   ```html\n   <script>x</script>\n   ```\n2. Look",
        "**Fix:** Use `a<b`.\n~~~\n## not a heading\n~~~",
    ],
    ids=range(5),
)
def test_formatting_stays(body):
    assert inert(body) == body


def test_only_the_line_with_html_or_an_image_changes():
    assert inert("### Why\n**Fix:** <b>x ![a](https://x)") == (
        "### Why\n**Fix:** &lt;b>x !&#91;a]&#40;https://x)"
    )


def test_a_body_that_metadocs_wrote_comes_back_as_it_is():
    for text in texts(1_500):
        fields = {"title": "T", "symptom": text, "cause": text[::-1]}
        for entry in (
            compose("a/bugs.md", {"kind": "bug"}, fields, ()),
            in_own_words("a/notes.md", {}, "T", text, ""),
        ):
            assert inert(entry.body) == entry.body, text


def test_no_body_forges_anything():
    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda _: True
    for text in texts(3_000):
        fields = {"title": "T", "body": inert(text), "type": "", "tags": ""}
        written = "\n".join(with_body("a/notes.md", {"id": key}, fields, ()).raw for key in "AB")
        parsed = document.parse("a/notes.md", written.encode())
        assert (parsed.fault, list(parsed.entries)) == (None, ["A", "B"]), text
        for entry in parsed.sections:
            assert (entry.body, entry.receipts, entry.hand_edited) == (fields["body"], (), False)
        page = parser.render(written)
        counts = [page.count(tag) for tag in ("<h2>", "<!--", "<h1>", "<img", 'href="javascript')]
        assert counts == [2, 2, 0, 0, 0], text
