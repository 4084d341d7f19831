"""The words that carry a text's meaning, for comparing texts."""

import re
from functools import lru_cache

# Scripts written without spaces are taken two characters at a time.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]+)")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        """a about after all also an and any are as at be because been before but by can could did
        do does each for from get got had has have how i if in into is it its just me more my no
        not now of on once one only or our out s should so some t than that the their them then
        there these they this those to too up us very was we were what when where which while who
        why will with would you your""",
    )
)


def content_words(text: str) -> list[str]:
    words = (pair or word for pair, word in _WORD.findall(text.casefold()))
    return [_stem(word) for word in words if word not in _FILLER]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    return re.sub(r"(?<=...)(?:ing|ed|es|e|(?<!s)s)$", "", word)
