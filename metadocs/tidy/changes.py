"""Which commits bear on an entry: they touch what it names, or their subjects speak of it."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from metadocs.base.git.commit_diffs import CommitDiff, FileDiff, Hunk
from metadocs.base.text import utc_day
from metadocs.entries.entry import Entry
from metadocs.tidy.names import IDENTIFIER, TICKET, Names, endings, is_compound, is_test_file, terms

# Of the words of a subject, weighed by their rarity: the share that an entry's title and tags have.
_SPEAKS_OF_IT = 0.5
_FEWEST_SHARED = 2
# A subject alone, with no name or file in common, must have more.
_FEWEST_SHARED_UNTOUCHED = 3


@dataclass(frozen=True)
class Bearing:
    """What one commit has to do with one entry."""

    diff: CommitDiff
    words: tuple[str, ...]
    files: tuple[FileDiff, ...]
    speaks_of_it: bool
    is_later: bool
    weight: float


class Changes:
    """Some commits, newest first, by the names and files that they touch."""

    def __init__(self, diffs: Sequence[CommitDiff], wanted: Collection[Names]) -> None:
        self.diffs = diffs
        words = {word for names in wanted for word in names.words}
        # Both give places in `diffs`.
        self._by_word: dict[str, dict[int, list[tuple[FileDiff, Hunk]]]] = defaultdict(dict)
        self._by_file: dict[str, dict[int, FileDiff]] = defaultdict(dict)
        self._subjects = [terms(diff.subject) for diff in diffs]
        self._by_term: dict[str, list[int]] = defaultdict(list)
        self._newest: dict[tuple[str, ...], int] = {}
        for place, diff in enumerate(diffs):
            for term in self._subjects[place]:
                self._by_term[term].append(place)
            for file in diff.files:
                for ending in endings(file.before or file.path):
                    self._by_file[ending][place] = file
                for hunk in file.hunks:
                    for word in words.intersection(IDENTIFIER.findall("\n".join(hunk))):
                        self._by_word[word].setdefault(place, []).append((file, hunk))

    @property
    def touched_words(self) -> set[str]:
        return set(self._by_word)

    def hunks(self, word: str, diff: CommitDiff) -> list[tuple[FileDiff, Hunk]]:
        touching = self._by_word.get(word, {}).items()
        return next((hunks for place, hunks in touching if self.diffs[place] is diff), [])

    def removal_of_word(self, word: str, tests_too: bool = True) -> CommitDiff | None:
        """For a word that the code no longer has."""
        for place, hunks in self._by_word.get(word, {}).items():
            counted = (hunk for file, hunk in hunks if tests_too or not is_test_file(file.path))
            if any(word in IDENTIFIER.findall(hunk.removed) for hunk in counted):
                return self.diffs[place]
        return None

    def removal_of_file(self, path: str) -> tuple[CommitDiff, FileDiff] | None:
        for place, file in self._by_file.get(path, {}).items():
            if file.before and file.after != file.before:
                return self.diffs[place], file
        return None

    def bearing_on(self, entry: Entry, names: Names) -> list[Bearing]:
        """From the entry's day on, the weightiest first."""
        heading, day = terms(" ".join([entry.title, *entry.tags])), entry.last_held
        told = heading | terms(entry.prose)
        words: dict[int, list[str]] = defaultdict(list)
        files: dict[int, list[FileDiff]] = defaultdict(list)
        for word in filter(is_compound, names.words):
            for place in self._by_word.get(word, ()):
                words[place].append(word)
        for path in names.paths:
            for place, file in self._by_file.get(path, {}).items():
                # An entry may name one file by several of its endings.
                if file not in files[place]:
                    files[place].append(file)
        shared = Counter(place for term in heading for place in self._by_term.get(term, ()))
        worded = {place for place, count in shared.items() if count >= _FEWEST_SHARED_UNTOUCHED}
        tickets = set(TICKET.findall(entry.prose))
        found = []
        for place in sorted({*words, *files, *worded}):
            diff = self.diffs[place]
            if utc_day(diff.time) < day:
                continue
            share = self._share(place, heading)
            speaks = shared[place] >= _FEWEST_SHARED and share >= _SPEAKS_OF_IT
            speaks |= not set(words[place]).isdisjoint(IDENTIFIER.findall(diff.subject))
            speaks |= not tickets.isdisjoint(TICKET.findall(diff.subject))
            rarity = sum(1 / len(self._by_word[word]) for word in words[place])
            weight = share + self._share(place, told) + min(rarity, 1) + speaks
            touched = tuple(words[place]), tuple(files[place])
            found.append(Bearing(diff, *touched, speaks, self.is_later(diff, entry), weight))
        return sorted(found, key=lambda one: -one.weight)

    def is_later(self, diff: CommitDiff, entry: Entry) -> bool:
        """After the entry's day, or on it and after the work that the entry tells of."""
        day, own = utc_day(diff.time), entry.basis.commits
        if diff.commit.startswith(own) or day < entry.last_held:
            return False
        if day > entry.last_held:
            return True
        done = self._newest_of(own)
        return utc_day(done) == day and diff.time > done

    def _newest_of(self, commits: tuple[str, ...]) -> int:
        if commits not in self._newest:
            times = (one.time for one in self.diffs if one.commit.startswith(commits))
            self._newest[commits] = max(times, default=0)
        return self._newest[commits]

    def _share(self, place: int, said: frozenset[str]) -> float:
        rarities = {
            term: math.log(1 + len(self.diffs) / len(self._by_term[term]))
            for term in self._subjects[place]
        }
        return sum(rarities[term] for term in said & rarities.keys()) / (
            sum(rarities.values()) or 1
        )
