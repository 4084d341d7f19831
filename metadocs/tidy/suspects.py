"""Picking the entries that are worth a model's look, given what was seen the last time."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field

from metadocs.base.text import start_of_day, utc_day
from metadocs.entries.entry import Entry
from metadocs.tidy.changes import Changes
from metadocs.tidy.codebase import Codebase
from metadocs.tidy.evidence import Findings
from metadocs.tidy.excerpts import Excerpt
from metadocs.tidy.names import Names
from metadocs.tidy.pairs import Pair, pairs_with
from metadocs.tidy.state import Looked

_MOST_RELATED = 3


@dataclass
class Suspect:
    entry: Entry
    # `stale`, `removed`, `missing`, `changed`, `open`, `twin`, `conflict`, `reworked` or
    # `instructions`.
    signs: list[str] = field(default_factory=list)
    # What git shows, clean, and the day of the newest commit in it.
    lines: list[str] = field(default_factory=list)
    day: str = ""
    later: list[Entry] = field(default_factory=list)
    # What the checkout's instructions say on its subject, clean.
    excerpts: list[Excerpt] = field(default_factory=list)


@dataclass(frozen=True)
class Inspection:
    """One project's entries in one repo, and what is known about them."""

    entries: Sequence[Entry]
    # Why, by id.
    stale: Mapping[str, str]
    # The person has brought these back, so they are not set against their twins again.
    restored: Container[str]
    looked: Looked
    code: Codebase | None
    # By id.
    excerpts: Mapping[str, list[Excerpt]]

    def pick(self, clean: Callable[[str], str], with_code: bool) -> tuple[list[Suspect], set[str]]:
        """The suspects, and the ids of entries that cannot be judged until their work lands."""
        seen = self.looked.entries
        changed = {
            one.id for one in self.entries if one.id not in seen or seen[one.id].claim != one.claim
        }
        due = changed | {key for key, one in seen.items() if one.state == "due"}
        stale = {key for key, why in self.stale.items() if key in due or seen[key].stale != why}
        instructed = {
            key
            for key, found in self.excerpts.items()
            if key in due or any(one.hash not in seen[key].excerpts for one in found)
        }
        pairs = self._pairs(changed, due)
        paired = {entry.id for pair in pairs for entry in (pair.earlier, pair.later)}
        due |= self._touched_since(due)
        found = self._findings([one for one in self.entries if one.id in due | stale | paired])
        waiting = self._waiting(found)
        suspects = []
        for entry in self.entries:
            if entry.id in waiting:
                continue
            suspect, findings = Suspect(entry), found.get(entry.id)
            if findings and entry.id in stale and _has_moved_on(findings):
                suspect.signs.append("stale")
            if findings and entry.id in due:
                suspect.signs += findings.signs
                if _may_not_have_landed(findings):
                    suspect.signs.append("missing")
            for pair in pairs:
                if pair.earlier is entry and pair.later.id not in waiting:
                    suspect.signs.append(pair.code)
                    suspect.later.append(pair.later)
            if suspect.signs:
                suspect.signs = list(dict.fromkeys(suspect.signs))
                del suspect.later[_MOST_RELATED:]
                if findings:
                    told = [
                        *self._why_stale(entry),
                        *findings.lines(clean, with_code, self.stale.get(entry.id, "")),
                    ]
                    suspect.lines, suspect.day = list(map(clean, told)), findings.day
            if entry.id in instructed:
                suspect.signs.append("instructions")
                suspect.excerpts = self.excerpts[entry.id]
            if suspect.signs:
                suspects.append(suspect)
        # Those that are surely out of date first, in case the calls run out.
        suspects.sort(key=lambda one: {*one.signs} <= {"changed", "instructions"})
        return suspects, waiting

    def _pairs(self, changed: set[str], due: set[str]) -> list[Pair]:
        found = {}
        if due:
            for pair in pairs_with(
                due, [one for one in self.entries if one.id not in self.restored]
            ):
                if pair.earlier.id in due or pair.later.id in changed:
                    found[pair.earlier.id, pair.later.id] = pair
        return list(found.values())

    def _touched_since(self, due: set[str]) -> set[str]:
        """Of the other entries, those that the commits since the last look make suspects."""
        others = [entry for entry in self.entries if entry.id not in due]
        if not self.code or self.code.tip == self.looked.tip:
            return set()
        after = self.looked.tip if self.code.has_commit(self.looked.tip) else None
        return {key for key, found in self._findings(others, after).items() if found.signs}

    def _findings(self, entries: Sequence[Entry], after: str | None = None) -> dict[str, Findings]:
        if not (self.code and self.code.tip and entries):
            return {}
        first = min(entry.last_held for entry in entries)
        diffs = self.code.commits(start_of_day(first) if first else 0, after)
        names = {entry.id: Names.of(entry) for entry in entries}
        changes = Changes(diffs, names.values())
        # New commits can only have removed what they touch.
        named = {word for one in names.values() for word in one.words}
        words = self.code.has(changes.touched_words if after else named)
        return {
            entry.id: Findings.of(entry, names[entry.id], changes, words, self.code.files)
            for entry in entries
        }

    def _waiting(self, found: Mapping[str, Findings]) -> set[str]:
        """Those that name what only an unmerged branch has, though they do not name the branch."""
        if not self.code:
            return set()
        missing = {name for one in found.values() for name in one.missing}
        unmerged = self.code.on_unmerged_branches(missing)
        return {key for key, one in found.items() if not unmerged.isdisjoint(one.missing)}

    def _why_stale(self, entry: Entry) -> list[str]:
        if entry.id not in self.stale or not self.code:
            return []
        if self.code.hides_something:
            return ["It is marked as stale."]
        return [f"It is marked as stale: {self.stale[entry.id]}"]


def _may_not_have_landed(findings: Findings) -> bool:
    """A missing path says less than a name, since plans and scratch files are never committed."""
    lacks_a_name = any("/" not in name for name in findings.missing)
    return bool(findings.entry.basis.files) and lacks_a_name and _has_moved_on(findings)


def _has_moved_on(findings: Findings) -> bool:
    """Until a commit follows the entry, what it names may only be uncommitted."""
    day = findings.entry.last_held
    newest = max((utc_day(diff.time) for diff in findings.changes.diffs), default="")
    return newest > day or bool(newest == day and (findings.removed or findings.bearings))
