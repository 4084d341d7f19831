"""The git side of a memory repo, for reading. Only `writing/committer.py` changes it."""

from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git.working_copy import WorkingCopy
from metadocs.entries import layout

ACTOR_TRAILER = "Metadocs-Actor"
OPERATION_TRAILER = "Metadocs-Operation"
# The line that marks a commit as made by metadocs.
OURS = f"^{ACTOR_TRAILER}: "
# In a team's repo it is followed by the committer's `by`, since git's names need not be unique.
MEMBER_LINE = "Made by member"
NO_IDENTITY = {"user.name": "metadocs", "user.email": "metadocs@localhost"}
BRANCH_SETTING = "metadocs.branch"
_USUAL_BRANCHES = ("main", "master", "trunk")


class GitRepo(WorkingCopy):
    _recorded_branch = ("", "")

    @property
    def private_dir(self) -> Path:
        return self.git_dir / "metadocs"

    def require_settled(self) -> None:
        if self.is_mid_operation():
            raise Failure(
                "repo_mid_merge",
                f"{self.root} is in the middle of a merge, rebase or revert.",
                "`metadocs sync` repairs what `git pull` left. Otherwise finish or abort it with "
                "git. Nothing is written until then.",
            )
        self.require_own_branch()

    def require_own_branch(self) -> None:
        current, own = self.branch(), self.own_branch()
        switch = f"Run `git switch {own or 'BRANCH'}` there."
        if not current:
            raise Failure(
                "repo_detached",
                f"{self.root} is not on a branch, where a commit could be lost.",
                f"{switch} Nothing is written until then.",
            )
        if current != own:
            raise Failure(
                "repo_other_branch",
                f"{self.root} has the branch `{current}` checked out, but the memory is kept on "
                f"`{own}`. Nothing is written or pushed, and new dialogue waits.",
                f"{switch} To keep it on this branch from now on, run "
                f"`git config {BRANCH_SETTING} {current}` instead.",
            )

    def is_on_own_branch(self) -> bool:
        return self.branch() is not None and self.branch() == self.own_branch()

    def recorded_branch(self) -> str:
        if (stamp := self.on_disk.config_stamp()) != self._recorded_branch[0]:
            self._recorded_branch = stamp, self._answer("config", "--local", BRANCH_SETTING) or ""
        return self._recorded_branch[1]

    def own_branch(self) -> str | None:
        """The one branch that metadocs writes to and pushes. None if it cannot be told."""
        current, recorded = self.branch_at_work(), self.recorded_branch()
        if current == recorded:
            return current
        branches = self.branches()
        if not branches:
            return current
        if recorded:
            if recorded in branches or not current or current not in branches:
                return recorded
            return current if recorded in self.log.former_names(current) else recorded
        # An earlier release made the repo, or the person cloned it.
        usual = (self.setting("init.defaultBranch"), *_USUAL_BRANCHES)
        if current and (current in usual or branches.get(current) == current):
            return current
        kept = (one for one in usual if one in branches and self.has_file(one, layout.REPO_RECORD))
        return next(kept, current)
