"""The names and paths by which commits are matched to an entry.

They are looser than those of `recall/freshness`: here a false one costs a model's look, and there
a false mark.
"""

import re
from dataclasses import dataclass

from metadocs.base.language import content_words
from metadocs.entries.entry import Entry

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{3,79}")
TICKET = re.compile(r"\b[A-Z]{2,10}-\d{2,}\b")
_SPAN = re.compile(r"`+([^`\n]+)`+")
_URL_OR_PLACEHOLDER = re.compile(r"\w+://\S*|<[^<>\n]{1,60}>")
_PATH = re.compile(r"(?<![\w/.-])(?:[\w.-]+/)*[\w-]+(?:\.[\w-]+)*\.[a-z]{1,5}(?![\w/(-]|\.\w)")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]")
_JOINT = re.compile(r"_|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|__tests__/|spec/|test_)|[._](?:test|spec)\.\w+$")
# What these fields name is not meant to be in the code.
_NOT_RELIED_ON = ("rejected", "dead_ends", "tags", "topic", "type", "scope")
_MOST = 40


@dataclass(frozen=True)
class Names:
    words: tuple[str, ...]
    # Whole paths, or their ends. Some may turn out to be no file, as `config.debug`.
    paths: tuple[str, ...]

    @classmethod
    def of(cls, entry: Entry) -> "Names":
        told = (value for name, value in entry.fields.items() if name not in _NOT_RELIED_ON)
        text = _URL_OR_PLACEHOLDER.sub(" ", "\n".join(told))
        paths = [*_PATH.findall(text), *entry.basis.files]
        text = _PATH.sub(" ", text)
        words = list(filter(is_compound, IDENTIFIER.findall(text)))
        words += IDENTIFIER.findall(" ".join(_SPAN.findall(text)))
        return cls(tuple(dict.fromkeys(words))[:_MOST], tuple(dict.fromkeys(paths))[:_MOST])


def is_compound(word: str) -> bool:
    """As `load_cart` or `LoadCart`, which unlike `load` mean one thing wherever they occur."""
    return bool(_COMPOUND.search(word))


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def terms(text: str) -> frozenset[str]:
    """Its stemmed words, with compound names taken apart."""
    return frozenset(content_words(_JOINT.sub(" ", text)))


def endings(path: str) -> list[str]:
    """Each way in which an entry may name this file."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
