"""The passages of a checkout's instructions that speak of the same thing as an entry."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from metadocs.base.text import digest, shorten
from metadocs.entries.entry import Entry
from metadocs.entries.similarity import word_hashes
from metadocs.recall.already_said import Instructions
from metadocs.recall.passages import Passage, passages
from metadocs.tidy.likeness import Likeness, rarities

# A cosine.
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
    rarity = rarities([*words, *(entry.fingerprint.words for entry in entries)])
    among = Likeness([{word: rarity[word] for word in some} for some in words])
    instructions, related = Instructions(files.values()), {}
    for entry in entries:
        own = entry.fingerprint.words
        likeness = among.to({word: rarity[word] for word in own})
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
