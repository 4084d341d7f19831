"""Search by words: which entries have enough of a query to count, and how well each matches.

bm25 alone always has a best match. So an entry must first have one of these, where a word weighs
more the rarer it is, and most when no entry has it:

- a good share of the query's weight;
- a smaller share, made of several rare words, or of one in its title or tags;
- most of one line, as with the error at the end of a traceback;
- a rare identifier of the query.

Where that is one word of several, a stem in common is not enough.
"""

import json
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple

from metadocs.recall.cache import Cache
from metadocs.recall.search.filler import FILLER
from metadocs.recall.search.query import SLIGHT, Query, Term, parse
from metadocs.recall.search.terms import parts, tokens

_CANDIDATES = 200
_MOST_RANKED = 48
# Of title, tags, body and quotes.
_COLUMN_WEIGHTS = "4, 3, 1, 0.5"
# A small memory says little about how rare a word is.
_LEAST_ENTRIES = 30
_GOOD_SHARE = 0.42
_SHARE_IN_TITLE = 0.28
_SHARE_OF_LINE = 0.6
# The least weight, and the least share with it. A word that one entry has weighs 1.
_SEVERAL_WORDS = ((1.4, 0.24), (3.0, 0.12))
_RARE = 0.6
# What two words add when they also follow one another in the entry.
_PAIR = 0.3
_ENDING = 2


class Match(NamedTuple):
    # Above 0, and 1 for the best.
    score: float
    # How much of the query, or of its best line, the entry has.
    share: float


class _Found(NamedTuple):
    expression: str
    keys: list[int]
    rarity: float
    weight: float


def matches(
    cache: Cache, text: str, allowed: Callable[[Iterable[int]], set[int]]
) -> dict[int, Match]:
    query = parse(text)
    entries = max(cache.rows("SELECT count(*) FROM entries")[0][0], _LEAST_ENTRIES)
    found = [_look_up(cache, term, entries) for term in query.terms]
    shares = _shares(cache, query, found)
    if not (kept := _leading(shares, allowed)):
        return {}
    rarest = sorted((one for one in found if one.keys), key=lambda one: -one.weight)[:_MOST_RANKED]
    ranked = cache.rows(
        f"SELECT rowid, -bm25(words, {_COLUMN_WEIGHTS}) FROM words WHERE words MATCH ? "
        "AND +rowid IN (SELECT value FROM json_each(?))",
        [" OR ".join(one.expression for one in rarest), json.dumps([*kept])],
    )
    top = max((rank for _, rank in ranked), default=1)
    # bm25 gives no weight to a word that half of the entries have, so the share counts as well.
    scores = {key: shares[key] * (0.4 + 0.6 * rank / top) for key, rank in ranked}
    best = max(scores.values(), default=1)
    return {key: Match(score / best, min(shares[key], 1)) for key, score in scores.items()}


def starting_with(cache: Cache, text: str) -> set[int]:
    """The entries that have every word of the text, of which the last may be unfinished."""
    words = [part for token in tokens(text[:200]) for part in parts(token)]
    if not words:
        return set()
    found = set(_holders(cache, f'"{words[-1]}"*', "spellings"))
    for word in set(words[:-1]) - FILLER:
        found &= set(_holders(cache, f'"{word}"'))
    return found


def _leading(shares: dict[int, float], allowed: Callable[[Iterable[int]], set[int]]) -> set[int]:
    """Enough of the best. All that tie with the last are taken: only bm25 can tell them apart."""
    waiting = sorted(shares, key=shares.__getitem__)
    kept: set[int] = set()
    while waiting and len(kept) < _CANDIDATES / 2:
        least = shares[waiting[-_CANDIDATES:][0]]
        cut = bisect_left(waiting, least, key=shares.__getitem__)
        kept |= allowed(waiting[cut:])
        del waiting[cut:]
    return kept


def _look_up(cache: Cache, term: Term, entries: int) -> _Found:
    expression, word = term.expression, term.expression.strip('"')
    keys = _holders(cache, expression)
    # The stemmer knows only English. A long word that no entry has may have another ending there.
    if not keys and word.isalpha() and len(word) > 7:
        expression = f'"{word[:-_ENDING]}"*'
        keys = _holders(cache, expression, "spellings")
    rarity = math.log(1 + entries / (len(keys) + 0.5)) / math.log(1 + entries / 1.5)
    # With a digit in it, what no entry has is more likely a value than a name.
    is_value = not keys and any(map(str.isdigit, word))
    importance = min(term.importance, SLIGHT) if is_value else term.importance
    return _Found(expression, keys, rarity, rarity * importance)


def _holders(cache: Cache, expression: str, table: str = "words") -> list[int]:
    sql = f"SELECT json_group_array(rowid) FROM {table} WHERE {table} MATCH ?"
    keys: list[int] = json.loads(cache.rows(sql, [expression])[0][0])
    return keys


def _shares(cache: Cache, query: Query, found: list[_Found]) -> dict[int, float]:
    """The entries that count, each with its share."""
    total = sum(one.weight for one in found)
    enough = min(
        total * _GOOD_SHARE, *(max(least, total * share) for least, share in _SEVERAL_WORDS)
    )
    passed: set[int] = set()
    for term, one in zip(query.terms, found, strict=True):
        if one.keys and one.rarity >= _RARE and term.is_identifier:
            passed.update(one.keys)
        elif one.keys and one.rarity >= _RARE and one.weight >= total * _SHARE_IN_TITLE:
            passed.update(_holders(cache, f"{{title tags}}: {one.expression}"))
    of_lines = _shares_of_lines(query.lines, found) if len(query.lines) > 1 else {}
    weights = _weights(found, _may_reach(enough / (1 + _PAIR), found).union(passed, of_lines))
    for first, second in ((found[a], found[b]) for a, b in query.pairs):
        if first.keys and second.keys:
            adjacent = _holders(cache, f"{first.expression} + {second.expression}")
            for key in weights.keys() & adjacent:
                weights[key] += _PAIR * min(first.weight, second.weight)
    shares = {
        key: weight / total for key, weight in weights.items() if weight >= enough or key in passed
    }
    for term, one in zip(query.terms, found, strict=True):
        alone = {key for key in shares.keys() & one.keys if weights[key] == one.weight}
        if alone and not term.is_identifier:
            by_chance = _by_chance(cache, one, alone, one.weight / total)
            shares = {key: share for key, share in shares.items() if key not in by_chance}
    for key, share in of_lines.items():
        shares[key] = max(shares.get(key, 0), (share + weights[key] / total) / 2)
    return shares


def _by_chance(cache: Cache, word: _Found, keys: set[int], share: float) -> set[int]:
    """Of entries with this word and no other, those that have only its stem, as `cat` of `cats`."""
    if share >= _SHARE_OF_LINE or not word.expression.strip('"').isalpha():
        return set()
    keys = keys.difference(_holders(cache, word.expression, "spellings"))
    if keys and share >= _GOOD_SHARE:
        return keys.difference(_holders(cache, f"{{title tags}}: {word.expression}"))
    return keys


def _shares_of_lines(lines: list[set[int]], found: list[_Found]) -> dict[int, float]:
    """The entries that have most of some line, each with its best share of one."""
    best: dict[int, float] = {}
    for line in lines:
        own = [found[at] for at in line]
        total = sum(one.weight for one in own)
        enough = max(total * _SHARE_OF_LINE, _SEVERAL_WORDS[0][0])
        for key, weight in _weights(own, _may_reach(enough, own)).items():
            if weight >= enough:
                best[key] = max(best.get(key, 0), weight / total)
    return best


def _may_reach(enough: float, found: list[_Found]) -> set[int]:
    """Spares adding up the many entries whose words are all too common to be enough together."""
    keys: set[int] = set()
    for one in sorted(found, key=lambda one: -len(one.keys)):
        enough -= one.weight if one.keys else 0
        if enough <= 0:
            keys.update(one.keys)
    return keys


def _weights(found: list[_Found], among: set[int]) -> dict[int, float]:
    sums = dict.fromkeys(among, 0.0)
    for _, keys, _, weight in found:
        for key in among.intersection(keys):
            sums[key] += weight
    return sums
