"""What git shows about one entry, and the few lines in which the model is told of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from metadocs.base.git.commit_diffs import CommitDiff
from metadocs.base.text import one_line, shorten, utc_day
from metadocs.entries.entry import Entry
from metadocs.tidy.changes import Bearing, Changes
from metadocs.tidy.codebase import Words
from metadocs.tidy.names import IDENTIFIER, Names, is_compound, terms

_MOST_NAMES = 8
_MOST_COMMITS = 6
_MOST_LISTED = 4
_MOST_LINES = 6
_LINE_CHARS = 200
_STRING = re.compile(r"""(["'`]).*?\1""")


@dataclass(frozen=True)
class Findings:
    entry: Entry
    changes: Changes
    # Of what the entry names: what the default branch has, what a commit removed, and the rest.
    present: list[str]
    removed: dict[str, CommitDiff]
    missing: list[str]
    bearings: list[Bearing]

    @classmethod
    def of(
        cls, entry: Entry, names: Names, changes: Changes, words: Words, files: Set[str]
    ) -> "Findings":
        """`words` and `files` are those that the default branch has."""
        present: list[str] = []
        removed, missing = {}, []
        for word in names.words:
            # A test may keep a name only to check that it is gone.
            only_tested = word in words.only_in_tests and is_compound(word)
            if only_tested and (diff := changes.removal_of_word(word, tests_too=False)):
                removed[word] = diff
            elif word in words.in_code or word in words.only_in_tests:
                present += filter(is_compound, [word])
            elif diff := changes.removal_of_word(word):
                removed[word] = diff
            elif is_compound(word):
                missing.append(word)
        for path in names.paths:
            if path in files:
                present.append(path)
            elif removal := changes.removal_of_file(path):
                removed[path] = removal[0]
            elif "/" in path:
                missing.append(path)
        return cls(entry, changes, present, removed, missing, changes.bearing_on(entry, names))

    @property
    def signs(self) -> list[str]:
        """Why the commits make the entry a suspect, if they do."""
        later = [one for one in self.bearings if one.is_later]
        found = {
            "removed": any(self.changes.is_later(one, self.entry) for one in self.removed.values()),
            "changed": any(one.speaks_of_it and (one.words or one.files) for one in later),
            # Its fix may come on the same day, under any subject.
            "open": self.entry.is_open and any(map(self._may_close_it, self.bearings)),
        }
        return [code for code, applies in found.items() if applies]

    def _may_close_it(self, bearing: Bearing) -> bool:
        return bearing.speaks_of_it or bool(bearing.is_later and (bearing.words or bearing.files))

    @property
    def day(self) -> str:
        """Of the newest commit that is told of."""
        diffs = [*self.removed.values(), *(one.diff for one in self.bearings[:_MOST_COMMITS])]
        return max((utc_day(diff.time) for diff in diffs), default="")

    def lines(self, clean: Callable[[str], str], with_code: bool, why_stale: str) -> Iterator[str]:
        """The most telling first. Text is made `clean` before a cut can hide a secret."""
        for name, diff in list(self.removed.items())[:_MOST_NAMES]:
            yield f"`{name}` is gone. It was removed by {_commit(diff, clean)}{self._sequel(name)}"
            if with_code:
                yield from self._code(name, diff, clean)
        if self.missing:
            missing = _listed(self.missing, _MOST_NAMES)
            yield f"The code of the default branch does not have {missing}."
        # The check of freshness knows better: it tells code from comments.
        doubted = IDENTIFIER.findall(why_stale)
        if present := [name for name in self.present if name not in doubted]:
            yield f"The default branch still has {_listed(present, 2 * _MOST_NAMES)}."
        for one in sorted(self.bearings[:_MOST_COMMITS], key=lambda one: one.diff.time):
            touched = [*one.words, *(file.path for file in one.files)]
            what = _listed(touched or [file.path for file in one.diff.files], _MOST_LISTED)
            yield f"{_commit(one.diff, clean).replace('commit', 'Commit', 1)} It changed {what}."
            if with_code:
                yield from self._code(next(iter(touched), ""), one.diff, clean)

    def _sequel(self, name: str) -> str:
        if removal := self.changes.removal_of_file(name):
            return f" The file became `{removal[1].after}`." if removal[1].after else ""
        added: Counter[str] = Counter()
        removed: set[str] = set()
        for _, hunk in self.changes.hunks(name, self.removed[name]):
            # A word in a string is content, and no name.
            added.update(set(IDENTIFIER.findall(_STRING.sub("", hunk.added))))
            removed.update(IDENTIFIER.findall(hunk.removed))
        new = [word for word in added if word not in removed and is_compound(word)]
        # One new name alone is likely its successor. Of several, those that resemble it.
        likeness = {word: len(terms(word) & terms(name)) for word in new}
        akin = [word for word in new if likeness[word] or len(new) == 1]
        akin.sort(key=lambda word: (-likeness[word], -added[word], word))
        return f" Where it stood, that commit added {_listed(akin[:3], 3)}." if akin else ""

    def _code(self, name: str, diff: CommitDiff, clean: Callable[[str], str]) -> Iterator[str]:
        places = self.changes.hunks(name, diff) or [
            (file, hunk) for file in diff.files if file.path.endswith(name) for hunk in file.hunks
        ]
        for file, hunk in places:
            # Files such as `.env` hold what no scanner knows for a secret.
            if not file.path.rpartition("/")[2].startswith("."):
                yield f"  In `{file.path}`:"
                for mark, text in (("-", hunk.removed), ("+", hunk.added)):
                    lines = [line for line in clean(text).split("\n") if line.strip()]
                    start = next((at for at, line in enumerate(lines) if name in line), 0)
                    for line in lines[start : start + _MOST_LINES]:
                        yield f"  {mark} {shorten(line, _LINE_CHARS)}"
                return


def _commit(diff: CommitDiff, clean: Callable[[str], str]) -> str:
    subject = shorten(one_line(clean(diff.subject)), _LINE_CHARS).rstrip(".")
    return f"commit {diff.commit[:8]} of {utc_day(diff.time)}: {subject}."


def _listed(names: list[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(f"`{name}`" for name in names[:most]) + more
