"""The passages of a checkout's instructions that speak of the same thing as an entry."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from metadocs.base.text import digest, shorten
from metadocs.entries.entry import Entry
from metadocs.entries.similarity import word_hashes
from metadocs.recall.already_said import Instructions
from metadocs.recall.passages import Passage, passages

# A cosine, over words that are weighed by their rarity among entries and passages.
_RELATED = 0.15
_FEWEST_SHARED = 2
_MOST_FOR_AN_ENTRY = 5
_PASSAGE_CHARS = 500


class Excerpt(NamedTuple):
    file: str
    # With its heading and lead-in, without which "Do not:" would be lost.
    text: str

    @property
    def hash(self) -> str:
        return digest(self.text)[:12]


class Contradiction(NamedTuple):
    entry: Entry
    # It names the file, and quotes it.
    reason: str


def related_excerpts(
    entries: Sequence[Entry], files: Mapping[str, str]
) -> dict[str, list[Excerpt]]:
    """By the entry's id, the closest first. Only a model can tell whether they disagree."""
    if not files:
        return {}
    # By its text, since two files often say the same.
    found = {
        _in_context(one): (file, one) for file, text in files.items() for one in passages(text)
    }
    excerpts = [Excerpt(file, text) for text, (file, _) in found.items()]
    # Or every line under a fitting heading would crowd out the passages that say something.
    own_words = [word_hashes(one.text) for _, one in found.values()]
    words = [word_hashes(one.text) for one in excerpts]
    counts = Counter(word for some in words for word in some)
    counts.update(word for entry in entries for word in entry.fingerprint.words)
    rarity = {word: math.log(1 + (len(words) + len(entries)) / n) for word, n in counts.items()}
    lengths = [math.hypot(*map(rarity.__getitem__, some)) for some in words]
    holders = defaultdict(list)
    for place, some in enumerate(words):
        for word in some:
            holders[word].append(place)
    instructions, related = Instructions(files.values()), {}
    for entry in entries:
        own = entry.fingerprint.words
        length = math.hypot(*map(rarity.__getitem__, own))
        likeness: dict[int, float] = defaultdict(float)
        for word in own:
            for place in holders[word]:
                likeness[place] += rarity[word] ** 2 / (length * lengths[place])
        close = [
            place
            for place in sorted(likeness, key=lambda place: (-likeness[place], place))
            if likeness[place] >= _RELATED and len(own & words[place]) >= _FEWEST_SHARED
            if own & own_words[place]
        ]
        if close and not instructions.say(entry.body):
            related[entry.id] = [excerpts[place] for place in close[:_MOST_FOR_AN_ENTRY]]
    return related


def _in_context(passage: Passage) -> str:
    text, heading, lead_in = passage
    above = (heading and f"[{shorten(heading, 80)}]", lead_in[-160:])
    return " ".join(filter(None, [*above, shorten(text, _PASSAGE_CHARS)]))
