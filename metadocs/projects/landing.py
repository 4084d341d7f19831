"""Whether the work behind an entry has reached the project's default branch.

The surest evidence decides: the work's commits, then its branch, then a trace that was kept of
it, and last the files that it edited.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from metadocs.base import git
from metadocs.base.git.branches import CREATED, Branches, Patch, Ref
from metadocs.base.text import start_of_day
from metadocs.entries.basis import Basis
from metadocs.projects.default_branch import DefaultBranch

# `unknown` is whatever git cannot judge.
Landed = Literal["landed", "unmerged", "unknown"]

# Of the work's lines. A review may change the others on the way.
_LANDED_SHARE = 0.6
_DAY = 86_400
_COMMIT_ID = re.compile(r"[0-9a-f]{6,64}")
_SWITCH = re.compile(r"checkout: moving from \S+ to (\S+)")
_REBASE_START = re.compile(r"(rebase|pull)[^:]* \(start\): ")
_REBASE_END = re.compile(r"\((finish|abort)\): returning to refs/heads/(\S+)$")
_PROSE = (".md", ".txt", ".rst")


@dataclass(frozen=True)
class Trace:
    """Enough of unmerged work to know it when it lands, after git has thrown its commits away."""

    # A commit of the default branch that did not have the work.
    base: str
    patch: Patch


class LandingCheck(NamedTuple):
    landed: Landed
    trace: Trace | None = None


class _Side(NamedTuple):
    """What a commit and its ancestors have that the default branch lacks."""

    commits: list[git.Commit]
    patches: dict[str, Patch]
    # What is left of those patches at the end.
    net: Patch
    base: str
    paths: frozenset[str]


class Landing:
    """One checkout, as it is now. It fetches nothing. Where git fails, it raises."""

    def __init__(self, repository: git.Repository) -> None:
        self._git = Branches.of(repository)
        self._side = cache(self._read_side)
        self._heads = cache(self._read_heads)
        self._made_on = cache(self._read_made_on)
        self._full_ids = cache(self._git.full_ids)
        self._uncommitted = cache(self._git.uncommitted_patch)

    def default_tips(self) -> list[str]:
        """The commits of the default branch, here and as last fetched. The newest first."""
        return self._default.tips

    def of(self, basis: Basis, day: str) -> Landed:
        """`day` is that of the dialogue."""
        return self.examine(basis, day).landed

    def examine(self, basis: Basis, day: str, kept: Trace | None = None) -> LandingCheck:
        """`kept` is the trace from an earlier finding."""
        if basis.branch in ("", "HEAD") or not self._default.tips:
            return LandingCheck("unknown")
        if basis.branch in self._default.names:
            return LandingCheck("landed")
        if self._is_shallow:
            return LandingCheck("unknown")
        start = _start_of(day)
        return (
            self._by_commits(basis, start)
            or self._by_branch(basis, start)
            or self._by_trace(basis, kept)
            or self._by_files(basis, start)
        )

    def brought_in(self, basis: Basis, words: set[str]) -> set[str]:
        """Those of the words that the edited files have with the work, and lack without it."""
        if not (words and basis.files and self._default.tips):
            return set()
        places = [self._work_tree(basis.branch), *self._heads(basis.branch)]
        if place := next(filter(None, [*places, *self._full_ids(_ids_in(basis))]), None):
            return self._git.words_only_in(place, self._default.tips[0], basis.files, words)
        return set()

    def _by_commits(self, basis: Basis, start: int) -> LandingCheck | None:
        ids = _ids_in(basis)
        missing = tuple(one for one in ids if not self._default.has(one))
        if not missing:
            return LandingCheck("landed") if ids else None
        for side in map(self._side, self._heads(basis.branch)):
            if commits := [one for one in side.commits if one.id.startswith(missing)]:
                return self._by_lines(commits, side, basis.files)
        # No branch has them: they were rewritten or dropped, or this clone never had them.
        if len(missing) < len(ids) and ids[0] not in missing:
            return LandingCheck("landed")
        if not (loose := self._full_ids(missing)):
            return None
        side = self._side(loose[0])
        found = self._by_lines([one for one in side.commits if one.id in loose], side, basis.files)
        if found.landed == "landed":
            return found
        rewritten = self._by_branch(basis, max(start, side.commits[0].authored))
        return rewritten or found

    def _by_branch(self, basis: Basis, start: int) -> LandingCheck | None:
        """For work that names no commit which the branch has."""
        edited = set(basis.files)
        changing = {one.id for path in edited for one, _ in self._changes_since(path, start, basis)}
        times = [self._default.commits[key].authored for key in changing]
        found = LandingCheck("landed") if changing else None
        for side in map(self._side, self._heads(basis.branch)):
            later = [
                one for one in side.commits if one.authored >= start and one.id in side.patches
            ]
            later = [one for one in later if not edited or edited & side.patches[one.id].keys()]
            times += [one.authored for one in later]
            # The work is in that day's commits, or else in the first one after it.
            end = max(start + _DAY, min(times, default=0) + 1)
            if commits := [one for one in later if one.authored < end]:
                found = self._by_lines(commits, side, basis.files)
                break
        work_tree = self._work_tree(basis.branch)
        if not work_tree or basis.commits or max(times, default=0) >= start + _DAY:
            return found
        patch = _within(self._uncommitted(work_tree), edited)
        return LandingCheck("unmerged", Trace(self._default.tips[0], patch)) if patch else found

    def _changes_since(self, path: str, start: int, basis: Basis) -> list[tuple[git.Commit, bool]]:
        """The default branch's changes to a file that were committed on the work's branch."""
        made = self._made_on(basis.branch)
        changes = self._default.changes_to(path, start) if made else []
        return [one for one in changes if one[0].id in made]

    def _by_lines(
        self, commits: list[git.Commit], side: _Side, files: Sequence[str]
    ) -> LandingCheck:
        for commit in commits:
            if self._default.has_copy_of(commit):
                continue
            own = side.patches.get(commit.id, {})
            own = _within(own, files) or own
            # A squash holds only what the branch's later commits left of it.
            left = _common(own, side.net) or _within(side.net, own) or own or side.net
            there = self._default.patch_after(side.base, side.paths)
            if not (_is_in(own, there) or _is_in(left, there)):
                return LandingCheck("unmerged", Trace(side.base, left))
        return LandingCheck("landed")

    def _by_trace(self, basis: Basis, kept: Trace | None) -> LandingCheck | None:
        if not kept or not (base := self._default.commits.get(kept.base)):
            return None
        there = self._default.patch_after(kept.base, kept.patch)
        if _is_in(kept.patch, there) or self._default.merged_at(basis.branch) > base.time:
            return LandingCheck("landed")
        return LandingCheck("unmerged", kept)

    def _by_files(self, basis: Basis, start: int) -> LandingCheck:
        default = self._default
        if default.merged_at(basis.branch) >= max(start, 1):
            return LandingCheck("landed")
        # The edits may be from the evening before the dialogue's end.
        changes = {path: default.changes_to(path, start - _DAY) for path in basis.files}
        absent = [path for path in changes if not changes[path] and path not in default.paths]
        for path in filter(default.is_ignored, list(absent)):
            absent.remove(path)
            del changes[path]
        # Plans and notes beside the code are often never committed.
        if code := {path: changes[path] for path in changes if not path.endswith(_PROSE)}:
            changes, absent = code, [path for path in absent if path in code]
        # A single file among many may have been a scratch file.
        if absent and (len(absent) > 1 or len(changes) <= 3 or absent[0] == next(iter(changes))):
            return LandingCheck(
                "unmerged", Trace(default.tips[0], {one: {CREATED} for one in absent})
            )
        every = [change for listed in changes.values() for change in listed]
        is_made_since = any(is_new and one.time >= start + _DAY for one, is_new in every)
        if is_made_since and all(changes.values()):
            return LandingCheck("landed")
        if heads := self._heads(basis.branch):
            # Edits that were never committed there may have been carried to the default branch.
            fork = self._side(heads[0]).base or heads[0]
            is_carried = changes and default.patch_after(fork, changes).keys() == changes.keys()
            return LandingCheck("unknown" if is_carried else "unmerged")
        untouched = [path for path in changes if not changes[path]]
        is_passed_by = 2 * len(untouched) > len(changes) and default.time >= start + _DAY
        return LandingCheck("unmerged" if is_passed_by else "unknown")

    @cached_property
    def _refs(self) -> dict[str, Ref]:
        return self._git.refs()

    @cached_property
    def _default(self) -> DefaultBranch:
        return DefaultBranch(self._git, self._refs)

    @cached_property
    def _is_shallow(self) -> bool:
        return self._git.is_shallow()

    @cached_property
    def _visits(self) -> dict[str, list[tuple[str, str]]]:
        """Where HEAD was while on each branch, and by which command. It outlives the branch."""
        visits: dict[str, list[tuple[str, str]]] = {}
        branch = ""
        for commit, _, command in reversed(self._git.moves(lax=True)):
            if switch := _SWITCH.fullmatch(command):
                branch = switch[1]
            elif _REBASE_START.match(command):
                branch = ""
                visits[branch] = []
            elif end := _REBASE_END.search(command):
                # Only its end says which branch a rebase was of.
                branch, rebased = end[2], visits.pop("", [])
                visits.setdefault(branch, []).extend(rebased if end[1] == "finish" else [])
            visits.setdefault(branch, []).append((commit, command))
        return visits

    def _work_tree(self, branch: str) -> str:
        ref = self._refs.get(f"refs/heads/{branch}")
        return ref.work_tree if ref and os.path.isdir(ref.work_tree) else ""

    def _read_heads(self, branch: str) -> list[str]:
        """Where the branch is, here and on remotes, or else where it last was. The newest first."""
        named = re.compile(rf"refs/(heads|remotes/[^/]+)/{re.escape(branch)}")
        refs = [ref for name, ref in self._refs.items() if named.fullmatch(name)]
        heads = [ref.commit for ref in sorted(refs, key=lambda ref: -ref.time)]
        if f"refs/heads/{branch}" not in self._refs:
            heads += [commit for commit, _ in self._visits.get(branch, [])[-1:]]
        return list(dict.fromkeys(heads))

    def _read_made_on(self, branch: str) -> set[str]:
        moves = list(self._visits.get(branch, []))
        if (name := f"refs/heads/{branch}") in self._refs:
            moves += [
                (commit, command)
                for commit, _, command in reversed(self._git.moves(name, lax=True))
            ]
        elif not moves:
            # It was only fetched, and a branch is pushed once it has a commit of its own.
            return set(self._heads(branch))
        committing = ("commit", "cherry-pick", "rebase (pick)", "rebase (continue)")
        return {commit for commit, command in moves if command.startswith(committing)}

    def _read_side(self, head: str) -> _Side:
        default = self._default
        if head in default.commits:
            return _Side([], {}, {}, "", frozenset())
        commits = self._git.reachable([head], default.tips)
        patches = self._git.patches([head], default.tips)
        parents = {parent for one in commits for parent in one.parents}
        # It forked at the oldest of these, and last took in the default branch at the newest.
        forks = [key for key in default.commits if key in parents]
        net = self._git.net_patch(forks[0], head) if forks else {}
        paths = frozenset(path for patch in patches.values() for path in patch)
        return _Side(commits, patches, net, forks[-1] if forks else "", paths)


def _start_of(day: str) -> int:
    try:
        return int(start_of_day(day))
    except ValueError:
        return 0


def _ids_in(basis: Basis) -> tuple[str, ...]:
    """A hand or a teammate can write anything into an entry's comment."""
    return tuple(filter(_COMMIT_ID.fullmatch, basis.commits))


def _within(patch: Patch, paths: Iterable[str]) -> Patch:
    return {path: patch[path] for path in paths if path in patch}


def _common(one: Patch, other: Patch) -> Patch:
    shared = {path: lines & other.get(path, set()) for path, lines in one.items()}
    return {path: lines for path, lines in shared.items() if lines}


def _is_in(patch: Patch, there: Patch) -> bool:
    """Another change to the same lines removes the same ones, so added lines also count apart."""
    lines = [(line, line in there.get(path, ())) for path in patch for line in patch[path]]
    added = [is_there for line, is_there in lines if line > 0]
    return bool(lines) and _is_most([is_there for _, is_there in lines]) and _is_most(added)


def _is_most(found: Collection[bool]) -> bool:
    return sum(found) >= _LANDED_SHARE * len(found)
