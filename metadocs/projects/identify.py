"""Asking git which known project a checkout is. Unlike the index's registry, it adds none."""

from collections.abc import Container, Iterable
from pathlib import Path

from metadocs.base.text import valid_unicode
from metadocs.entries.project import best_match
from metadocs.projects.checkout import inspect
from metadocs.projects.registry import by_project, hashed


def identify(top: str, aliases: Iterable[tuple[str, str]], in_repos: Container[str]) -> str | None:
    known = by_project(aliases)
    if not known or not (checkout := inspect(Path(top))):
        return None
    stored = {alias for listed in known.values() for alias in listed}
    seen = [
        hashed(alias) if hashed(alias) in stored else alias
        for alias in map(valid_unicode, checkout.aliases)
    ]
    # A team's repo may know the project under another id than this machine's index does.
    recorded = {key: listed for key, listed in known.items() if key in in_repos}
    return best_match(seen, recorded) or best_match(seen, known)
