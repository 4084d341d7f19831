"""The commands that change a repository. For a memory repo, only the committer gives them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from metadocs.base.git.repository import Repository
from metadocs.base.git.runner import IN_FOREGROUND, literally


@dataclass(frozen=True)
class File:
    content: bytes
    mode: str = "100644"
    # Where git already has this content.
    object_id: str = field(default="", compare=False)

    @property
    def is_plain(self) -> bool:
        return self.mode.startswith("100")


class Changer(Repository):
    def __init__(self, root: Path, anonymous: Mapping[str, str] | None = None) -> None:
        """`anonymous` has the `user.` settings to commit with where the person has given none."""
        super().__init__(root)
        self._anonymous = anonymous or {}

    def init(self, branch: str = "") -> None:
        branch = branch or self.setting("init.defaultBranch") or "main"
        self._raw("init", "--quiet", f"--initial-branch={branch}")

    def configure(self, key: str, value: str) -> None:
        self._raw("config", key, value)

    def stage(self, paths: Sequence[str]) -> None:
        self._raw("update-index", "--add", "--remove", "--", *paths)

    def unstage(self, paths: Sequence[str]) -> None:
        if paths:
            options = ("--quiet", "--pathspec-from-file=-", "--pathspec-file-nul")
            self._raw("reset", *options, stdin=os.fsencode("\0".join(literally(paths))))

    def never_check_out(self, paths: Sequence[str]) -> None:
        if paths:
            self._raw("update-index", "--skip-worktree", "--", *paths)

    def commit(self, paths: Sequence[str], message: str) -> str | None:
        """Only these paths. Returns git's complaint if it made no commit."""
        command = ("commit", "--quiet", "--only", "--cleanup=whitespace", "--file=-", "--")
        arguments = (*IN_FOREGROUND, *self._identity, *command, *literally(paths))
        result = self._attempt(*arguments, stdin=message.encode())
        return result.complaint if result.code else None

    def store_tree(self, files: Mapping[str, File], index: Path) -> str:
        """`index` is a scratch file."""
        rows = bytearray()
        for path, file in files.items():
            store = ("hash-object", "-w", "--stdin", f"--path={path}")
            key = file.object_id or self._text(*store, stdin=file.content)
            rows += os.fsencode(f"{file.mode} {key}\t{path}\0")
        for leftover in (index, index.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        scratch = {"GIT_INDEX_FILE": str(index)}
        self._raw("update-index", "-z", "--index-info", stdin=bytes(rows), env=scratch)
        return self._raw("write-tree", env=scratch).decode().strip()

    def store_commit(self, tree: str, parents: Sequence[str], message: str) -> str:
        signed = self._answer("config", "--type=bool", "commit.gpgsign") == "true"
        options = [*(["-S"] if signed else []), *(word for one in parents for word in ("-p", one))]
        return self._text(*self._identity, "commit-tree", *options, tree, stdin=message.encode())

    def move_branch(self, old: str | None, new: str, reason: str) -> None:
        self._raw("update-ref", "-m", reason, "HEAD", new, old or "")

    def abort(self, operation: str) -> None:
        self._raw(operation, "--abort")

    @cached_property
    def _identity(self) -> list[str]:
        given = dict(self._settings(r"^user\."))
        missing = [f"{key}={value}" for key, value in self._anonymous.items() if not given.get(key)]
        return [word for setting in missing for word in ("-c", setting)]
