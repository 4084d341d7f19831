"""What git says about a folder."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from metadocs.base import git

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
    # Outside any repository, which is common, no process need be started.
    if not any(os.path.lexists(place / ".git") for place in (folder, *folder.parents)):
        return None
    top = git.answer(folder, "rev-parse", "--show-toplevel")
    if not top:
        return None
    listing = git.answer(folder, "worktree", "list", "--porcelain").split("\n")
    worktrees = [line.removeprefix("worktree ") for line in listing if line.startswith("worktree ")]
    return Checkout(top, tuple(worktrees or [top]), _remotes(Path(top)), _first_commit(folder))


def normalise_remote(url: str) -> str | None:
    """`host/path` without scheme, credentials, port or `.git`. None for a local path."""
    match = _URL.match(url) if "://" in url else _SCP_STYLE.fullmatch(url)
    if not match or not match["host"] or url.startswith("file:"):
        return None
    return f"{match['host']}/{match['path'].strip('/').removesuffix('.git')}".lower()


def _remotes(top: Path, follow: bool = True) -> tuple[str, ...]:
    lines = git.answer(top, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    found: list[str] = []
    for line in sorted(lines, key=lambda line: not line.startswith("remote.origin.url ")):
        url = line.partition(" ")[2]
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


def _first_commit(folder: Path) -> str:
    if git.answer(folder, "rev-parse", "--is-shallow-repository") == "true":
        return ""
    return git.answer(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
