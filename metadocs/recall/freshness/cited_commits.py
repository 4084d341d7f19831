"""What became of the commits that entries cite or rest on."""

import re
from collections.abc import Collection

from metadocs.base.git import Commit
from metadocs.recall.freshness.claim import COMMIT, Claim, Mention
from metadocs.recall.freshness.history import CheckoutHistory
from metadocs.recall.freshness.verdict import REVERTED, Doubt
from metadocs.recall.hit import UNMERGED

_ID = re.compile("[0-9a-f]{7,64}")
_REVERT = re.compile(r"This reverts commit ([0-9a-f]{7,64})")
# What a squash adds to the subjects that it lists.
_SQUASHED = re.compile(r"^\* | \([#!][0-9]+\)$")
_MOST_REVERTS = 10


class CitedCommits:
    def __init__(self, claims: Collection[Claim], history: CheckoutHistory) -> None:
        self._history = history
        names = {one.text for claim in claims for one in claim.of_kind(COMMIT)}
        names.update(name for claim in claims for name in claim.basis.commits)
        found = history.git.find([*filter(_ID.fullmatch, names)], "commit") if history.head else {}
        self._ids = {name: key for name, (key, _) in found.items()}
        self._outside: dict[str, Commit] = {}
        self._not_in_head: set[str] = set()
        self._reverts: dict[str, list[tuple[str, Commit]]] = {}
        self._by_line: dict[str, list[Commit]] = {}
        if not self._ids:
            return
        log, ids = history.git.log, set(self._ids.values())
        self._outside = {commit.id: commit for commit in log.not_landed(ids)}
        self._not_in_head = log.not_in_head(ids)
        since = min([history.since, *(commit.authored for commit in self._outside.values())])
        for commit in log.landed(since):
            for target in _REVERT.findall(commit.message):
                self._reverts.setdefault(target[:7], []).append((target, commit))
            if self._outside:
                for line in commit.message.splitlines():
                    self._by_line.setdefault(_SQUASHED.sub("", line.strip()), []).append(commit)

    def is_known(self, name: str) -> bool:
        return name in self._ids

    def is_in_head(self, name: str) -> bool:
        return name in self._ids and self._ids[name] not in self._not_in_head

    def doubt(self, mention: Mention, claim: Claim) -> Doubt | None:
        if not self.is_known(mention.text):
            return None
        about = f"commit {mention.text[:7]}"
        if not (landed := self._as_landed(self._ids[mention.text])):
            return None if mention.may_be_history else Doubt(UNMERGED, about, "is not merged")
        revert = self._standing_revert(landed)
        if not revert or (mention.may_be_history and claim.knew_of(revert.authored)):
            return None
        cause = f"was reverted by {self._history.removal_by(revert)}"
        return Doubt(REVERTED, about, cause, revert.id)

    def _as_landed(self, commit: str) -> str | None:
        """A rebase or a squash gives it another id, but keeps its subject."""
        if not (outside := self._outside.get(commit)):
            return commit
        subject = _SQUASHED.sub("", outside.message.partition("\n")[0].strip())
        namesakes = self._by_line.get(subject, []) if subject else []
        return next((one.id for one in namesakes if one.authored >= outside.authored), None)

    def _standing_revert(self, commit: str, depth: int = 0) -> Commit | None:
        """One that was not itself reverted."""
        if depth >= _MOST_REVERTS:
            return None
        for target, revert in self._reverts.get(commit[:7], ()):
            if commit.startswith(target) and not self._standing_revert(revert.id, depth + 1):
                return revert
        return None
