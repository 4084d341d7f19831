"""A page's markdown. Whatever came from an entry stays text."""

from collections.abc import Callable, Iterator

from metadocs.base.text import counted, one_line, shorten, visible
from metadocs.entries.front_page.anchors import Anchors
from metadocs.entries.front_page.contents import Contents, Row
from metadocs.entries.front_page.seal import sealed
from metadocs.entries.kinds import KINDS
from metadocs.entries.markdown import as_code, as_words

_TITLE_CHARS = 160
_RULE_CHARS = 400
_NAME_CHARS = 40
_PLACE_CHARS = 120
_LINK_CHARS = 400
_FEWEST_FOR_CONTENTS = 4

# Whether a text has something that must not be written to the repo, such as a secret.
IsUnfit = Callable[[str], bool]


def page_of(contents: Contents, is_unfit: IsUnfit) -> bytes:
    """What people commit themselves has passed no gate, so an entry may have to be left off."""
    placed = list(_rows_with_headings(contents))
    text = _text(contents)
    # Also as it was written, since cutting or escaping could hide half of a secret.
    written = dict.fromkeys(one for heading, row in placed for one in _as_written(heading, row))
    if is_unfit("\n\n".join([text, *(one for one in written if f"[{one}]" not in text)])):
        texts = ((row, [_line(row), *_as_written(heading, row)]) for heading, row in placed)
        text = _text(_without(contents, {row for row, each in texts if any(map(is_unfit, each))}))
        if is_unfit(text):
            text = _text(_without(contents, {row for _, row in placed}))
    return sealed(text, contents.source)


def _rows_with_headings(contents: Contents) -> Iterator[tuple[str, Row]]:
    for section in ({"": contents.rules + contents.others}, contents.by_place, contents.by_subject):
        yield from ((heading, row) for heading, rows in section.items() for row in rows)


def _as_written(heading: str, row: Row) -> tuple[str, ...]:
    return heading, row.title, row.author, row.statement


def _without(contents: Contents, unfit: set[Row]) -> Contents:
    def kept(rows: list[Row]) -> list[Row]:
        return [row for row in rows if row not in unfit]

    return contents._replace(
        rules=kept(contents.rules),
        by_place={key: some for key, rows in contents.by_place.items() if (some := kept(rows))},
        by_subject={key: some for key, rows in contents.by_subject.items() if (some := kept(rows))},
        others=kept(contents.others),
    )


def _text(contents: Contents) -> str:
    return "\n\n".join(_blocks(contents)) + "\n"


def _blocks(contents: Contents) -> Iterator[str]:
    label, counts, rules, by_place, by_subject, others = contents
    sections = {
        "By part of the code": [(_place(place), rows) for place, rows in by_place.items()],
        "By subject": [(_words(tag, _NAME_CHARS), rows) for tag, rows in by_subject.items()],
    }
    groups = [group for section in sections.values() for group in section]
    files = (f"[{counted(count, kind)}]({KINDS[kind].file})" for kind, count in counts.items())
    yield f"# {_words(label, _PLACE_CHARS)}"
    yield (
        f"What was worked out about this project: {', '.join(files)}. These are notes from the "
        "past, so check them against the code. This page is generated: to change an entry, follow "
        "its link."
    )
    if rules:
        yield from ("## Rules", _list(rules))
    if len(groups) >= _FEWEST_FOR_CONTENTS:
        yield "## Contents"
        yield "\n".join(_table_of_contents([label, *["Rules"] * bool(rules)], sections))
    for title, section in sections.items():
        if section:
            yield f"## {title}"
        for heading, rows in section:
            yield from (f"### {heading}", _list(rows))
    if others:
        yield from ("## Other entries" if groups or rules else "## Entries", _list(others))
    listed = len(rules) + len(others) + sum(len(rows) for _, rows in groups)
    if more := sum(counts.values()) - listed:
        yield f"Not listed here, but in the files above: {counted(more, 'entry', 'entries')}."


def _table_of_contents(
    headings_above: list[str], sections: dict[str, list[tuple[str, list[Row]]]]
) -> Iterator[str]:
    anchors = Anchors()
    for heading in (*headings_above, "Contents"):
        anchors.next(heading)
    for title, section in sections.items():
        if section:
            anchors.next(title)
            links = (f"[{one}](#{anchors.next(one)}) ({len(rows)})" for one, rows in section)
            yield f"- {title}: {' · '.join(links)}"


def _list(rows: list[Row]) -> str:
    return "\n".join(map(_line, rows))


def _line(row: Row) -> str:
    link = row.link if len(row.link) <= _LINK_CHARS else row.link.partition("#")[0]
    parts = [f"[{_words(row.title, _TITLE_CHARS) or 'Untitled'}]({link})", row.kind, row.date]
    parts += [_words(row.author, _NAME_CHARS), *(f"_{mark}_" for mark in row.marks)]
    statement = _words(row.statement, _RULE_CHARS)
    return f"- {' · '.join(filter(None, parts))}" + (statement and f"\\\n  {statement}")


def _place(place: str) -> str:
    return "Top folder" if place == "./" else as_code(shorten(place, _PLACE_CHARS))


def _words(text: str, most: int) -> str:
    return as_words(shorten(one_line(visible(text)), most))
