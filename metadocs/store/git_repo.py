"""The git side of a memory repo, for reading. Only `writing/committer.py` changes it."""

from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.git.working_copy import WorkingCopy

ACTOR_TRAILER = "Metadocs-Actor"
OPERATION_TRAILER = "Metadocs-Operation"
# The line that marks a commit as made by metadocs.
OURS = f"^{ACTOR_TRAILER}: "
NO_IDENTITY = {"user.name": "metadocs", "user.email": "metadocs@localhost"}


class GitRepo(WorkingCopy):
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
        if not self.branch():
            raise Failure(
                "repo_detached",
                f"{self.root} is not on a branch, where a commit could be lost.",
                "Run `git switch` there with the name of your branch.",
            )
