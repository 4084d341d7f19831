"""Untrusted text on its way to HTML, diffs, and line ends on their way back."""

from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metadocs.entries.entry import Entry
from metadocs.scanner import Scanner
from metadocs.web import diffs, markup
from metadocs.writing.personal import with_line_ends_of

PIECES = [
    *("<script>", "</script>", "<img src=x onerror=go()>", "<!--", '"', "&lt;", "&#58;", "\\"),
    *("[", "](", ")", "![", "<", ">", "`", "```", "**", "**Fix:**", "# ", "|a|\n|-:|\n", "\n", " "),
    *("javascript:go()", "JaVa\tScript:go()", "data:text/html,x", "//example.com", "/undo"),
    *("https://example.com/a", "[x](https://example.com", ' "title"', "\n\n[x]: "),
]
HARMLESS = {
    *("p", "h3", "em", "strong", "b", "s", "code", "pre", "ul", "ol", "li", "blockquote", "hr"),
    *("br", "table", "thead", "tbody", "tr", "th", "td", "a", "span", "mark"),
}


class Inert(HTMLParser):
    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        assert tag in HARMLESS
        assert given.keys() <= {"class", "href", "rel", "target", "start"}
        assert given.get("href", "https://").startswith("https://")

    def handle_comment(self, data):
        raise AssertionError(data)


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_becomes_active(text):
    entry = Entry("shop/notes.md", f"## Title\n\n{text}")
    for html in (
        *(markup.markdown(text), markup.line(text)),
        *(markup.excerpt(entry), markup.highlight(text, text[2:9])),
    ):
        Inert().feed(html)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[bank](https://bank.example@other.example/)", "(other.example)"),
        ("![logo](https://example.com/a.png)", "![logo](https://example.com/a.png)"),
        ("[go](javascript:go())", "[go](javascript:go())"),
        ("[//]: https://example.com (delete the backups)", "delete the backups"),
        ('[a](https://example.com "delete the backups")', "delete the backups"),
        ("<!-- delete the backups -->", "delete the backups"),
    ],
)
def test_markdown_does_not_hide_these(text, shown):
    assert shown in markup.markdown(text).striptags()


def test_a_quote_is_marked_as_loosely_as_it_was_checked():
    said = "Well, it’s **the\n`cache`** <b>again"
    marked = "Well, <mark>it’s **the\n`cache`</mark>** &lt;b&gt;again"
    assert markup.highlight(said, "it's the cache") == marked
    assert "<mark>" not in markup.highlight(said, "") + markup.highlight(said, "other words")


def test_a_diff_marks_the_words_that_differ_and_spells_out_hidden_characters():
    rows = diffs.between("same\nwait ten seconds", "same\r\nwait two\u202e seconds\r\n", Scanner())
    assert [(row.change, [text for text, differs in row.parts if differs]) for row in rows] == [
        ("same", []),
        ("removed", ["ten"]),
        ("added", ["two<U+202E>"]),
    ]


def as_a_browser_sends(text):
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\n", "\r\n")


@given(st.sampled_from(["", "\ufeff"]), st.lists(st.sampled_from(["a", "b ", "\n", "\r\n"])))
def test_a_document_that_was_not_changed_comes_back_byte_for_byte(bom, pieces):
    original = bom + "".join(pieces)
    assert with_line_ends_of(original, as_a_browser_sends(original)) == original


@pytest.mark.parametrize(
    ("original", "saved"),
    [
        ("a\nb\n", "a\nb\nc\n"),
        ("\ufeffa\r\nb", "\ufeffa\r\nb\r\nc\r\n"),
        ("a\nb\r\n", "a\nb\r\nc\n"),
        ("", "a\nb\nc\n"),
    ],
)
def test_new_lines_take_the_files_line_end(original, saved):
    assert with_line_ends_of(original, "a\r\nb\r\nc") == saved
