"""Whose a home repo is. On a new machine the only evidence is the git identity."""

from pathlib import Path

from metadocs.base import git
from metadocs.store.git_repo import ACTOR_TRAILER, NO_IDENTITY


def authors_of(root: Path, commit: str) -> set[str]:
    """The addresses under which metadocs has committed there. Empty if it never had one."""
    listed = git.answer(root, "log", "--format=%ae", f"--grep=^{ACTOR_TRAILER}: ", commit, "--")
    return set(listed.lower().split()) - {NO_IDENTITY["user.email"]}


def is_an_author(root: Path, authors: set[str]) -> bool:
    return git.identity(root)[1].lower() in authors
