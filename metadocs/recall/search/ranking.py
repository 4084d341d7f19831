"""The order of results."""

from collections.abc import Container, Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from metadocs.recall.search.keywords import Match, Matches

# Of the best score. Since the current project leads, a far weaker match must not be one at all.
_LEAST = 0.3
# Of a query's weight, what some entry must have in one word, and in several.
_SHARE_ALONE = 0.4
_SHARE_TOGETHER = 0.15
# A weight that is enough however long the query is. A word that one entry has weighs 1.
_ENOUGH = 2.0
# What a perfect match of the words is worth, beside a cosine of 1.
_WORDS = 1.5
# A small model gives many true paraphrases a cosine of little more than this.
_LEAST_COSINE = 0.2
_MOST_BY_MEANING = 10
# A lower score by words may be one word that is shared by chance.
_FIRM = 1.0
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


def fused(by_words: Matches, cosines: Mapping[int, float]) -> dict[int, float]:
    """A score up to 1 for each result. Words count only if some entry shares telling ones."""
    closest = sorted(cosines, key=cosines.__getitem__)[-_MOST_BY_MEANING:]
    scores = {key: cosines[key] for key in closest if cosines[key] >= _LEAST_COSINE}
    if any(_is_telling(match, by_words.weight) for match in by_words.by_key.values()):
        for key, match in by_words.by_key.items():
            scores[key] = max(cosines.get(key, 0), 0) + _WORDS * match.score / by_words.weight
        if cosines:
            scores |= _lifted(by_words.by_key, scores)
    best = max(scores.values(), default=0)
    return {key: score / best for key, score in scores.items() if score >= best * _LEAST}


def _lifted(by_key: Mapping[int, Match], scores: Mapping[int, float]) -> dict[int, float]:
    """The two best by words stay in the first three: a large memory has many chance likenesses."""
    best = nlargest(2, by_key, key=lambda key: by_key[key].score)
    leaders = [key for key in best if by_key[key].score >= _FIRM]
    others = (score for key, score in scores.items() if key not in leaders)
    rivals = nlargest(4, others)[3 - len(leaders) :]
    if not rivals:
        return {}
    beyond_a_tie = rivals[0] + max(scores.values()) / (_STEPS - 2)
    return {key: max(scores[key], beyond_a_tie) for key in leaders}


def _is_telling(match: Match, of_query: float) -> bool:
    share = _SHARE_TOGETHER if match.words > 1 else _SHARE_ALONE
    return match.weight >= min(share * of_query, _ENOUGH)


def in_order(
    candidates: Iterable[Candidate], here: Container[str], stale: Container[int]
) -> list[Candidate]:
    """The current project and personal entries first, then pins, the score, and the newest.

    A stale entry only loses a tie, since it is often still the answer and it carries its mark.
    """

    def rank(one: Candidate) -> tuple[object, ...]:
        score = round(one.score * (_DRAFT if one.draft else 1) * _STEPS)
        is_near = one.scope in here or (bool(here) and not one.scope)
        tie = one.key not in stale, one.scope in here, one.date, one.key
        return is_near, one.pinned, score, tie

    return sorted(candidates, key=rank, reverse=True)
