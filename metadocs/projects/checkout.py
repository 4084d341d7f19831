"""What git says about a folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import git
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
    """A checkout that git cannot read is an OSError, like any other unreadable input."""
    # Outside any repository, which is common, no process need be started.
    if not any(os.path.lexists(place / ".git") for place in (folder, *folder.parents)):
        return None
    repo = git.Repository(folder)
    try:
        if not (top := repo.top()):
            return None
        worktrees = tuple(repo.work_trees() or [top])
        return Checkout(top, worktrees, _remotes(Path(top)), repo.first_commit())
    except Failure as failure:
        if failure.problem.code != "git_failed":
            raise
        raise OSError(None, failure.problem.message, str(folder)) from None


def normalise_remote(url: str) -> str | None:
    """`host/path` without scheme, credentials, port or `.git`. None for a local path."""
    match = _URL.match(url) if "://" in url else _SCP_STYLE.fullmatch(url)
    if not match or not match["host"] or url.startswith("file:"):
        return None
    return f"{match['host']}/{match['path'].strip('/').removesuffix('.git')}".lower()


def _remotes(top: Path, follow: bool = True) -> tuple[str, ...]:
    found: list[str] = []
    for url in git.Repository(top).remote_urls():
        if remote := normalise_remote(url):
            found.append(remote)
            continue
        source = Path(os.path.realpath(top / url.removeprefix("file://")))
        if not os.path.lexists(source / ".git"):
            found.append(str(source).removesuffix(".git"))
        elif follow:
            # A clone of a checkout on this machine is whatever that checkout is.
            found += _remotes(source, follow=False)
    return tuple(dict.fromkeys(found))
