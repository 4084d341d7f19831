"""Whether the work behind an entry has reached the project's default branch."""

from typing import Literal

from metadocs.base import git
from metadocs.entries.basis import Basis

# `unknown` is whatever git cannot judge.
Landed = Literal["landed", "unmerged", "unknown"]


class Landing:
    """One checkout, as it is now. It fetches nothing."""

    def __init__(self, repository: git.Repository) -> None:
        self._git = repository

    def default_tips(self) -> list[str]:
        """The commits of the default branch, here and as last fetched. The newest first."""
        names = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
        return [name for name in names if self._git.has_commit(name)]

    def of(self, basis: Basis, day: str) -> Landed:
        """`day` is that of the dialogue."""
        tips = self.default_tips()
        commits = [one for one in basis.commits if self._git.has_commit(one)]
        if not (basis.branch and tips and commits):
            return "unknown"
        is_in = any(self._git.is_ancestor(commits[0], tip) for tip in tips)
        return "landed" if is_in else "unmerged"
