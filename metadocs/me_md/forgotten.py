"""Keeping out what the person has told the store to forget, which it holds as salted hashes.

The method `thou-stems-1` has no definition but its own code. Each of its stems is the start of a
word, at times with a `y` added, so trying all of those finds what it finds, and a little more.
"""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import msgspec

from metadocs.base.errors import Failure
from metadocs.me_md.store import MeMdStore

_FILE = "forgotten.json"
_METHOD = "thou-stems-1"
_SHORTEST_STEM = 3
_HASH_CHARS = 16


@dataclass(frozen=True)
class _ForgottenItem:
    method: str
    lines: Any = None


@dataclass(frozen=True)
class _Stored:
    salt: str
    items: list[_ForgottenItem]


class Forgotten:
    def __init__(self, store: MeMdStore) -> None:
        try:
            content = store.read(_FILE)
            stored = _Stored("", [])
            if content is not None:
                stored = msgspec.json.decode(content, type=_Stored)
            self._salt = bytes.fromhex(stored.salt)
            known = (item.lines for item in stored.items if item.method == _METHOD)
            sentences = [one for lines in known for one in msgspec.convert(lines, list[set[str]])]
        except (OSError, ValueError):
            raise Failure(
                "me_md_unusable",
                f"Nothing is offered: {store.root / _FILE} cannot be read, so a proposal could "
                "bring back what you had it forget.",
                "Mend that file, or delete it.",
            ) from None
        # A sentence matches with or without its negation.
        self._sentences = [one - {self._hash("not")} for one in sentences]

    def occurs_in(self, line: str) -> bool:
        if not self._sentences:
            return False
        hashes = set(map(self._hash, _possible_stems(line)))
        return any(one and 3 * len(one & hashes) >= 2 * len(one) for one in self._sentences)

    def _hash(self, stem: str) -> str:
        return hashlib.sha256(self._salt + stem.encode()).hexdigest()[:_HASH_CHARS]


def _possible_stems(line: str) -> set[str]:
    plain = re.sub("['’]", "", unicodedata.normalize("NFKC", line).lower())
    words = set(re.findall(r"[^\W_]+", plain))
    starts = {word[:end] for word in words for end in range(_SHORTEST_STEM, len(word))}
    return words | starts | {f"{start}y" for start in starts}
