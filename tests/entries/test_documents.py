import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from metadocs.entries import markdown
from metadocs.entries.document import Document, parse
from metadocs.entries.entry import Receipt, compose
from tests.support.stories import BUG_FIELDS

PATH = "shop/bugs.md"
RECEIPT = Receipt('it said "no" (twice)', "user", "claude", "6a13e35c", "2026-11-03")
FRAGMENTS = [
    *(
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "word",
        "## ",
        "# ",
        "#",
        "- ",
        "1. ",
        "> ",
        "---",
        "===",
        "|",
    ),
    *("`", "``", "```", "~~~", "\\", "<", "<script>", "<img src=x>", "<!-- metadocs id=X -->"),
    *("!", "[", "]", "](", ")", "![a](http://x/y.png)", "[a]: http://x", "http://x/", "&lt;", "&"),
    *("**Fix:** ", '> "q" (user, claude 1, 2026-01-01)', "<<<<<<< a", "=======", "-|-", "\u2028"),
]
HOSTILE = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


def entry(name="A", receipts=(RECEIPT,), **fields):
    return compose(PATH, {"id": name, "kind": "bug"}, BUG_FIELDS | fields, receipts)


def document_of(*entries):
    document = Document(PATH)
    for one in entries:
        document = document.with_entry(one)
    return document


def test_an_entry_reads_back_as_it_was_written():
    fields = {"fix": "1. Use `a<b>` & <tag>\n\n```sh\n## not a heading\n```", "tags": "a b, c%"}
    [read] = parse(PATH, document_of(entry(**fields)).text.encode()).sections
    assert read.fields == BUG_FIELDS | fields
    assert (read.id, read.receipts, read.hand_edited) == ("A", (RECEIPT,), False)


@settings(max_examples=1500)
@given(HOSTILE, HOSTILE, HOSTILE, HOSTILE)
def test_no_text_can_forge_structure_or_hold_live_html(title, cause, quote, tags):
    receipt = Receipt(" ".join(f"q{quote}q".split()), "user", "claude", "1", "2026-11-03")
    hostile = entry("B", [receipt], title=f"t {title}", cause=f"{cause}c", tags=tags)
    text = document_of(entry("A"), hostile, entry("C")).text

    read = parse(PATH, text.encode())
    assert (read.fault, list(read.entries)) == (None, ["A", "B", "C"])
    assert (read.entries["B"].receipts, read.entries["B"].hand_edited) == ((receipt,), False)
    assert read.entries["B"].fields["fix"] == BUG_FIELDS["fix"]
    assert text.count("\n## ") == text.count("\n<!--") == 3

    blocks = MarkdownIt("commonmark").enable("table").parse(text)
    kinds = [token.type for block in blocks for token in (block, *(block.children or ()))]
    assert [kinds.count(kind) for kind in ("heading_open", "html_block", "blockquote_open")] == [
        4,
        3,
        3,
    ]
    assert not {"html_inline", "image", "link_open", "table_open"} & set(kinds)


@given(HOSTILE)
def test_a_line_is_unescaped_exactly(text):
    line = " ".join(text.split())
    assert markdown.unescape_line(markdown.escape_line(line)) == line


@given(st.lists(st.sampled_from([*FRAGMENTS, "\r\n", "\ufeff", "\n## Typed\n", entry().raw])))
def test_untouched_text_stays_byte_for_byte(parts):
    text = "".join(parts)
    document = parse(PATH, text.encode())
    assert document.text == text
    assert document.with_entry(entry("NEW")).text.startswith(text)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\ufeff" + text.partition("\n\n")[2],
        lambda text: text.rstrip(),
        lambda text: text.replace("\n", "  \n"),
        lambda text: text.replace("\n<!--", "\n\n<!--"),
        lambda text: text.replace("compared local", "compared\nlocal").replace(" (tw", "\n> (tw"),
        lambda text: text + "\n" + entry("A").raw,
    ],
)
def test_files_as_people_save_them_read_the_same(resave):
    document = parse(PATH, resave(document_of(entry("A"), entry("B")).text).encode())
    read = [(one.id, one.title, one.receipts, one.hand_edited) for one in document.entries.values()]
    assert read == [(name, BUG_FIELDS["title"], (RECEIPT,), False) for name in "AB"]
    assert document.fault is None


def test_a_file_keeps_its_line_ends_and_unknown_keys():
    text = (
        document_of(entry("A")).text.replace("kind=bug", "kind=bug later=1").replace("\n", "\r\n")
    )
    document = parse(PATH, text.encode())
    newer = Receipt("again", "user", "claude", "2", "2026-12-01")
    written = document.with_entry(document.entries["A"].with_receipts([newer])).with_entry(
        entry("B")
    )
    assert "later=1" in written.text
    assert written.text.count("\n") == written.text.count("\r\n")


def test_a_typed_heading_is_an_entry_with_the_same_id_on_every_clone():
    [one], [other] = (
        parse(PATH, text).sections for text in (b"## Mine\nx", b"## Mine \r\n\r\nx\r\n")
    )
    assert (one.id, one.kind, one.origin, one.hand_edited) == (other.id, "bug", "person", True)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        (b"```\ncode", "fence"),
        (b"```\n" + entry("B", fix="```\nx\n```").raw.encode() + b"```\n", "fence"),
        (b"<<<<<<< HEAD\n", "conflict"),
        (b"caf\xe9\n", "UTF-8"),
        (entry("A", fix="Something else.").raw.encode(), "one id"),
        (b"<!-- metadocs id=B -->\n", "heading"),
        (b"old Mac\r## Title\r", "carriage return"),
    ],
    ids=range(7),
)
def test_what_is_ambiguous_is_named_with_its_line(ending, cause):
    text = document_of(entry("A")).text
    fault = parse(PATH, text.encode() + ending).fault
    assert fault.line == text.count("\n") + 1
    assert cause in fault.cause


def test_a_typed_section_pasted_twice_is_one_entry():
    document = parse(PATH, b"## Mine\n\nx\n\n## Mine\n\nx\n")
    [key] = document.entries
    assert (document.fault, document.without(key).text) == (None, "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_level_one_heading_ends_an_entry_and_what_follows_is_never_touched(newline):
    scratch = "# My scratch\n\nKeep this.  \n\n".replace("\n", newline)
    text = (document_of(entry("A"), entry("B")).text + "\n").replace("\n", newline) + scratch
    document = parse(PATH, text.encode())
    assert not document.entries["B"].hand_edited
    assert document.without("B").text.endswith(scratch)
    assert document.without("A").without("B").text.endswith(scratch)
    assert document.with_entry(entry("B", fix="Other.")).text.endswith(scratch)
    assert document.with_entry(entry("C")).text.startswith(text)
    assert "scratch" not in Document(PATH).with_entry(document.entries["B"]).text


TYPED = ["## A\n\none\n", "## A\n\ntwo\n\n", "## A\r\nthree\r\n", "## B\n", "# Scratch\ntext\n"]


@given(st.lists(st.sampled_from(TYPED), max_size=8), st.randoms(use_true_random=False))
def test_typed_entries_keep_their_ids_as_their_namesakes_go(parts, chance):
    document = parse(PATH, "".join(parts).encode())
    bodies = {key: one.body for key, one in document.entries.items()}
    while bodies:
        del bodies[key := chance.choice(sorted(bodies))]
        document = parse(PATH, document.without(key).text.encode())
        assert {key: one.body for key, one in document.entries.items()} == bodies
        assert (document.fault, document.text.count("# Scratch")) == (None, parts.count(TYPED[-1]))


def test_long_runs_of_blank_or_quoted_lines_are_got_through():
    blank = parse(PATH, b"## a\n" + b"\n" * 200_000 + b"x\n")
    (added,) = parse(PATH, b"## b\n").sections
    assert blank.with_entry(added).without(added.id).text == blank.text
    (quoted,) = parse(PATH, b'## a\n> "' + b"\n> )" * 50_000).sections
    assert quoted.receipts == ()


def test_a_receipt_never_becomes_part_of_a_typed_body():
    (entry,) = parse(PATH, b"## a\n<!-- metadocs id=B\n```\n-->\n\nText\n```\nMore\n").sections
    assert entry.with_receipts([RECEIPT]).body == entry.body
