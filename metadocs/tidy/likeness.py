"""How alike two texts are: the cosine of their words, which are weighed by their rarity."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

# By the word's hash.
Weights = Mapping[int, float]


def rarities(texts: Sequence[Collection[int]]) -> Weights:
    counts = Counter(word for words in texts for word in words)
    return {word: math.log(1 + len(texts) / count) for word, count in counts.items()}


class Likeness:
    def __init__(self, texts: Sequence[Weights], most_holders: float = math.inf) -> None:
        """A word that over `most_holders` of the texts have is not compared."""
        holders: dict[int, dict[int, float]] = defaultdict(dict)
        for place, weights in enumerate(texts):
            for word, weight in _of_unit_length(weights).items():
                holders[word][place] = weight
        self._holders = {word: one for word, one in holders.items() if len(one) <= most_holders}

    def to(self, text: Weights) -> dict[int, float]:
        """By the place of each of the texts that shares a word with this one."""
        cosines: dict[int, float] = defaultdict(float)
        for word, weight in _of_unit_length(text).items():
            for place, theirs in self._holders.get(word, {}).items():
                cosines[place] += weight * theirs
        return cosines


def _of_unit_length(weights: Weights) -> Weights:
    length = math.hypot(*weights.values())
    return {word: weight / length for word, weight in weights.items()}
