"""Whether what entries rely on still holds in a checkout."""

import json
from collections.abc import Collection, Iterator
from dataclasses import asdict
from functools import cache

from metadocs.entries.basis import Basis
from metadocs.recall.freshness import name_search
from metadocs.recall.freshness.cited_commits import CitedCommits
from metadocs.recall.freshness.cited_paths import CitedPaths, has_same_name
from metadocs.recall.freshness.claim import COMMIT, NAME, PATH, Claim, Mention
from metadocs.recall.freshness.history import CheckoutHistory, Removal
from metadocs.recall.freshness.name_search import Whereabouts
from metadocs.recall.freshness.verdict import GONE, NEVER, REVERTED, CodeCheck, Doubt

# How much history before the oldest entry is read, to tell "already gone" from "never there".
LOOK_BACK = 30 * 86_400
_STILL_THERE = "what it cites is still there"
_NOT_FOUND = "is in neither the code nor its recent history"


class Judge:
    def __init__(self, claims: Collection[Claim], history: CheckoutHistory, notes: str) -> None:
        """`notes` are those of an earlier judge of this checkout, or empty."""
        self._history = history
        self._paths = CitedPaths(history)
        self._commits = CitedCommits(claims, history)
        self._is_unmerged = cache(history.is_unmerged)
        named = [mention for claim in claims for mention in claim.of_kind(NAME)]
        self._names = name_search.search({one.text for one in named}, history, _read(notes))
        self._never = self._never_there(named, claims) if history.is_whole else set()
        self._restored = name_search.in_uncommitted_work(self._names.removed, history)

    @property
    def notes(self) -> str:
        return json.dumps(asdict(self._names))

    def verdict(self, claim: Claim) -> CodeCheck:
        doubts = [*self._of_commits(claim), *self._of_names(claim)]
        files, moves = [], []
        for mention in claim.of_kind(PATH):
            path = self._paths.resolve(mention.text)
            if path in self._history.files:
                files.append(path)
            elif mention.is_own and (PATH, mention.text) in self._never:
                doubts.append(Doubt(NEVER, mention.text, _NOT_FOUND))
            elif (removal := self._paths.removal_of(path)) and removal.landed >= claim.start:
                place = self._paths.new_place_of(path)
                if has_same_name(path, place) and not claim.is_procedure:
                    moves.append(f"{path} is now {place}")
                else:
                    doubts.append(_gone(path, removal, place))
        support = "; ".join(moves) or (_STILL_THERE if files or self._is_known(claim) else "")
        verdict = CodeCheck(tuple(dict.fromkeys(doubts)), support, tuple(files))
        basis = claim.basis
        if basis.branch and self._is_unmerged(basis, claim.day):
            return verdict._replace(unmerged=basis.branch, has_its_work=self._has_work(basis))
        return verdict

    def _of_commits(self, claim: Claim) -> Iterator[Doubt]:
        for mention in claim.of_kind(COMMIT):
            doubt = self._commits.doubt(mention, claim)
            # Where an entry names its branch, `Landing` knows better whether that was merged.
            if doubt and (doubt.code == REVERTED or not claim.basis.branch):
                yield doubt
        for commit in claim.basis.commits:
            # A session may have undone a commit of its own before it came to the answer.
            doubt = self._commits.doubt(Mention(COMMIT, commit, may_be_history=True), claim)
            if doubt:
                yield doubt

    def _of_names(self, claim: Claim) -> Iterator[Doubt]:
        for mention in claim.of_kind(NAME):
            removal = self._names.removed.get(mention.text)
            if removal and removal.landed >= claim.start and mention.text not in self._restored:
                yield _gone(f"`{mention.text}`", removal)
            elif (NAME, mention.text) in self._never and self._is_own(mention):
                yield Doubt(NEVER, f"`{mention.text}`", _NOT_FOUND)

    def _is_known(self, claim: Claim) -> bool:
        cited = [*claim.basis.commits, *(one.text for one in claim.of_kind(COMMIT))]
        has_name = any(one.text in self._names.present for one in claim.of_kind(NAME))
        return has_name or any(map(self._commits.is_known, cited))

    def _is_own(self, mention: Mention) -> bool:
        return mention.is_own or any(map(self._paths.is_code, mention.places))

    def _has_work(self, basis: Basis) -> bool:
        return bool(basis.commits) and self._commits.is_in_head(basis.commits[0])

    def _never_there(self, named: list[Mention], claims: Collection[Claim]) -> set[tuple[str, str]]:
        """Less what is only not committed yet, is on the default branch, or is ignored."""
        history = self._history
        unseen = {name for name, is_spoken_of in self._names.absent.items() if not is_spoken_of}
        names = {one.text for one in named if one.text in unseen and self._is_own(one)}
        own_paths = {one.text for claim in claims for one in claim.of_kind(PATH) if one.is_own}
        paths = set(filter(self._paths.is_missing_source, own_paths))
        if not (names or paths):
            return set()
        names -= name_search.in_uncommitted_work(names, history)
        names -= name_search.in_files(names, history.on_default_branch, history)
        others = [*history.on_default_branch, *history.uncommitted_paths]
        paths -= {*others, *(path.rpartition("/")[2] for path in others)}
        paths -= history.git.ignored(paths)
        return {(NAME, name) for name in names} | {(PATH, path) for path in paths}


def _gone(about: str, removal: Removal, new_place: str = "") -> Doubt:
    fate = f"moved to {new_place}" if new_place else "removed"
    return Doubt(GONE, about, f"is gone, {fate} by {removal}", removal.commit)


def _read(notes: str) -> Whereabouts:
    earlier = Whereabouts(**json.loads(notes or "{}"))
    earlier.removed = {name: Removal(*one) for name, one in earlier.removed.items()}
    return earlier
