"""What git says about a folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import git
from metadocs.base.denials import exists
from metadocs.base.errors import Failure

_URL = re.compile(r"[a-zA-Z][\w+.-]*://(?:.*@)?(?P<host>[^/:]*)(?::[0-9]*)?(?P<path>/[^?#]*)")
_SCP_STYLE = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")


@dataclass(frozen=True)
class Checkout:
    top: str
    # The main work tree first. It includes linked ones that were deleted but not yet pruned.
    worktrees: tuple[str, ...]
    # `origin` first.
    remotes: tuple[str, ...]
    first_commit: str

    @property
    def aliases(self) -> list[str]:
        """Each way to recognise it, the surest first."""
        return [
            *(f"{'local-' * one.startswith('/')}remote:{one}" for one in self.remotes[:1]),
            *(f"upstream:{remote}" for remote in self.remotes[1:]),
            *([f"root:{self.first_commit}"] if self.first_commit else []),
            *(f"path:{path}" for path in (*self.worktrees, self.top)),
        ]

    @property
    def name(self) -> str:
        main = Path(self.worktrees[0])
        return (main.parent if main.name in (".bare", ".git") else main).name.removesuffix(".git")


def inspect(folder: Path) -> Checkout | None:
    """Where it cannot tell, as when git or the system denies the folder, it raises OSError."""
    # Outside any repository, which is common, no process need be started.
    if not (marked := nearest_with_git(folder)):
        return None
    repo = git.Repository(folder)
    try:
        _require_readable(marked / ".git")
        if not (top := repo.top()):
            return None
        worktrees = tuple(repo.work_trees() or [top])
        return Checkout(top, worktrees, remotes_of(Path(top)), repo.first_commit())
    except PermissionError as error:
        raise OSError(error.errno, error.strerror, str(marked)) from None
    except Failure as failure:
        if failure.problem.code == "git_missing":
            raise
        raise OSError(None, failure.problem.message, str(marked)) from None


def nearest_with_git(folder: Path) -> Path | None:
    """The folder, or its closest parent, that has a `.git`. Raises PermissionError."""
    try:
        return next((one for one in (folder, *folder.parents) if exists(one / ".git")), None)
    except PermissionError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None


def _require_readable(marker: Path) -> None:
    """Git says "not a git repository" of one that it may not read."""
    try:
        if marker.is_file():
            marker = marker.parent / os.fsdecode(marker.read_bytes().strip()).removeprefix(
                "gitdir: "
            )
        (marker / "HEAD").read_bytes()
    except PermissionError:
        raise
    except (OSError, ValueError):
        return


def normalise_remote(url: str) -> str | None:
    """`host/path` without scheme, credentials, port or `.git`. None for a local path."""
    match = _URL.match(url) if "://" in url else _SCP_STYLE.fullmatch(url)
    if not match or not match["host"] or url.startswith("file:"):
        return None
    return f"{match['host']}/{match['path'].strip('/').removesuffix('.git')}".lower()


def remotes_of(top: Path, deadline: float | None = None, follow: bool = True) -> tuple[str, ...]:
    found: list[str] = []
    for url in git.Repository(top, deadline).remote_urls():
        if remote := normalise_remote(url):
            found.append(remote)
            continue
        source = Path(os.path.realpath(top / url.removeprefix("file://")))
        if not os.path.lexists(source / ".git"):
            found.append(str(source).removesuffix(".git"))
        elif follow:
            # A clone of a checkout on this machine is whatever that checkout is.
            found += remotes_of(source, deadline, follow=False)
    return tuple(dict.fromkeys(found))
