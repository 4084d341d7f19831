"""What can be told from git's files without starting it. None of it stands in for an answer."""

import os
from pathlib import Path
from typing import NamedTuple

from metadocs.base import stamps
from metadocs.base.text import digest

MAIN_BRANCHES = tuple(
    f"refs/{place}/{name}"
    for place in ("heads", "remotes/origin")
    for name in ("main", "master", "develop", "trunk")
)
_REMOTE_HEAD = "refs/remotes/origin/HEAD"
_LINKS_FOLLOWED = 5
_NO_REF = frozenset(" ~^:?*[\\")


class WorkTree(NamedTuple):
    top: str
    git_dir: str
    # Shared by all the work trees of a repository.
    common_dir: str

    @classmethod
    def at(cls, top: str) -> "WorkTree | None":
        git_dir = os.path.join(top, ".git")
        if pointer := _read(git_dir):
            git_dir = os.path.join(top, pointer.removeprefix("gitdir: "))
        if not os.path.exists(f"{git_dir}/HEAD"):
            return None
        return cls(top, git_dir, os.path.join(git_dir, _read(f"{git_dir}/commondir")))

    @property
    def key(self) -> str:
        return digest(self.top)[:16]

    def refs_stamp(self) -> str:
        """Changes when HEAD or a main branch moves."""
        head = [_read(f"{self.git_dir}/HEAD")]
        while head[-1].startswith("ref: ") and len(head) <= _LINKS_FOLLOWED:
            head.append(_read(f"{self.common_dir}/{head[-1][5:]}"))
        default = _read(f"{self.common_dir}/{_REMOTE_HEAD}").removeprefix("ref: ")
        local = default.replace("remotes/origin", "heads", 1)
        loose = (_read(f"{self.common_dir}/{ref}") for ref in (*MAIN_BRANCHES, default, local))
        tables = (_read(f"{one}/reftable/tables.list") for one in (self.git_dir, self.common_dir))
        packed = str(stamps.of_file(f"{self.common_dir}/packed-refs"))
        return digest(*head, *loose, *tables, packed)[:16]

    def branch(self) -> str:
        """Empty if HEAD is detached."""
        return _read(f"{self.git_dir}/HEAD").partition("ref: refs/heads/")[2]

    def config_stamp(self) -> str:
        return str(stamps.of_file(f"{self.common_dir}/config"))

    def is_sparse(self) -> bool:
        return os.path.exists(f"{self.git_dir}/info/sparse-checkout")

    def lock_files(self) -> list[Path]:
        patterns = ("*.lock", "refs/**/*.lock", "reftable/*.lock")
        return [lock for pattern in patterns for lock in Path(self.git_dir).glob(pattern)]

    def stray_refs(self) -> list[Path]:
        """Files and folders under `refs/` that no git has made. A damaged ref is not one."""
        from metadocs.base.strays import is_stray

        found = []
        for folder, folders, files in os.walk(f"{self.common_dir}/refs"):
            odd = {one for one in (*folders, *files) if _NO_REF.intersection(one) or is_stray(one)}
            # A branch may be called `#12`.
            odd -= {one for one in odd if one[0] == "#" != one[-1] or one.endswith(".lock")}
            found += [Path(folder, name) for name in sorted(odd)]
            folders[:] = set(folders) - odd
        return found


def nearest_folder(path: Path) -> Path:
    """The path itself, or its closest parent that exists."""
    return next(folder for folder in (path, *path.parents) if os.path.isdir(folder))


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(1 << 16).strip())
    except (OSError, ValueError):
        return ""
