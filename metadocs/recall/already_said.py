"""Whether a checkout's instructions already say what an entry says.

A repeat costs a few tokens, but a rule that is wrongly left out is never followed. And "use tabs"
is one word from "use spaces". So a sentence is said only if one sentence there has all its words.
"""

import html
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from metadocs.base.language import NEGATION, clauses, content_words
from metadocs.recall.hit import Hit
from metadocs.recall.passages import Passage, passages

# A shorter title names a subject, and claims nothing.
_TITLE_WORDS = 4
# With less of its words, the instructions speak of a narrower case.
_LEAST_SHARE = 0.5
# Stands for any negation, so that its place in a sentence can be compared.
_NOT = "0not"
_ONLY_FORCE = frozenset(content_words("always must please"))
_FORBIDS = re.compile(
    r"(?i)\W*(?:you must |things to |what )?"
    r"(?:never|(?:do )?not|don['’]ts?|avoid)(?: to)?(?: do)?\W*"
)
# `content_words` takes most of these for filler.
_CONDITION = re.compile(r"\b(?:before|after|only|unless|except|until|if|when|or)\b")
_CONTRAST = re.compile(r"(?i)\b(?:over|instead|than|to|into|from|before|after|then)\b")
_CODE = re.compile(r"`([^`]+)`")
_ASIDE = re.compile(r"\s\([^()]*\)")
_OUR_LABEL = re.compile(r"\*\*(?:Rule|Fact|Gotcha|Snippet|Decided|Why|When|Steps|Check):\*\*")


class _Sentence(NamedTuple):
    text: str
    words: list[str]
    # Its heading and lead-in.
    above: str
    # One of those with a negation that may or may not reach this far.
    doubt: str


class Instructions:
    """Only passages that may match are taken apart, since a session's start waits for this."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._whole = "\n".join(self._texts).casefold()
        self._holders = cache(self._passages_with)

    def say_all_of(self, hit: Hit) -> bool:
        # In a typed entry the heading may be the rule, and the body only a remark.
        is_title_a_claim = hit.hand_edited or not hit.body
        return self.say(f"{hit.title}\n\n{hit.body}" if is_title_a_claim else hit.body)

    def say_the_line_of(self, hit: Hit) -> bool:
        """For an entry of which only the title would be given."""
        is_claim = len(set(_words(hit.title))) >= _TITLE_WORDS
        return (is_claim and self.say(hit.title)) or self.say_all_of(hit)

    def say(self, markdown: str) -> bool:
        own = (one for passage in _passages(html.unescape(markdown)) for one in _sentences(passage))
        first = next(own, None)
        return bool(first and self._have(first) and all(map(self._have, own)))

    def _have(self, ours: _Sentence) -> bool:
        # A stem is the start of its word, so it is in any text that has the word.
        stems = sorted(set(ours.words) - {_NOT}, key=len, reverse=True)
        if not stems or not all(stem in self._whole for stem in stems):
            return False
        return any(
            _repeats(ours, theirs)
            for passage, text in self._holders(stems[0])
            if all(stem in text for stem in stems)
            for theirs in _sentences(passage)
        )

    def _passages_with(self, stem: str) -> list[tuple[Passage, str]]:
        return [one for one in self._passages if stem in one[1]]

    @cached_property
    def _passages(self) -> list[tuple[Passage, str]]:
        found = (one for text in self._texts for one in _passages(text))
        return [(one, " ".join(one).casefold()) for one in found]


def _repeats(ours: _Sentence, theirs: _Sentence) -> bool:
    own, whole = set(ours.words), f"{theirs.above} {theirs.text}"
    if ours.doubt != theirs.doubt or ours.words.count(_NOT) != theirs.words.count(_NOT):
        return False
    if not own <= {*theirs.words, *_words(theirs.above)} or not _has_code_of(ours, whole):
        return False
    main = _ASIDE.sub("", theirs.text)
    if len(own.intersection(_words(main))) < _LEAST_SHARE * len(set(_words(main))):
        return False
    if not _conditions(main) <= _conditions(ours.text) <= _conditions(whole):
        return False
    # "Use pnpm, not npm" has the words of its opposite.
    is_ordered = _NOT in own or _CONTRAST.search(ours.text)
    return not is_ordered or _order(ours, theirs) == _order(theirs, ours)


def _has_code_of(ours: _Sentence, text: str) -> bool:
    """In backticks or as bare words. `make test` is not in `make test-all`."""
    bare = f" {_CODE.sub(' ', text).rstrip('.')} "
    missing = set(_CODE.findall(ours.text)) - set(_CODE.findall(text))
    return all(f" {code} " in bare for code in missing)


def _order(one: _Sentence, other: _Sentence) -> list[str]:
    return [word for word in one.words if word in other.words]


def _conditions(text: str) -> set[str]:
    return set(_CONDITION.findall(text.lower()))


def _passages(markdown: str) -> Iterator[Passage]:
    return passages(_OUR_LABEL.sub("", markdown))


def _sentences(passage: Passage) -> Iterator[_Sentence]:
    above = (passage.heading, clauses(passage.lead_in)[-1])
    is_forbidden = any(map(_FORBIDS.fullmatch, above))
    doubt = "" if is_forbidden else " ".join(filter(NEGATION.search, above))
    # Emphasis would hide the full stop before it.
    for text in clauses(passage.text.replace("**", "")):
        # "Do not:" is counted with each item under it.
        if (words := _words(text)) and not (words == [_NOT] and text.endswith(":")):
            words = [_NOT, *words] if is_forbidden and _NOT not in words else words
            yield _Sentence(text, words, f"{passage.heading} {passage.lead_in}", doubt)


@lru_cache(maxsize=1_024)
def _words(text: str) -> list[str]:
    marked = NEGATION.sub(f" {_NOT} ", text.replace("cannot", "can not"))
    return [word for word in content_words(marked) if word not in _ONLY_FORCE]
