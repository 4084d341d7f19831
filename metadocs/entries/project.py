"""What a project is, in the session index and in the memory repo alike."""

import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass

from metadocs.base.text import digest

_RESERVED = frozenset({"topics", "user", "readme", "git", "all", "con", "prn", "aux", "nul"})
_LABEL_CHARS = 48
# The alias of a team's project that has only a name, so that no checkout here is taken for it.
NO_CHECKOUT = "named:"


@dataclass(frozen=True)
class Project:
    id: str
    # Its folder in the memory repo, and its name in commands.
    label: str
    # `remote:host/path` and `root:<first commit>`. Local paths stay in the session index.
    aliases: tuple[str, ...] = ()

    def is_named(self, name: str) -> bool:
        return self.label == slug(name) or self.id == name


def slug(name: str) -> str:
    lowered = unicodedata.normalize("NFKC", name).lower()
    return re.sub(r"[^\w.]+", "-", lowered)[:_LABEL_CHARS].strip("-.") or "project"


def free_label(name: str, project_id: str, taken: Container[str]) -> str:
    label = slug(name)
    reserved = label in _RESERVED or label.endswith((".md", ".git"))
    suffixes = [f"-{slug(project_id)[:length]}" for length in (4, 8, 32)]
    suffixed = [slug(label[: _LABEL_CHARS - len(suffix)] + suffix) for suffix in suffixes]
    return next(one for one in (suffixed if reserved else [label, *suffixed]) if one not in taken)


def id_by_name(name: str) -> str:
    """The id of a project that was named before any folder of it was seen."""
    return digest(f"name:{slug(name)}")[:16]


def counterpart(project: Project, others: Iterable[Project]) -> Project | None:
    """The same repository among projects that were recorded elsewhere, perhaps by another id."""
    ranked = [(rank, one.id, one) for one in others if (rank := _sameness(project, one))]
    return max(ranked, key=lambda found: found[:2])[2] if ranked else None


def _sameness(one: Project, other: Project) -> int:
    if one.id == other.id:
        return 4
    remotes = [{alias for alias in p.aliases if alias.startswith("remote:")} for p in (one, other)]
    if remotes[0] & remotes[1]:
        return 3
    if set(one.aliases) & set(other.aliases):
        # With remotes on both sides, a shared first commit may be only a shared template.
        names = [{tuple(remote.split("/")[-2:]) for remote in side} for side in remotes]
        return 2 if not all(remotes) or names[0] & names[1] else 0
    only_named = any(not p.aliases and p.id == id_by_name(p.label) for p in (one, other))
    return 1 if only_named and one.label == other.label else 0
