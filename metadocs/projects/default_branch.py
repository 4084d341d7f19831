"""A checkout's default branch, and what its history holds. Git is asked each thing once."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cache, cached_property

from metadocs.base.git import Commit
from metadocs.base.git.branches import Branches, Patch, Ref

_USUAL_NAMES = ("main", "master", "trunk")
_USUAL_REMOTES = {"origin", "upstream"}
# Changed files are read from the start of such a period, so that many days share one reading.
_PERIOD_SECONDS = 180 * 86_400
_MERGED_BRANCH = re.compile(
    r"Merge pull request #\d+ from [^/\s]+/(\S+)"
    r"|Merge (?:remote-tracking )?branch '([^']+)'"
    r"|Merged in (\S+)"
)
# As `cherry-pick -x` and `merge --squash` write it.
_COPIED_COMMIT = re.compile(r"(?m)^\(?(?:cherry picked from )?commit ([0-9a-f]{40,64})\)?$")


class DefaultBranch:
    """Here and as last fetched: what a remote's HEAD names, and any branch with a usual name."""

    def __init__(self, git: Branches, refs: Mapping[str, Ref]) -> None:
        self._git = git
        remotes = {name.split("/")[2] for name in refs if name.startswith("refs/remotes/")}
        places = [f"refs/remotes/{one}/" for one in sorted(remotes & _USUAL_REMOTES or remotes)]
        self.names = set(_USUAL_NAMES)
        for place in places:
            if head := refs.get(f"{place}HEAD"):
                self.names.add(head.target.removeprefix(place))
        full_names = (place + name for place in ("refs/heads/", *places) for name in self.names)
        found = {(refs[name].time, refs[name].commit) for name in full_names if name in refs}
        self.tips = [commit for _, commit in sorted(found, reverse=True)]
        self.time = max(found)[0] if found else 0
        self.is_ignored = cache(git.is_ignored)
        self._changes_by_path = cache(self._read_changes)
        self._patch_after = cache(self._read_patch)

    @cached_property
    def commits(self) -> dict[str, Commit]:
        return {one.id: one for one in self._git.reachable(self.tips)}

    @cached_property
    def paths(self) -> set[str]:
        return {path for tip in self.tips for path in self._git.paths_in(tip)}

    def has(self, short_id: str) -> bool:
        """The commit itself, or a copy that names it."""
        place = bisect_left(self._ids, short_id)
        return any(one.startswith(short_id) for one in self._ids[place : place + 1])

    def has_copy_of(self, commit: Commit) -> bool:
        """A rebase or cherry-pick keeps these, even where conflicts changed the lines."""
        return self.has(commit.id) or _authorship(commit) in self._authorships

    def merged_at(self, branch: str) -> int:
        """When a merge last named the branch, or 0."""
        return self._merges.get(branch, 0)

    def changes_to(self, path: str, since: int) -> list[tuple[Commit, bool]]:
        """Each commit, and whether it made the file."""
        changes = self._changes_by_path(since - since % _PERIOD_SECONDS).get(path, [])
        return [one for one in changes if one[0].time >= since]

    def patch_after(self, base: str, paths: Collection[str]) -> Patch:
        """All lines that were changed in the files, even if they were changed again later."""
        return self._patch_after(base, frozenset(paths)) if paths else {}

    def _read_patch(self, base: str, paths: frozenset[str]) -> Patch:
        whole: Patch = {}
        for patch in self._git.patches(self.tips, filter(None, [base]), paths).values():
            for path, lines in patch.items():
                whole.setdefault(path, set()).update(lines)
        return whole

    def _read_changes(self, since: int) -> dict[str, list[tuple[Commit, bool]]]:
        found: dict[str, list[tuple[Commit, bool]]] = {}
        for commit in self._git.changing_since(self.tips, since):
            for change in commit.changes:
                found.setdefault(change.path, []).append((commit, change.before is None))
        return found

    @cached_property
    def _ids(self) -> list[str]:
        messages = "\n".join(one.message for one in self.commits.values())
        return sorted([*self.commits, *_COPIED_COMMIT.findall(messages)])

    @cached_property
    def _authorships(self) -> set[tuple[str, int, str]]:
        return set(map(_authorship, self.commits.values()))

    @cached_property
    def _merges(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for commit in sorted(self.commits.values(), key=lambda one: one.time):
            if named := _MERGED_BRANCH.match(commit.message):
                # A pull merges a branch into itself, which lands nothing.
                name = next(filter(None, named.groups())).removeprefix("origin/")
                if not commit.message.partition("\n")[0].endswith(f" into {name}"):
                    found[name] = commit.time
        return found


def _authorship(commit: Commit) -> tuple[str, int, str]:
    return commit.email, commit.authored, commit.message.partition("\n")[0]
