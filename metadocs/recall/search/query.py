"""Any text as search terms. A term holds only letters and digits, so no text is FTS5 syntax."""

import re
from itertools import pairwise
from typing import NamedTuple

from metadocs.recall.search import frames
from metadocs.recall.search.filler import FILLER
from metadocs.recall.search.terms import is_unspaced, joined, parts, tokens

_QUERY_CHARS = 40_000
_MOST_TERMS = 400
_MOST_PAIRS = 60
_MOST_FROM_FRAMES = 8
# For numbers and ids, which change each time that an error occurs, and for what all errors say.
SLIGHT = 0.3
_OF_ANY_ERROR = frozenset({"error", "exception", "traceback", "failed", "fatal", "file", "line"})
_PARTICLES = "的了吗呢吧"


class Term(NamedTuple):
    expression: str
    importance: float = 1.0
    # Written as code or as an acronym, so unlikely to be meant in another sense.
    is_identifier: bool = False


class Query(NamedTuple):
    terms: list[Term]
    # The places in `terms` of what each line has, and of the words that follow one another.
    lines: list[set[int]]
    pairs: list[tuple[int, int]]


def parse(text: str) -> Query:
    half = _QUERY_CHARS // 2
    text = text if len(text) <= _QUERY_CHARS else f"{text[:half]}\n{text[-half:]}"
    said, stack = frames.apart(text)
    written = list(dict.fromkeys(filter(str.strip, said.splitlines())))
    places: dict[str, int] = {}
    terms: list[Term] = []
    lines: list[set[int]] = []
    pairs: dict[tuple[int, int], None] = {}
    # From both ends inwards, since that is where a long log says what went wrong.
    for number in sorted(range(len(written)), key=lambda at: min(at + 0.5, len(written) - 1 - at)):
        by_token = [_terms_of(token) for token in tokens(written[number])]
        for term in (term for own in by_token for term in own):
            if term.expression not in places and len(terms) < _MOST_TERMS:
                places[term.expression] = len(terms)
                terms.append(term)
        placed = [
            [places[one.expression] for one in own if one.expression in places] for own in by_token
        ]
        lines.append({place for own in placed for place in own})
        pairs |= {
            (a[0], b[0]): None for a, b in pairwise(placed) if len(a) == len(b) == 1 and a != b
        }
    if not terms and (fillers := [part for token in tokens(text[:200]) for part in parts(token)]):
        return Query([Term(f'"{" ".join(fillers)}"')], [], [])
    terms += [one for one in _named_in(stack) if one.expression not in places][:_MOST_FROM_FRAMES]
    return Query(terms, lines, list(pairs)[:_MOST_PAIRS])


def _named_in(stack: str) -> list[Term]:
    """An entry may name the function that failed, and not the error."""
    names = (token for token in tokens(stack) if len(parts(token)) > 1 and token.isascii())
    return [_terms_of(name)[0]._replace(importance=SLIGHT) for name in dict.fromkeys(names)]


def _terms_of(token: str) -> list[Term]:
    pieces = parts(token)
    words = [piece for piece in pieces if piece not in FILLER]
    if is_unspaced(token[0]):
        return _pairs_of(pieces)
    if len(pieces) == 1:
        is_code = len(token) > 3 and token[0].isalpha() and not token.isalpha()
        is_acronym = len(token) > 2 and token.isupper()
        return [Term(f'"{word}"', _importance(word), is_code or is_acronym) for word in words]
    whole = Term(
        f'("{joined(token)}" OR "{" ".join(pieces[:12])}")',
        0.7 * (1 if pieces[-1].isalpha() else _importance(pieces[-1])),
        "-" not in token,
    )
    return [whole, *(Term(f'"{word}"', _importance(word) / len(words)) for word in words)]


def _pairs_of(pairs: tuple[str, ...]) -> list[Term]:
    """They overlap. Those that reach into a filler, or have a particle, mostly spell grammar."""
    terms = []
    for at, pair in enumerate(pairs):
        grammar = sum("ぁ" <= one <= "ゟ" or one in _PARTICLES for one in pair)
        grammar += not FILLER.isdisjoint(pairs[max(at - 1, 0) : at + 2])
        if pair not in FILLER:
            terms.append(Term(f'"{pair}"', 0.6 / 4**grammar))
    return terms


def _importance(word: str) -> float:
    # Such as s3, k8s and sha256, unlike an id.
    is_word = word.isalpha() or re.fullmatch("[a-z]+[0-9]{1,3}[a-z]?", word)
    return 1.0 if len(word) > 1 and is_word and word not in _OF_ANY_ERROR else SLIGHT
