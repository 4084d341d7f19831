"""Turning any text into words. Entries and queries go through the same steps."""

import re
import unicodedata
from functools import lru_cache

from metadocs.base.language import UNSPACED
from metadocs.base.patterns import lazy_pattern

_TOKEN = re.compile(r"[^\W_]+(?:[_-]+[^\W_]+)*")
_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z0-9]+")
_ESCAPE = re.compile(r"\x1b\[[0-9;]*m|['’](?:s|t|re|ve|ll|d|m)\b")
_FOLDERS = re.compile(r"(?<![\w.~@-])[\w.~@-]*+[/\\](?:[\w.~@-]++[/\\])++")
_STROKED = str.maketrans("øØłŁđĐı", "oOlLdDi")
_LIGATURES = str.maketrans({"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"})
_LONGEST = 80
_TO_SPACES = [one if one.isalnum() or one in "_-" else " " for one in map(chr, range(128))]
# To the end of a word that has more than small letters and digits, and a capital before a letter.
_NOT_PLAIN = lazy_pattern(r"[^a-z0-9 ](?:(?<![A-Z])|(?<=[^ ].)|(?![a-z]))[^ ]*")


def tokens(text: str) -> list[str]:
    """Words and identifiers as they are written, less their accents."""
    return _TOKEN.findall(folded(text))


def folded(text: str) -> str:
    """Without colours and accents."""
    if "'" in text or "’" in text or "\x1b" in text:
        text = _ESCAPE.sub("", text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKD", text).translate(_STROKED | _LIGATURES)
    marks = {ord(one): None for one in set(text) if _is_accent(one)}
    return spaced(unicodedata.normalize("NFC", text.translate(marks)))


def without_folders(text: str) -> str:
    return _FOLDERS.sub(" ", text)


@lru_cache(maxsize=100_000)
def parts(token: str) -> tuple[str, ...]:
    """An identifier's parts, or a run of an unspaced script two characters at a time."""
    if is_unspaced(token[0]):
        return tuple(token[at : at + 2] for at in range(max(len(token) - 1, 1)))
    found = _PART.findall(token) if token.isascii() else re.split("[_-]+", token)
    return tuple(part.casefold()[:_LONGEST] for part in found)


def joined(token: str) -> str:
    return token.replace("_", "").replace("-", "").casefold()[:_LONGEST]


def indexed(text: str) -> str:
    """The parts in order, so that phrases match, and then the other ways to spell each token."""
    text = folded(text).translate(_TO_SPACES)
    if max(map(len, text.split()), default=0) > _LONGEST:
        return " ".join(_spellings(text))
    pieces: list[str] = []
    others, end = [], 0
    # Most words are their own only part, and are passed over.
    for found in _NOT_PLAIN.finditer(text):
        start = text.rfind(" ", 0, found.start()) + 1
        in_parts, other = _spellings(text[start : found.end()])
        pieces += text[end:start].lower(), in_parts
        others.append(other)
        end = found.end()
    return " ".join([*pieces, text[end:].lower(), *others])


def _spellings(text: str) -> tuple[str, str]:
    found = _TOKEN.findall(text)
    extra: list[str] = []
    for token in found:
        if is_unspaced(token[0]):
            extra += token
        elif len(parts(token)) > 1:
            extra.append(joined(token))
    return " ".join([part for token in found for part in parts(token)]), " ".join(extra)


def is_unspaced(character: str) -> bool:
    # The pattern is slow to compile, so it waits for the first letter that may need it.
    return character >= "\u0e00" and bool(re.match(f"[{UNSPACED}]", character))


def _is_accent(character: str) -> bool:
    # The voicing marks of kana make another letter, and NFC puts them back.
    return unicodedata.category(character)[0] == "M" and character not in "\u3099\u309a"


def spaced(text: str) -> str:
    """With a space wherever an unspaced script begins or ends."""
    letters = "".join(filter(is_unspaced, set(text)))
    return re.sub(f"[{letters}]+", r" \g<0> ", text) if letters else text
