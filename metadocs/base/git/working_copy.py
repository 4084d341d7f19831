"""Reading the state of a repository that metadocs commits in: its index, and what is under way."""

import os
from collections.abc import Mapping
from pathlib import Path

from metadocs.base.errors import Failure
from metadocs.base.files import read_if_present
from metadocs.base.git.on_disk import WorkTree
from metadocs.base.git.repository import Repository


class WorkingCopy(Repository):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        on_disk = WorkTree.at(str(root.resolve()))
        # With a damaged .git, git carries on upwards and would commit to the repository around us.
        if self._text("rev-parse", "--show-toplevel") != str(root.resolve()) or not on_disk:
            raise Failure(
                "repo_missing",
                f"{root / '.git'} is not a usable git repository.",
                "Restore it from a clone or a backup.",
            )
        self.on_disk = on_disk
        self.git_dir = Path(on_disk.git_dir).resolve()
        self.own_attributes = self.git_dir / "info/attributes"
        self._head: tuple[str, str | None] = ("", None)
        self._branch: tuple[str, str | None] = ("", None)
        self._blobs: tuple[str | None, dict[str, str]] = (None, {})

    def head(self) -> str | None:
        # It is asked for often.
        if (stamp := self.on_disk.refs_stamp()) != self._head[0]:
            self._head = stamp, super().head()
        return self._head[1]

    def branch(self) -> str | None:
        if (stamp := self.on_disk.refs_stamp()) != self._branch[0]:
            self._branch = stamp, super().branch()
        return self._branch[1]

    def branch_at_work(self) -> str | None:
        """The one that is checked out, or that a rebase has left for the moment."""
        for folder in ("rebase-merge", "rebase-apply"):
            if name := read_if_present(self.git_dir / folder / "head-name"):
                return os.fsdecode(name).strip().removeprefix("refs/heads/")
        return self.branch()

    def blobs(self, commit: str | None = None) -> Mapping[str, str]:
        """The object id of each file, by default in HEAD."""
        if (head := commit or self.head()) != self._blobs[0]:
            tree = self.tree(head) if head else {}
            self._blobs = head, {path: one.id for path, one in tree.items() if one.is_blob}
        return self._blobs[1]

    def has_filters(self) -> bool:
        files = (self.root / ".gitattributes", self.own_attributes)
        return any(b"filter=" in file.read_bytes() for file in files if file.is_file())

    def changed_paths(self) -> set[str]:
        """Tracked files that differ from HEAD."""
        return {row[3:] for row in self._rows("status", "--porcelain", "--no-renames", "-uno")}

    def untracked_paths(self) -> list[str]:
        return self._rows("ls-files", "--others", "--exclude-standard")

    def tracked_paths(self) -> list[str]:
        return self._rows("ls-files")

    def staged_paths(self) -> list[str]:
        return self._rows("diff", "--cached", "--name-only", "--no-renames")

    def clashes(self) -> dict[str, dict[str, str]]:
        """By path, the blobs that a merge could not join: `base`, `ours` and `theirs`."""
        found: dict[str, dict[str, str]] = {}
        for about, path in (row.split("\t", 1) for row in self._rows("ls-files", "--unmerged")):
            _, blob, stage = about.split()
            found.setdefault(path, {})[("base", "ours", "theirs")[int(stage) - 1]] = blob
        return found

    def changed_since_clash(self) -> list[str] | None:
        """None where git kept no record of the files as it left them."""
        left = self._answer("rev-parse", "--quiet", "--verify", "AUTO_MERGE")
        return self._rows("diff", "--name-only", left, "--") if left else None

    def is_mid_operation(self) -> bool:
        # These two are files only where the refs are.
        picks = ("--no-walk", "--ignore-missing", "CHERRY_PICK_HEAD", "REVERT_HEAD", "--")
        return bool(self._joining() or self._text("rev-list", *picks))

    def pull_under_way(self, or_rebase_onto_remote: bool = False) -> tuple[str, str] | None:
        """`merge` or `rebase`, and the commit that `git pull` was bringing in."""
        if not self._joining():
            return None
        if merging := self._answer("rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
            fetched = merging.encode() in (read_if_present(self.git_dir / "FETCH_HEAD") or b"")
            is_theirs = fetched or self.is_on_a_branch(merging, remote=True)
            is_pull = is_theirs and not self.is_ancestor(merging, "HEAD")
            return ("merge", merging) if is_pull else None
        for commit, _, command in self.log.moves()[:200]:
            if "(start)" in command:
                by_hand = or_rebase_onto_remote and self.is_on_a_branch(commit, remote=True)
                return ("rebase", commit) if command.startswith("pull") or by_hand else None
        return None

    def _joining(self) -> bool:
        marks = ("MERGE_HEAD", "rebase-merge", "rebase-apply")
        return any((self.git_dir / name).exists() for name in marks)
