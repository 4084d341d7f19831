"""A markdown file as its front matter and a tree of sections."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt

from metadocs.base.text import one_line

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){0,200}?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FRONT_MATTER_CHARS = 10_000
_KEY = re.compile(r"(?m)^[ \t]*([\w-]+):(?:[ \t]+(.*))?$")
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"\*\*|(?<!\S)[*_](?=[^\W_])|(?<=[^\W_])[*_](?!\S)")
# On some keyboards the key for `#` is held a moment too long, and the space is a hard one.
_MARK_AND_HARD_SPACE = re.compile(r"(?m)^(#{1,6}|[-*])\u00a0")
_BULLET = re.compile(r"\s*(?:[-*+]|[0-9]{1,9}[.)])\s+")


@dataclass(frozen=True)
class Block:
    """A paragraph, a table, some code, or one item of a list."""

    text: str
    is_item: bool = False
    is_code: bool = False

    @property
    def unlisted(self) -> str:
        """An item without its bullet."""
        if not (bullet := self.is_item and _BULLET.match(self.text)):
            return self.text
        first, _, rest = self.text[bullet.end() :].partition("\n")
        return f"{first}\n{textwrap.dedent(rest)}".strip()


@dataclass
class Section:
    title: str
    level: int
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def flattened(self) -> Iterator[Block]:
        """With its subsections, under headings low enough to stay inside one entry."""
        yield from self.blocks
        for child in self.children:
            if inner := list(child.flattened()):
                yield Block(f"{'#' * max(child.level, 3)} {child.title}")
                yield from inner


@dataclass(frozen=True)
class Outline:
    # By lower-case key, whatever its depth. A list is joined with commas.
    front: Mapping[str, str]
    # Titled by the file's one top heading, if it has that.
    root: Section


def outline(text: str) -> Outline:
    """`text` has plain line ends."""
    front: dict[str, str] = {}
    if (found := _FRONT_MATTER.match(text)) and _KEY.search(found[1]):
        front, text = _front_matter(found[1][:_FRONT_MATTER_CHARS]), text[found.end() :]
    root = _sections(_MARK_AND_HARD_SPACE.sub(r"\1 ", text))
    if len(root.children) == 1 and (root.children[0].level == 1 or not root.blocks):
        [only] = root.children
        root = Section(only.title, only.level, root.blocks + only.blocks, only.children)
    return Outline(front, root)


def joined(blocks: list[Block]) -> str:
    gaps = ("\n" if one.is_item and other.is_item else "\n\n" for one, other in pairwise(blocks))
    return "".join(gap + one.text for gap, one in zip(["", *gaps], blocks, strict=False))


def plain(line: str) -> str:
    """Without its links and emphasis."""
    return one_line(_EMPHASIS.sub("", _LINK.sub(r"\1", line)))


def _sections(text: str) -> Section:
    tokens, lines = _parser().parse(text), text.split("\n")
    starts = [
        (token.map[0], place)
        for place, token in enumerate(tokens)
        if token.map
        if (token.type == "list_item_open" and token.level == 1) or token.level == 0
        if not token.type.endswith("_list_open")
    ]
    nesting = [Section("", 0)]
    # Up to the next block, since the definition of a link is no token.
    for (start, place), (end, _) in pairwise([*starts, (len(lines), 0)]):
        token = tokens[place]
        if token.type == "heading_open" and token.map:
            section = Section(plain(tokens[place + 1].content), int(token.tag[1]))
            nesting = [one for one in nesting if one.level < section.level]
            nesting[-1].children.append(section)
            nesting.append(section)
            start = token.map[1]
        written = "\n".join(map(str.rstrip, lines[start:end])).strip("\n")
        if token.type == "html_block":
            written = _COMMENT.sub("", written).strip()
        if token.type == "code_block":
            # An entry's body is stored without the white space at its start.
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", written))])
            written = f"{fence}\n{textwrap.dedent(written)}\n{fence}"
        if written and token.type != "hr":
            is_code = token.type in ("fence", "code_block")
            nesting[-1].blocks.append(Block(written, token.type == "list_item_open", is_code))
    return nesting[0]


def _front_matter(text: str) -> dict[str, str]:
    try:
        loaded = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # Agents write values such as `description: Note: …`, which YAML forbids.
        loaded = {key: value.strip("\"' ") for key, value in _KEY.findall(text)}
    if not isinstance(loaded, dict):
        return {}
    inner = (pair for one in loaded.values() if isinstance(one, dict) for pair in one.items())
    found = {}
    for key, value in (*inner, *loaded.items()):
        words = value if isinstance(value, list) else [value]
        if said := one_line(", ".join(one for one in words if isinstance(one, str))):
            found[key.lower()] = said
    return found


@cache
def _parser() -> MarkdownIt:
    # Blocks are all that is needed, and the time of parsing within them is not linear.
    return MarkdownIt("commonmark").enable("table").disable("inline")
