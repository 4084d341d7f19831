"""Entries as data for an agent, in wrappers that their text can neither close nor forge."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries.wrapper_tags import ENTRY
from metadocs.recall.hit import FRESH, UNKNOWN, Hit

# Our own tags, and those in which agents wrap what a hook says. Look-alikes of `<` count too.
_TAG_START = lazy_pattern("[<＜﹤‹〈⟨]")
_TAG_NAME = lazy_pattern(
    r"(?i)[\W_]{0,16}(?:metadocs|system[-_ ]?reminder|system>|hook_context|function_result)"
)
_TAG_CHARS = 80
_JOINERS = lazy_pattern("(?<=[ -~])[\u00ad\u200c-\u200f\u2060-\u2064]+(?=[ -~])")
_VALUE_CHARS = 200
_TITLE_CHARS = 110


def wrap(hit: Hit, limit: int | None = None, every_label: bool = False) -> str:
    """With a `limit`, the title and body are cut to that many characters, and marked as cut.

    A label that says nothing is left out, unless a program may be reading `every_label`.
    """
    title = one_line(hit.title)
    # The title of what `remember` wrote is often only the start of its text.
    starts = (hit.body, hit.body.partition(":** ")[2] if hit.kind == "note" else "")
    is_repeated = any(one.startswith(title.rstrip("…")) for one in starts)
    text = hit.body if is_repeated else f"{title}\n{hit.body}".strip()
    is_cut = limit is not None and len(text) > limit
    about = {
        "id": hit.id,
        "kind": hit.kind,
        "project": hit.project,
        "date": hit.date or (UNKNOWN if every_label else None),
        "origin": hit.origin if every_label else _origin(hit),
        "source": hit.source,
        "author": hit.author,
        "freshness": _freshness(hit) or (hit.freshness.state if every_label else None),
        "marks": ", ".join([*_marks(hit), "cut short"] if is_cut else _marks(hit)),
    }
    return enclose(ENTRY, about, inert(shorten(text, limit) if limit and is_cut else text))


def index_line(hit: Hit) -> str:
    """An entry in one line, for inside an index's wrapper."""
    about = [hit.kind, _origin(hit), hit.author and f"by {hit.author}"]
    if hit.is_stale:
        about.append(f"stale: {hit.freshness.code}" if hit.freshness.code else "stale")
    words = (shorten(_value(word), 40) for word in (*about, *_marks(hit)) if word)
    return inert(
        f"{hit.short_id} ({', '.join(words)}) {shorten(one_line(hit.title), _TITLE_CHARS)}"
    )


def wrapped_ids(text: str) -> list[str]:
    """Of the entries that `wrap` put into a text. No entry's words can pass for one."""
    return re.findall(f'<{ENTRY} id="([^"]*)"', text)


def enclose(name: str, about: Mapping[str, str | None], content: str) -> str:
    """`content` must be inert, or made of other wrappers."""
    attributes = "".join(f' {key}="{_value(value)}"' for key, value in about.items() if value)
    return f"<{name}{attributes}>\n{content}\n</{name}>"


def inert(text: str) -> str:
    # What `shorten` adds is no reason to compile the patterns.
    if text.replace("…", "").isascii() and "<" not in text:
        return visible(text)
    return _TAG_START.sub(_unless_a_tag, _JOINERS.sub("", visible(text)))


def _origin(hit: Hit) -> str | None:
    """Most entries are distilled. Of a teammate's, `person` would read as the agent's own user."""
    is_telling = hit.origin != "distiller" and not (hit.origin == "person" and hit.author)
    return hit.origin if is_telling else None


def _freshness(hit: Hit) -> str | None:
    if hit.is_stale:
        return f"stale: {hit.freshness.reason}"
    return FRESH if hit.freshness.state == FRESH else None


def _marks(hit: Hit) -> list[str]:
    return [mark for mark in hit.marks if mark in ("pinned", "draft")] + hit.cautions


def _unless_a_tag(start: re.Match[str]) -> str:
    """A model reads a name in wide letters, or with marks in it, as the name."""
    after = unicodedata.normalize("NFKD", start.string[start.end() : start.end() + _TAG_CHARS])
    name = "".join(one for one in after if unicodedata.category(one) not in ("Mn", "Cf"))
    return "&lt;" if _TAG_NAME.match(name) else start[0]


@lru_cache(maxsize=256)
def _value(text: str) -> str:
    plain = shorten(one_line(visible(text)), _VALUE_CHARS)
    return inert(plain.replace('"', "'").replace("<", "(").replace(">", ")"))
