"""Whether two entries tell the same story.

A missed twin is clutter, but a false one loses knowledge, so any sign of a real difference wins.
Only hashes are compared, so that a tombstone can keep a story out without keeping its text.
"""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from metadocs.base.language import NEGATION, content_words
from metadocs.entries.kinds import KINDS

# The share of words that twins have in common.
ALIKE = 0.65
_ALIKE_WITH_SAME_TITLE = 0.45
_ALIKE_WITH_SAME_EVIDENCE = 0.3
# A draft is verbatim and a model paraphrases, so this is a share of the smaller entry's words.
_DRAFT_COVERED = 0.6
FEWEST_DRAFT_WORDS = 7
_RETOLD = 0.4
# The share of their new words that two updates have in common when they make one change.
_SAME_CHANGE = 0.5
_PHRASE_WORDS = 4
_SKETCH_BITS = 1024
_CONTRAST = re.compile(r"\b(?:over|not|instead|than|to|vs|before|after|from)\b", re.IGNORECASE)

# Whether something that the person removed is coming back. What only may be is held.
Recurrence = Literal["surely", "perhaps", "no"]


@dataclass(frozen=True)
class Fingerprint:
    family: str
    title: tuple[int, ...]
    words: frozenset[int]
    # Words of the title that the rest of the entry repeats, and its numbers.
    subject: frozenset[int]
    numbers: frozenset[int]
    # Runs of words that come straight from the dialogue.
    evidence: frozenset[int]
    # Whether the claim has a "not" or "never", and whether its quotes do.
    negated: bool
    quotes_negated: bool
    # The title sets one thing against another, so the order of its words matters.
    contrasts: bool
    draft: bool

    @cached_property
    def sketch(self) -> tuple[int, int]:
        """The words as bits, and how many of them fell on a bit that was taken."""
        bits = sum({1 << word % _SKETCH_BITS for word in self.words})
        return bits, len(self.words) - bits.bit_count()


def fingerprint(
    kind: str, title: str, body: str, quotes: Sequence[str], draft: bool
) -> Fingerprint:
    title_words, body_words = content_words(title), content_words(body)
    quoted = [content_words(quote) for quote in quotes]
    repeated = set(body_words).union(*quoted)
    every = {*title_words, *body_words} or {title + body}
    verbatim = [*quoted, body_words] if draft else quoted
    return Fingerprint(
        family=KINDS[kind].family if kind in KINDS else kind,
        title=tuple(map(_hash, title_words)),
        words=_hashes(every),
        subject=_hashes(word for word in title_words if word in repeated or _has_digit(word)),
        numbers=_hashes(filter(_has_digit, every)),
        evidence=_hashes(phrase for words in verbatim for phrase in _phrases(words)),
        negated=bool(NEGATION.search(title) or NEGATION.search(re.split(r"\. |\n", body)[0])),
        quotes_negated=any(map(NEGATION.search, quotes)),
        contrasts=bool(_CONTRAST.search(title)),
        draft=draft,
    )


def word_hashes(text: str) -> frozenset[int]:
    """A text in the terms of `Fingerprint.words`."""
    return _hashes(content_words(text))


def words_of(text: str) -> frozenset[int]:
    """As they are recorded for what an agent was served."""
    # "Now" is filler elsewhere, but here it tells of a change.
    return word_hashes(re.sub(r"(?i)\bnow\b", "nowadays", text))


def are_twins(one: Fingerprint, other: Fingerprint) -> bool:
    """`TwinFinder` knows each way in which this can hold."""
    # Most pairs share too few words for any test below, and the sketches tell that quickly.
    bits, doubled = one.sketch
    at_most = (bits & other.sketch[0]).bit_count() + doubled
    if at_most < _ALIKE_WITH_SAME_EVIDENCE * len(one.words) and one.draft == other.draft:
        return False
    same_evidence = not one.evidence.isdisjoint(other.evidence)
    if one.family != other.family or _opposed(one, other, same_evidence):
        return False
    shared = len(one.words & other.words)
    if one.draft != other.draft:
        covered = shared / min(len(one.words), len(other.words))
        if same_evidence and covered >= _ALIKE_WITH_SAME_EVIDENCE:
            return True
        if covered >= _DRAFT_COVERED and shared >= FEWEST_DRAFT_WORDS:
            return True
    alike = shared / max(len(one.words) + len(other.words) - shared, 1)
    if (
        alike < _ALIKE_WITH_SAME_EVIDENCE
        or _other_subject(one, other)
        or _other_subject(other, one)
    ):
        return False
    if same_evidence:
        return True
    if one.numbers - other.words and other.numbers - one.words:
        return False
    return alike >= (_ALIKE_WITH_SAME_TITLE if one.title == other.title else ALIKE)


def likeness(one: Fingerprint, other: Fingerprint) -> float:
    """The share of their words that they have in common."""
    shared = len(one.words & other.words)
    return shared / max(len(one.words) + len(other.words) - shared, 1)


def are_rivals(one: Fingerprint, other: Fingerprint) -> bool:
    """Two choices in the words of twins, but with the sense reversed or other numbers."""
    if not one.family == other.family == "choice" or likeness(one, other) < _ALIKE_WITH_SAME_TITLE:
        return False
    differ_in_numbers = one.numbers - other.words and other.numbers - one.words
    return bool(differ_in_numbers) or _opposed(one, other, same_evidence=False)


def is_retold(one: Fingerprint, other: Fingerprint, quote_suffices: bool = False) -> bool:
    """A looser test, for two entries that are known to come from the same dialogue."""
    same_evidence = not one.evidence.isdisjoint(other.evidence)
    if one.family != other.family or _opposed(one, other, same_evidence):
        return False
    return _covers(one, other, same_evidence, quote_suffices)


def recurrence(
    new: Fingerprint, removed: Fingerprint, same_session: bool, redone: bool
) -> Recurrence:
    """From the same session, a story may come in quite other words, and so may its reversal."""
    if are_twins(new, removed):
        return "surely"
    same_evidence = not new.evidence.isdisjoint(removed.evidence)
    if not same_session or new.family != removed.family:
        return "no"
    if not _covers(new, removed, same_evidence, quote_suffices=True):
        return "no"
    may_be_later_choice = new.family == "choice" and not (same_evidence or redone)
    return "perhaps" if may_be_later_choice or _opposed(new, removed, same_evidence) else "surely"


def strongest(found: Iterable[Recurrence]) -> Recurrence:
    return max(found, key=("no", "perhaps", "surely").index, default="no")


def is_same_change(
    before: Mapping[str, str], one: Mapping[str, str], other: Mapping[str, str]
) -> bool:
    """Whether two sets of new fields bring the same news to the fields `before`."""
    first, second = _news(before, one), _news(before, other)
    if not first and not second:
        return {**before, **one} == {**before, **other}
    if any(_has_digit(word) or NEGATION.fullmatch(word) for word in first ^ second):
        return False
    return len(first & second) >= _SAME_CHANGE * len(first | second)


def _news(before: Mapping[str, str], fields: Mapping[str, str]) -> set[str]:
    def words(text: str) -> set[str]:
        return set(content_words(NEGATION.sub(" ", text))) | (
            {"not"} if NEGATION.search(text) else set()
        )

    return {
        word for name, text in fields.items() for word in words(text) - words(before.get(name, ""))
    }


def _covers(
    one: Fingerprint, other: Fingerprint, same_evidence: bool, quote_suffices: bool
) -> bool:
    covered = len(one.words & other.words) / min(len(one.words), len(other.words))
    if _other_subject(one, other) and _other_subject(other, one):
        # Other subjects in the same words are two stories. In other words they may be one.
        return same_evidence and covered < ALIKE and (quote_suffices or covered >= _RETOLD / 2)
    if same_evidence:
        return quote_suffices or covered >= _RETOLD / 2
    return covered >= _RETOLD or are_twins(one, other)


def share_a_phrase(one: str, other: str) -> bool:
    return not set(_phrases(content_words(one))).isdisjoint(_phrases(content_words(other)))


def _other_subject(one: Fingerprint, other: Fingerprint) -> bool:
    """As in "Deploy to production" beside "Deploy to staging"."""
    return bool(one.subject - other.words and other.subject.difference(one.title))


def _opposed(one: Fingerprint, other: Fingerprint, same_evidence: bool) -> bool:
    """A reversal is made of the same words: "always" for "never", or "A over B" for "B over A"."""
    if one.family != "choice":
        return False
    # One rule can be put either way, as "Never do A" or "Always do B". Its quote tells.
    flipped = one.negated != other.negated
    if flipped and (not same_evidence or one.quotes_negated != other.quotes_negated):
        return True
    return one.contrasts and one.title != other.title and set(one.title) == set(other.title)


def _phrases(words: list[str]) -> Iterable[str]:
    starts = range(max(len(words) - _PHRASE_WORDS, 0) + 1) if len(words) > 1 else ()
    return (" ".join(words[start : start + _PHRASE_WORDS]) for start in starts)


def _has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def _hash(word: str) -> int:
    # Short on purpose: too many texts share a hash for it to give a deleted number away.
    return zlib.crc32(word.encode(errors="replace")) & 0xFFFFFF


def _hashes(words: Iterable[str]) -> frozenset[int]:
    # Made from a set it has a table that fits, where one that grew may have twice the size.
    return frozenset(set(map(_hash, words)))
