"""Untrusted text as HTML. Nothing in it can run, load, or hide where a link leads."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from metadocs.base.language import FILLER
from metadocs.base.patterns import lazy_pattern
from metadocs.base.text import one_line, shorten, visible
from metadocs.entries.entry import Entry
from metadocs.entries.markdown import unescape

_EXCERPT_CHARS = 260
_CODE_SPAN = re.compile(r"`([^`]+)`")
_LABEL = re.compile(r"\*\*([A-Z][a-z ]{1,10}:)\*\*")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.MULTILINE)
# What the check of a receipt ignores.
_IGNORED = lazy_pattern(r"[\s*_`~]")
_QUOTE_MARKS = "\"'‘’‚“”„«»"


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://")) and bool(_host_of(url))


class _Renderer(RendererHTML):
    def link_open(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        address = str(tokens[at].attrs["href"])
        return f'<a href="{escape(address)}" rel="noreferrer" target="_blank">'

    def link_close(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        opener = next(tokens[one] for one in range(at, -1, -1) if tokens[one].type == "link_open")
        if opener.info == "auto":
            return "</a>"
        about = f"{_host_of(str(opener.attrs['href']))} {opener.attrs.get('title', '')}"
        return f'</a> <span class="host">({escape(about.strip())})</span>'

    def image(self, tokens: Sequence[Token], at: int, *_: object) -> str:
        target = f"{tokens[at].attrs['src']} {tokens[at].attrs.get('title', '')}"
        return str(escape(f"![{tokens[at].content}]({target.strip()})"))


_MARKDOWN = _Parser("js-default", {"html": False}, renderer_cls=_Renderer)
# A link's definition would be text that an agent reads and the page does not show.
_MARKDOWN.disable("reference")


def markdown(text: str) -> Markup:
    tokens = _MARKDOWN.parse(visible(text))
    for token in tokens:
        # A table's alignment, which the content policy would block.
        token.attrs.pop("style", None)
        if token.type.startswith("heading_"):
            token.tag = "h3"
    return Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def line(text: str) -> Markup:
    """Plain text, except that what is in backticks is set as code."""
    parts = _CODE_SPAN.split(visible(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )


def excerpt(entry: Entry) -> Markup:
    prose = _FENCE.sub("", unescape(entry.body[: 4 * _EXCERPT_CHARS]))
    short = shorten(one_line(prose), _EXCERPT_CHARS)
    if short.rstrip(".") == entry.title:
        return Markup()
    # The labels stay, or what was rejected would read as decided.
    parts = _LABEL.split(short + "`" * (short.count("`") % 2))
    if len(parts) == 3 and not parts[0]:
        return line(parts[2].lstrip())
    return Markup().join(
        Markup("<b>{}</b>").format(part) if place % 2 else line(part)
        for place, part in enumerate(parts)
    )


def highlight(text: str, quote: str) -> Markup:
    """Plain text with a quote marked, found as loosely as its receipt was checked."""
    text = visible(text)
    letters = (
        f"[{_QUOTE_MARKS}]" if letter in _QUOTE_MARKS else re.escape(letter)
        for letter in _IGNORED.sub("", visible(quote))
    )
    found = re.search(f"`?{f'{_IGNORED.pattern}*+'.join(letters)}`?", text)
    if not found or not found[0].strip("`"):
        return escape(text)
    before, after = text[: found.start()], text[found.end() :]
    return Markup("{}<mark>{}</mark>{}").format(before, found[0], after)


def with_words_marked(text: str, query: str) -> Markup:
    """Plain text, with each word marked that starts like one of the query's."""
    words = [one for one in re.findall(r"\w{2,}", query[:1_000].lower()) if one not in FILLER]
    parts = (
        re.split(rf"(?i)\b((?:{'|'.join(words)})\w*)", visible(text)) if words else [visible(text)]
    )
    return Markup().join(
        Markup("<mark>{}</mark>").format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
