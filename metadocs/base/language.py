"""The rules of text: where sentences end, what negates, and which words carry meaning.

Tombstones and the record of what was served store hashes of `content_words`, and what `NEGATION`
found. A change to either would let forgotten entries come back.
"""

import re
from functools import lru_cache

from metadocs.base.patterns import lazy_pattern

# Scripts whose words run together or take particles, as ranges for a character class: kana, Han
# and Thai, and then also Lao, Burmese, Khmer and Hangul.
_PAIRED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_RARE_HAN = "\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = f"{_PAIRED}{_RARE_HAN}\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7af"

_WORD = lazy_pattern(rf"(?=([{_PAIRED}]{{2}}))|([^\W{_PAIRED}]+)")
FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and any are as at be because been before but by can could did
        do does each for from get got had has have how i if in into is it its just me more my no
        not now of on once one only or our out s should so some t than that the their them then
        there these they this those to too up us very was we were what when where which while who
        why will with would you your""",
    )
)

NEGATION = lazy_pattern(r"(?i)\b(?:never|not|no|avoid|stop|without)\b|n['’]t\b")
_NEGATED = lazy_pattern(rf"{NEGATION.pattern}|\b(?:nor|dont|cannot)\b")

# Not the full stop of "e.g.", "etc.", "…" or a list's number.
_NO_ABBREVIATION = (
    r"(?<!\b[a-z]\.[a-z]\.)(?<!\b(?:vs|cf|mr|ms|dr)\.)(?<!\b(?:etc|mrs)\.)(?<!\bapprox\.)"
    r"(?<!\.\.\.)(?<!^\d\.)"
)
_FULL_STOP = lazy_pattern(rf"(?im)(?<=\.){_NO_ABBREVIATION}\s+|\n|。")
_SENTENCE_END = lazy_pattern(rf"(?im)(?<=[.!?]){_NO_ABBREVIATION}\s+|\n|(?<=[。！？])")
_CLAUSE_END = lazy_pattern(rf"{_SENTENCE_END.pattern}|(?<=;)\s+|(?<=；)")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def clauses(text: str) -> list[str]:
    """Sentences, also split at semicolons."""
    return _CLAUSE_END.split(text)


def up_to_full_stop(text: str) -> str:
    return _FULL_STOP.split(text, maxsplit=1)[0].rstrip(".")


def is_negated(text: str) -> bool:
    return bool(_NEGATED.search(text))


def content_words(text: str) -> list[str]:
    """Stemmed. Unspaced scripts are taken two characters at a time."""
    words = (pair or word for pair, word in _WORD.findall(text.casefold()))
    return [_stem(word) for word in words if word not in FILLER]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    return re.sub(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$", "", word)
