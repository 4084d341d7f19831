"""Whether what entries cite still holds in a checkout."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from metadocs.base.git import Commit
from metadocs.recall.freshness.citations import Citation
from metadocs.recall.freshness.history import CheckoutHistory
from metadocs.recall.hit import FRESH, STALE

# A file has changed much when this share of its lines, and at least this many, are no longer in it.
_MUCH = 0.5
_LEAST_LINES = 3
_STYLE = b" \t\r\f\"';,"
_REVERT = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
# What a squash adds to the subjects that it lists.
_SQUASHED = re.compile(r"^\* | \([#!][0-9]+\)$")
_REASONS_GIVEN = 3
# What logs, Go's imports and diffs put in front of a path, and where it is not the project's.
_PREFIXED = re.compile(r"(?:[\w-]+\.[a-z]+|[ab])?/")
_INSTALLED = re.compile(r"/(?:site-packages|dist-packages|node_modules|pkg/mod)/")


class Claim(NamedTuple):
    start: float
    # None for an entry with no date.
    known_by: float | None
    cited: Sequence[Citation]

    def knew_of(self, moment: float) -> bool:
        return self.known_by is None or moment <= self.known_by


def judge(claims: Mapping[int, Claim], history: CheckoutHistory) -> dict[int, tuple[str, str, str]]:
    """Of each that cites something: its state, the reason, and the cited files that HEAD has."""
    files, commits = _Files(claims, history), _Commits(claims, history)
    verdicts = {}
    for key, claim in claims.items():
        findings = [
            (commits if citation.is_commit else files).finding(citation, claim)
            for citation in claim.cited
        ]
        present = "\n".join(files.present(claim))
        if faults := list(dict.fromkeys(filter(None, findings))):
            verdicts[key] = STALE, "; ".join(faults[:_REASONS_GIVEN]), present
        elif "" in findings:
            verdicts[key] = FRESH, "what it cites is still there", present
    return verdicts


class _Files:
    def __init__(self, claims: Mapping[int, Claim], history: CheckoutHistory) -> None:
        self._top = history.root
        self._blobs = history.files()
        since = min(claim.start for claim in claims.values())
        self._changes = history.changes(since)
        # A branch may have deleted a file before an entry cited it, and been merged after.
        self._merged_away = history.deleted_by_merges(since)
        self._folders = {folder for path in self._blobs for folder in _parents(path)}
        # When each file or folder that HEAD lacks was last seen.
        self._deleted: dict[str, int] = {}
        for path in self._changes.keys() - self._blobs.keys():
            for place in {path, *_parents(path)} - self._folders:
                self._deleted[place] = max(
                    self._deleted.get(place, 0), self._changes[path][-1].time
                )
        self._by_name: dict[str, list[str]] = {}
        for path in self._blobs.keys() | self._changes.keys() | self._merged_away.keys():
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)
        pairs = {
            (old, self._blobs[path])
            for claim in claims.values()
            for path in self.present(claim)
            if (old := self._as_known(path, claim)) != self._blobs[path]
        }
        lines = history.lines({blob for pair in pairs for blob in pair})
        self._lost = {
            (old, new): _share_lost(lines[old], lines[new])
            for old, new in pairs
            if old in lines and new in lines
        }

    def present(self, claim: Claim) -> list[str]:
        paths = (self._resolve(one.text) for one in claim.cited if not one.is_commit)
        return [path for path in dict.fromkeys(paths) if path and path in self._blobs]

    def finding(self, citation: Citation, claim: Claim) -> str | None:
        """What is wrong with it, empty if nothing is, or None if it is no file of the project."""
        path = self._resolve(citation.text)
        if path in self._blobs:
            lost = self._lost.get((self._as_known(path, claim), self._blobs[path]), 0)
            return f"{lost:.0%} of the lines of {path} have changed" if lost >= _MUCH else ""
        deleted = self._deleted.get(path, -1)
        last_seen = max(deleted, self._merged_away.get(path, -1))
        # One that is still on the disk is merely no longer tracked.
        if last_seen < claim.start or os.path.isfile(f"{self._top}/{path}"):
            return None
        return None if citation.may_be_history and claim.knew_of(deleted) else f"{path} is gone"

    def _resolve(self, cited: str) -> str:
        """The one path that it can mean. People leave out folders, and logs put more in front."""
        cited = cited.removeprefix(f"{self._top}/")
        if cited in self._blobs or cited in self._deleted or cited in self._merged_away:
            return cited
        has_prefix = _PREFIXED.match(cited) and not _INSTALLED.search(cited)
        named = [
            path
            for path in self._by_name.get(cited.rpartition("/")[2], ())
            if path.endswith(f"/{cited}")
            or (has_prefix and "/" in path and cited.endswith(f"/{path}"))
        ]
        named = [path for path in named if path in self._blobs] or named
        return named[0] if len(named) == 1 else ""

    def _as_known(self, path: str, claim: Claim) -> str:
        """The file's blob as the entry knew it, or else as it was first committed."""
        changes = self._changes.get(path, ())
        later = next((one for one in changes if not claim.knew_of(one.time + 1)), None)
        return (later and (later.before or later.after)) or self._blobs[path]


class _Commits:
    def __init__(self, claims: Mapping[int, Claim], history: CheckoutHistory) -> None:
        cited = [
            (one.text, claim) for claim in claims.values() for one in claim.cited if one.is_commit
        ]
        self._ids = history.commits_named({name for name, _ in cited})
        outside = history.log.not_landed(set(self._ids.values())) if self._ids else []
        self._outside = {commit.id: commit for commit in outside}
        starts = [claim.start for name, claim in cited if name in self._ids]
        starts += [commit.authored for commit in outside]
        self._reverts: dict[str, list[tuple[str, Commit]]] = {}
        self._by_line: dict[str, list[Commit]] = {}
        if not starts:
            return
        for commit in history.log.landed(min(starts)):
            for target in _REVERT.findall(commit.message):
                self._reverts.setdefault(target[:7], []).append((target, commit))
            if self._outside:
                for line in commit.message.splitlines():
                    self._by_line.setdefault(_SQUASHED.sub("", line.strip()), []).append(commit)

    def finding(self, citation: Citation, claim: Claim) -> str | None:
        if not (full := self._ids.get(citation.text)):
            return None
        if outside := self._outside.get(full):
            # A rebase or a squash gives it another id, but keeps its subject.
            subject = _SQUASHED.sub("", outside.message.partition("\n")[0].strip())
            namesakes = self._by_line.get(subject, ())
            copies = [one for one in namesakes if one.authored >= outside.authored]
            if not subject or not copies:
                return None if citation.may_be_history else f"commit {full[:7]} is not merged"
            full = copies[0].id
        if not (revert := self._standing_revert(full)):
            return ""
        if citation.may_be_history and claim.knew_of(revert.authored):
            return None
        return f"commit {citation.text[:7]} was reverted by {revert.id[:7]}"

    def _standing_revert(self, commit: str, depth: int = 0) -> Commit | None:
        """One that was not itself reverted."""
        if depth >= 10:
            return None
        for target, revert in self._reverts.get(commit[:7], ()):
            if commit.startswith(target) and not self._standing_revert(revert.id, depth + 1):
                return revert
        return None


def _share_lost(old: list[bytes], new: list[bytes]) -> float:
    """Lines that only moved, or that a formatter spaced or quoted differently, are not lost."""
    before, after = (
        Counter(filter(None, (line.translate(None, _STYLE) for line in lines)))
        for lines in (old, new)
    )
    lost = (before - after).total()
    return lost / before.total() if lost >= _LEAST_LINES else 0


def _parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
