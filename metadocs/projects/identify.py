"""Asking git which known project a checkout is. Unlike the index's registry, it adds none."""

from collections.abc import Container, Iterable
from pathlib import Path

from metadocs.base.text import digest, valid_unicode
from metadocs.projects.checkout import inspect
from metadocs.projects.registry import Marks, best_match


def identify(top: str, aliases: Iterable[tuple[str, str]], in_repos: Container[str]) -> str | None:
    by_project: dict[str, list[str]] = {}
    for alias, project in aliases:
        by_project.setdefault(project, []).append(alias)
    if not by_project or not (checkout := inspect(Path(top))):
        return None
    stored = {alias for listed in by_project.values() for alias in listed}
    marks = Marks.sorted_from(
        [_as_stored(valid_unicode(alias), stored) for alias in checkout.aliases]
    )
    known = {project: Marks.sorted_from(listed) for project, listed in by_project.items()}
    best = best_match(marks, known)
    # A team's repo may know the project under another id than this machine's index does.
    if best not in in_repos:
        best = (
            best_match(marks, {key: one for key, one in known.items() if key in in_repos}) or best
        )
    return best


def _as_stored(alias: str, stored: Container[str]) -> str:
    """The index hashes an alias that holds a secret."""
    hashed = f"{alias.partition(':')[0]}:#{digest(alias)[:32]}"
    return hashed if hashed in stored else alias
