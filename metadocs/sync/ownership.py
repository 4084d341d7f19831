"""Whose a home repo is. On a new machine the only evidence is the git identity."""

from pathlib import Path

from metadocs.base import git
from metadocs.store.git_repo import NO_IDENTITY, OURS


def authors_of(root: Path, commit: str) -> set[str]:
    """The addresses under which metadocs has committed there. Empty if it never had one."""
    addresses = {one.email.lower() for one in git.Repository(root).log.saying(OURS, commit)}
    return addresses - {"", NO_IDENTITY["user.email"]}


def is_an_author(root: Path, authors: set[str]) -> bool:
    return git.identity(root)[1].lower() in authors
