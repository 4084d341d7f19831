"""The git side of a memory repo, for reading. Only `writing/committer.py` changes it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from metadocs.base import git
from metadocs.base.errors import Failure

ACTOR_TRAILER = "Metadocs-Actor"
OPERATION_TRAILER = "Metadocs-Operation"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_BRANCH = re.compile(rb"ref: (refs/heads/[^\0\n]+)\n")
_OBJECT_ID = re.compile(rb"([0-9a-f]{40}|[0-9a-f]{64})\n")
NO_IDENTITY = {"user.name": "metadocs", "user.email": "metadocs@localhost"}
# A detached clean-up would outlive the run and hold locks.
IN_FOREGROUND = ("-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false")


class GitRepo:
    def __init__(self, root: Path) -> None:
        self.root = root
        places = git.output(root, "rev-parse", "--absolute-git-dir", "--show-toplevel")
        self.git_dir = Path(places.removesuffix(f"\n{root.resolve()}"))
        # With a damaged .git, git carries on upwards and would commit to the repository around us.
        if not places.endswith(f"\n{root.resolve()}"):
            raise Failure(
                "repo_missing",
                f"{root / '.git'} is not a usable git repository.",
                "Restore it from a clone or a backup.",
            )
        self.private_dir = self.git_dir / "metadocs"
        # The last listing of a commit's files, and that commit.
        self._listed: tuple[str | None, dict[str, str]] = (None, {})

    def require_settled(self) -> None:
        if any((self.git_dir / name).exists() for name in _UNFINISHED):
            raise Failure(
                "repo_mid_merge",
                f"{self.root} is in the middle of a merge, rebase or revert.",
                "`metadocs sync` repairs what `git pull` left. Otherwise finish or abort it with "
                "git. Nothing is written until then.",
            )
        if not (self.git_dir / "HEAD").read_bytes().startswith(b"ref:"):
            raise Failure(
                "repo_detached",
                f"{self.root} is not on a branch, where a commit could be lost.",
                "Run `git switch` there with the name of your branch.",
            )

    def head(self) -> str | None:
        # It is asked for often, and after any commit the branch is a plain file.
        with suppress(OSError):
            if branch := _BRANCH.fullmatch((self.git_dir / "HEAD").read_bytes()):
                named = (self.git_dir / os.fsdecode(branch[1])).read_bytes()
                if commit := _OBJECT_ID.fullmatch(named):
                    return commit[1].decode()
        return git.answer(self.root, "rev-parse", "--quiet", "--verify", "HEAD") or None

    def attributes(self) -> bytes:
        files = (self.root / ".gitattributes", self.git_dir / "info/attributes")
        return b"\n".join(file.read_bytes() for file in files if file.is_file())

    def blobs(self) -> Mapping[str, str]:
        """The object id of each file in HEAD."""
        if (head := self.head()) != self._listed[0] or not self._listed[1]:
            listing = git.answer(self.root, "ls-tree", "-r", "-z", head or "HEAD").split("\0")
            rows = (row.partition("\t") for row in listing if row)
            self._listed = head, {path: details.split()[2] for details, _, path in rows}
        return self._listed[1]

    def blob(self, object_id: str) -> bytes:
        return git.attempt(self.root, "cat-file", "blob", object_id).stdout

    def changed_paths(self) -> set[str]:
        """Tracked files that differ from HEAD."""
        listed = git.output(self.root, "status", "-z", "--porcelain", "--no-renames", "-uno")
        return {row[3:] for row in listed.split("\0") if row}
