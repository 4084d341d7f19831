"""The order of results."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from metadocs.recall.search.keywords import Match

# Of the best score. Since the current project leads, a far weaker match must not be one at all.
_LEAST = 0.3
# A cosine. Of the entries below it, only the best few count.
_CLOSE = 0.35
_MOST_LOOSE = 5
# What all of a query's words are worth, beside the closest meaning.
_WORDS = 1.5
_STALE = 0.5
_DRAFT = 0.6
# Scores closer than this are a tie.
_STEPS = 50


class Candidate(NamedTuple):
    score: float
    key: int
    scope: str
    pinned: bool
    draft: bool
    date: str


def fused(by_words: Mapping[int, Match], by_meaning: Mapping[int, float]) -> dict[int, float]:
    """A score up to 1 for each entry that counts as a match."""
    scores = {key: match.score for key, match in by_words.items()}
    if by_meaning:
        scale = max(*by_meaning.values(), _CLOSE)
        scores = {key: _WORDS * match.score * match.share for key, match in by_words.items()}
        for place, key in enumerate(sorted(by_meaning, key=by_meaning.__getitem__, reverse=True)):
            if key in scores or place < _MOST_LOOSE or by_meaning[key] >= _CLOSE:
                scores[key] = scores.get(key, 0) + by_meaning[key] / scale
    best = max(scores.values(), default=0)
    return {key: score / best for key, score in scores.items() if score >= best * _LEAST}


def in_order(
    candidates: Iterable[Candidate], here: Container[str], stale: Container[int]
) -> list[Candidate]:
    """The current project and personal entries first, then pins, the score, and the newest."""

    def rank(one: Candidate) -> tuple[object, ...]:
        score = one.score * (_STALE if one.key in stale else 1) * (_DRAFT if one.draft else 1)
        is_near = one.scope in here or (bool(here) and not one.scope)
        return is_near, one.pinned, round(score * _STEPS), one.scope in here, one.date, one.key

    return sorted(candidates, key=rank, reverse=True)
